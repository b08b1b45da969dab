import { GitFork } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SearchDocument } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { ago, titleOf } from '../format.ts';
import { useNow } from '../hooks.ts';
import { runLink } from '../route.ts';
import { Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { everyRun, useLoad } from '../use-load.ts';
import { forkName } from './families.ts';
import { filterOf } from './filter.ts';
import { useCursor } from './use-cursor.ts';

export function SearchHits({ text, params }: { text: string; params: URLSearchParams }): ReactNode {
  const [limit, setLimit] = useState(1);
  const filters = [...params].filter(([name]) => name !== 'q');
  const { data, error } = useLoad(
    [text, filters, limit],
    (signal) =>
      readPages(
        (after) => request(SearchDocument, { text, filter: filterOf(params), after }, signal),
        (answer) => answer.search,
        { limit },
      ),
    { watch: everyRun, pauseMs: 3000 },
  );
  const now = useNow(30_000);
  const current = useCursor(data?.nodes.map((hit) => runLink(hit.run.id, hit.checkpoint.id)) ?? []);
  if (!data) return <Pending error={error} />;
  if (data.nodes.length === 0) return <Blank title={`Nothing holds “${text}”`} />;
  return (
    <VirtualList
      label="Search results"
      items={data.nodes}
      rowHeight={58}
      keyOf={(hit) => `${hit.field} ${hit.checkpoint.id}`}
      current={current}
      footer={data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show more</TextButton>}
    >
      {({ run, checkpoint, field, snippet, matchStart, matchLength }, index) => (
        <a className="row hit" href={runLink(run.id, checkpoint.id)} aria-current={index === current}>
          <span className="line">
            <Status status={run.status} />
            <span className="clip run-title">{titleOf(run)}</span>
            {run.fork && (
              <span className="line soft wide">
                <GitFork /> {forkName(run)}
              </span>
            )}
            <span className="tag">
              {checkpoint.toolCall?.name} {field.toLowerCase()}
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
