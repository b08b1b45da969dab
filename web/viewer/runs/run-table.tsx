import { CornerDownRight, GitCompareArrows, GitFork, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import type { RunRowFragment } from '../../generated/graphql.ts';
import { ago, compact, dateTime, dollars, duration, excerpt, modelName, titleOf } from '../format.ts';
import { useKeys, useNow, useRemembered } from '../hooks.ts';
import { compareLink, runLink } from '../route.ts';
import { FindingTag, GatewayTag, Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { forkName, type Nested } from './families.ts';
import { useCursor } from './use-cursor.ts';

/** What a row says of a run beside its title. */
function RunTags({ run }: { run: RunRowFragment }): ReactNode {
  const { fork, trigger } = run;
  return (
    <>
      {run.pinned && <Pin className="faint" aria-label="Pinned" />}
      <GatewayTag {...run} />
      <FindingTag kinds={run.findingKinds} />
      {fork && (
        <span className="tag wide">
          <GitFork /> {fork.modelMode.toLowerCase()}
        </span>
      )}
      {fork?.waitingFor && (
        <span className="tag warn" title={fork.waitingFor}>
          waiting
        </span>
      )}
      {fork && fork.staleCalls + fork.missedCalls > 0 && (
        <span className="tag warn" title="Its ending may not be true">
          {[fork.staleCalls && `${fork.staleCalls} stale`, fork.missedCalls && `${fork.missedCalls} missed`]
            .filter(Boolean)
            .join(', ')}
        </span>
      )}
      {run.mode === 'IMPORT' && <span className="tag wide">imported</span>}
      {run.background && !fork && <span className="tag wide">background</span>}
      {trigger && trigger !== 'user' && !fork && <span className="tag wide">{trigger}</span>}
    </>
  );
}

function Row({ run, depth, current, now }: Nested<RunRowFragment> & { current: boolean; now: number }): ReactNode {
  const elapsed = run.status === 'RUNNING' ? Math.max(0, now - Date.parse(run.startedAt)) : run.durationMs;
  return (
    <a className="row run-columns" href={runLink(run.id)} aria-current={current}>
      <span className="line" style={{ paddingLeft: Math.min(Math.max(0, depth - 1), 6) * 22 }}>
        {depth > 0 && <CornerDownRight className="faint" />}
        <Status status={run.status} />
        <span className="clip run-title">{depth > 0 ? forkName(run) : titleOf(run)}</span>
        <RunTags run={run} />
        <span className={`clip grow wide ${run.error ? 'bad-text' : 'faint'}`}>
          {run.error ?? excerpt(run.replyPreview, run.replySize)}
        </span>
      </span>
      <span className="clip soft wide" title={run.model ?? undefined}>
        {modelName(run.model)}
      </span>
      <span className="number wide">{figure(run.modelCallCount + run.toolCallCount)}</span>
      <span className="number wide">
        <span className="bad-text">{run.failedToolCallCount || ''}</span>
      </span>
      <span className="number wide">{compact(run.spentUsage.total)}</span>
      <span className="number wide">{run.spentUsage.cost !== null && dollars(run.spentUsage.cost)}</span>
      <span className="number wide">{duration(elapsed)}</span>
      <time className="number" dateTime={run.startedAt} title={dateTime(run.startedAt)}>
        {ago(run.startedAt, now)}
      </time>
    </a>
  );
}

interface Props {
  /** Names the list, whose place and cursor are kept for the user's return. */
  listKey: string;
  rows: readonly Nested<RunRowFragment>[];
  /** Stands after the last row. */
  more?: ReactNode;
  /** What the footer says. */
  children: ReactNode;
}

/** Runs as rows, of which two can be chosen to compare. */
export function RunTable({ listKey, rows, more, children }: Props): ReactNode {
  const now = useNow(rows.some(({ run }) => run.status === 'RUNNING') ? 1000 : 30_000);
  const current = useCursor(
    listKey,
    rows.map(({ run }) => runLink(run.id)),
  );
  const [chosen, setChosen] = useRemembered<string[]>('chosen runs', []);
  const toggle = (id: string): void =>
    setChosen(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id].slice(-2));
  const atCursor = rows[current]?.run.id;
  useKeys({ x: () => atCursor && toggle(atCursor) });
  const [a, b] = chosen;
  return (
    <>
      <div className="row head run-columns">
        <span>Run</span>
        <span className="wide">Model</span>
        <span className="number wide">Steps</span>
        <span className="number wide">Tool errors</span>
        <span className="number wide">Tokens</span>
        <span className="number wide">Cost</span>
        <span className="number wide">Time</span>
        <span className="number">Started</span>
      </div>

      <VirtualList
        label="Runs"
        items={rows}
        rowHeight={38}
        keyOf={({ run }) => run.id}
        current={current}
        placeKey={listKey}
        footer={more}
      >
        {(row, index) => (
          <>
            <Row {...row} current={index === current} now={now} />
            <input
              type="checkbox"
              className="choose"
              aria-label="Choose to compare"
              checked={chosen.includes(row.run.id)}
              onChange={() => toggle(row.run.id)}
            />
          </>
        )}
      </VirtualList>
      <footer className="foot">
        {children}
        <span className="grow" />
        {a && !b && <span className="clip">Choose a second run to compare</span>}
        {a && b && (
          <a className="line" href={compareLink(a, b)}>
            <GitCompareArrows /> Compare the two
          </a>
        )}
        {a && <TextButton onClick={() => setChosen([])}>Clear</TextButton>}
      </footer>
    </>
  );
}
