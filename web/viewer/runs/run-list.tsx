import { CornerDownRight, GitFork, HeartPulse, Pin } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type RunRowFragment, RunsDocument } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { ago, compact, count, dateTime, duration, excerpt, modelName, titleOf } from '../format.ts';
import { useNow } from '../hooks.ts';
import { runLink, runsLink } from '../route.ts';
import { Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { everyRun, useLoad } from '../use-load.ts';
import { forkName, type Nested, nestForks } from './families.ts';
import { filterOf, hidesHeartbeats } from './filter.ts';
import { setParam } from './filter-bar.tsx';
import { NoRuns } from './no-runs.tsx';
import { useCursor } from './use-cursor.ts';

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
  const { last, nodes, hasMore } = await readPages(
    (after) => request(RunsDocument, { filter, after }, signal),
    (answer) => answer.runs,
    { limit },
  );
  // A new fork brings its parent along, however old that is.
  const runs = filtered ? nodes : nodes.flatMap((run): RunRowFragment[] => (run.parent ? [run, run.parent] : [run]));
  return {
    rows: nestForks(runs),
    total: last.runs.totalCount,
    heartbeats: last.heartbeats.totalCount,
    hasMore,
    filtered,
  };
}

function Row({ run, depth, current, now }: Nested<RunRowFragment> & { current: boolean; now: number }): ReactNode {
  const elapsed = run.status === 'RUNNING' ? Math.max(0, now - Date.parse(run.startedAt)) : run.durationMs;
  return (
    <a className="row run-columns" href={runLink(run.id)} aria-current={current}>
      <span className="line" style={{ paddingLeft: Math.min(Math.max(0, depth - 1), 6) * 22 }}>
        {depth > 0 && <CornerDownRight className="faint" />}
        <Status status={run.status} />
        <span className="clip run-title">{depth > 0 ? forkName(run) : titleOf(run)}</span>
        {run.pinned && <Pin className="faint" aria-label="Pinned" />}
        {run.fork && (
          <span className="tag">
            <GitFork /> {run.fork.modelMode.toLowerCase()}
          </span>
        )}
        {run.mode === 'IMPORT' && <span className="tag">imported</span>}
        {run.trigger && run.trigger !== 'user' && !run.fork && <span className="tag">{run.trigger}</span>}
        <span className={`clip grow wide ${run.error ? 'bad-text' : 'faint'}`}>
          {run.error ?? excerpt(run.replyPreview, run.replySize)}
        </span>
      </span>
      <span className="clip soft wide" title={run.model ?? undefined}>
        {modelName(run.model)}
      </span>
      <span className="number wide">{(run.modelCallCount + run.toolCallCount).toLocaleString('en')}</span>
      <span className="number wide">
        <span className="bad-text">{run.failedToolCallCount || ''}</span>
      </span>
      <span className="number wide">{compact(run.usage.total)}</span>
      <span className="number wide">{duration(elapsed)}</span>
      <time className="number" dateTime={run.startedAt} title={dateTime(run.startedAt)}>
        {ago(run.startedAt, now)}
      </time>
    </a>
  );
}

export function RunList({ params }: { params: URLSearchParams }): ReactNode {
  const [pages, setPages] = useState(1);
  const { data, error } = useLoad([String(params), pages], (signal) => loadRuns(params, pages, signal), {
    watch: everyRun,
    pauseMs: 500 * pages,
  });
  const rows = data?.rows ?? [];
  const now = useNow(rows.some(({ run }) => run.status === 'RUNNING') ? 1000 : 30_000);
  const current = useCursor(rows.map(({ run }) => runLink(run.id)));
  if (!data) return <Pending error={error} />;
  const hidden = hidesHeartbeats(params);
  return (
    <>
      {rows.length > 0 ? (
        <>
          <div className="row head run-columns">
            <span>Run</span>
            <span className="wide">Model</span>
            <span className="number wide">Steps</span>
            <span className="number wide">Tool errors</span>
            <span className="number wide">Tokens</span>
            <span className="number wide">Time</span>
            <span className="number">Started</span>
          </div>
          <VirtualList
            label="Runs"
            items={rows}
            rowHeight={38}
            keyOf={({ run }) => run.id}
            current={current}
            footer={data.hasMore && <TextButton onClick={() => setPages(pages + 1)}>Show older runs</TextButton>}
          >
            {(row, index) => <Row {...row} current={index === current} now={now} />}
          </VirtualList>
        </>
      ) : data.filtered ? (
        <Blank title="No run fits these filters">
          <a href={runsLink()}>Clear the filters</a>
        </Blank>
      ) : (
        <NoRuns />
      )}
      <footer className="foot">
        <span>{count(data.total, 'run')}</span>
        {data.heartbeats > 0 && !params.has('trigger') && (
          <TextButton onClick={() => setParam(params, 'heartbeats', hidden ? 'shown' : '')}>
            <HeartPulse /> {hidden ? 'Show' : 'Hide'} {count(data.heartbeats, 'successful heartbeat')}
          </TextButton>
        )}
      </footer>
    </>
  );
}
