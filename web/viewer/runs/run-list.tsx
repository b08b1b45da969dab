import { HeartPulse } from 'lucide-react';
import type { ReactNode } from 'react';
import { type RunRowFragment, RunsDocument } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { count } from '../format.ts';
import { useRemembered } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { runsLink } from '../route.ts';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { type Nested, nestForks } from './families.ts';
import { filterOf, hidesHeartbeats, needsHeartbeats, orderOf } from './filter.ts';
import { setParam } from './filter-bar.tsx';
import { NoRuns } from './no-runs.tsx';
import { RunTable } from './run-table.tsx';

interface Listing {
  rows: Nested<RunRowFragment>[];
  total: number;
  heartbeats: number;
  hasMore: boolean;
  filtered: boolean;
}

async function loadRuns(params: URLSearchParams, limit: number, signal: AbortSignal): Promise<Listing> {
  const wanted = filterOf(params);
  const filtered = Object.keys(wanted).length > 0;
  const filter = { ...wanted, hideHeartbeats: hidesHeartbeats(params) };
  const orderBy = orderOf(params);
  const { last, nodes, hasMore } = await readPages(
    (after) => request(RunsDocument, { filter, orderBy, after }, signal),
    (answer) => answer.runs,
    { limit },
  );
  // A new fork brings its parent along, however old that is.
  const runs = filtered ? nodes : nodes.flatMap((run): RunRowFragment[] => (run.parent ? [run, run.parent] : [run]));
  return {
    rows: orderBy ? nodes.map((run) => ({ run, depth: 0 })) : nestForks(runs),
    total: last.runs.totalCount,
    heartbeats: last.heartbeats.totalCount,
    hasMore,
    filtered,
  };
}

export function RunList({ listKey, params }: { listKey: string; params: URLSearchParams }): ReactNode {
  const [pages, setPages] = useRemembered(`pages ${listKey}`, 1);
  const { data, error } = useLoaded(['runs', listKey, pages], (signal) => loadRuns(params, pages, signal), {
    watch: everyRun,
    pauseMs: 500 * pages,
  });
  if (!data) return <Pending error={error} />;
  const hidden = hidesHeartbeats(params);
  const counts = (
    <>
      <span>{count(data.total, 'run')}</span>
      {data.heartbeats > 0 && !needsHeartbeats(params) && (
        <TextButton onClick={() => setParam(runsLink(), params, 'heartbeats', hidden ? 'shown' : '')}>
          <HeartPulse /> {hidden ? 'Show' : 'Hide'} {count(data.heartbeats, 'successful heartbeat')}
        </TextButton>
      )}
    </>
  );
  if (data.rows.length > 0) {
    const more = data.hasMore && (
      <TextButton onClick={() => setPages(pages + 1)}>Show {orderOf(params) ? 'more' : 'older'} runs</TextButton>
    );
    return (
      <RunTable listKey={listKey} rows={data.rows} more={more}>
        {counts}
      </RunTable>
    );
  }
  return (
    <>
      {data.filtered ? (
        <Blank title="No run fits these filters">
          <a href={runsLink()}>Clear the filters</a>
        </Blank>
      ) : (
        <NoRuns />
      )}
      <footer className="foot">{counts}</footer>
    </>
  );
}
