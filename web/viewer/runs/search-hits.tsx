import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import { SearchDocument, type SearchQuery } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { ago, titleOf, words } from '../format.ts';
import { useNow, useRemembered } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { runLink, runsLink, sessionLink, withParams } from '../route.ts';
import { GatewayTag, Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { forkName } from './families.ts';
import { filterNames, filterOf } from './filter.ts';
import { useCursor } from './use-cursor.ts';

type Hit = SearchQuery['search']['nodes'][number];

/** Opens the step with the match marked, or else what the text names. */
function hitLink({ run, checkpoint, field }: Hit, text: string): string {
  if (field === 'RUN_ID') return runLink(run.id);
  if (run.session && field === 'SESSION') return sessionLink(run.session.id);
  return withParams(runLink(run.id), new URLSearchParams({ checkpoint: checkpoint.id, find: text, in: field }));
}

export function SearchHits({
  listKey,
  text,
  params,
}: {
  listKey: string;
  text: string;
  params: URLSearchParams;
}): ReactNode {
  const [limit, setLimit] = useRemembered(`pages ${listKey}`, 1);
  const { data, error } = useLoaded(
    ['search', listKey, limit],
    (signal) =>
      readPages(
        (after) => request(SearchDocument, { text, filter: filterOf(params), after }, signal),
        (answer) => answer.search,
        { limit },
      ),
    { watch: everyRun, pauseMs: 3000 },
  );
  const now = useNow(30_000);
  const current = useCursor(listKey, data?.nodes.map((hit) => hitLink(hit, text)) ?? []);
  if (!data) return <Pending error={error} />;
  if (data.nodes.length === 0) {
    const filters = filterNames(params);
    if (filters.length === 0) return <Blank title={`Nothing holds “${text}”`} />;
    return (
      <Blank title={`No run that fits the filters holds “${text}”`}>
        <p className="soft">{filters.join(' · ')}</p>
        <a href={runsLink({ q: text })}>Search all runs</a>
      </Blank>
    );
  }
  return (
    <VirtualList
      label="Search results"
      items={data.nodes}
      rowHeight={58}
      keyOf={(hit) => `${hit.field} ${hit.checkpoint.id}`}
      current={current}
      placeKey={listKey}
      footer={data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show more</TextButton>}
    >
      {({ run, checkpoint, field, snippet, matchStart, matchLength }, index) => (
        <a className="row hit" href={hitLink(data.nodes[index] as Hit, text)} aria-current={index === current}>
          <span className="line">
            <Status status={run.status} />
            <span className="clip run-title">{titleOf(run)}</span>
            <GatewayTag {...run} />
            {run.fork && (
              <span className="line soft wide">
                <GitFork /> {forkName(run)}
              </span>
            )}
            <span className="tag">
              {checkpoint.toolCall?.name} {words(field).toLowerCase()}
            </span>
            <span className="grow number">{ago(run.startedAt, now)}</span>
          </span>
          <span className="clip mono soft">
            {snippet.slice(0, matchStart)}
            <mark>{snippet.slice(matchStart, matchStart + matchLength)}</mark>
            {snippet.slice(matchStart + matchLength)}
          </span>
        </a>
      )}
    </VirtualList>
  );
}
