import { CornerDownRight, FoldVertical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SubagentTurnsDocument, type TurnFragment } from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { ago, compact, count, dateTime, excerpt, titleOf } from '../format.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { runLink } from '../route.ts';
import { RunTags } from '../runs/run-table.tsx';
import { Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Pending } from '../ui/feedback.tsx';

const INDENT = 20;

interface Props {
  turn: TurnFragment;
  /** Its place in the session. A sub-agent's run has none. */
  number?: number;
  depth: number;
  now: number;
}

function Subagents({ turn: { id }, depth, now }: Props): ReactNode {
  const [limit, setLimit] = useState(1);
  const { data, error } = useLoaded(
    ['subagent turns', id, limit],
    (signal) =>
      readPages(
        async (after) => existing((await request(SubagentTurnsDocument, { id, after }, signal)).run, id),
        (run) => run.subagentRuns,
        { limit },
      ),
    { watch: everyRun, pauseMs: 3000, restFactor: 10 },
  );
  if (!data) return <Pending error={error} />;
  return (
    <ol aria-label="Sub-agents">
      {data.nodes.map((child) => (
        <Turn key={child.id} turn={child} depth={depth + 1} now={now} />
      ))}
      {data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show more sub-agents</TextButton>}
    </ol>
  );
}

/** A run with its compactions, and under it the runs that it spawned. */
export function Turn({ turn, number, depth, now }: Props): ReactNode {
  const { usage, contextTokens } = turn;
  return (
    <li>
      {turn.compactions.map(({ checkpoint, droppedMessageCount, tokensBefore, summary }) => (
        <a key={checkpoint.id} className="compaction line" href={runLink(turn.id, checkpoint.id)}>
          <FoldVertical />
          <span className="clip">
            <b>Compacted</b> {count(droppedMessageCount, 'message')}
            {tokensBefore ? `, at ${compact(tokensBefore)} tokens` : ''}
          </span>
          <span className="clip grow faint">{summary}</span>
        </a>
      ))}
      <a className="row turn-columns" href={runLink(turn.id)}>
        <span className="number">{number}</span>
        <span className="line" style={{ paddingLeft: Math.min(Math.max(0, depth - 1), 6) * INDENT }}>
          {depth > 0 && <CornerDownRight className="faint" />}
          <Status status={turn.status} />
          <span className="clip run-title">{titleOf(turn)}</span>
          <RunTags run={turn} />
          <span className={`clip grow wide ${turn.error ? 'bad-text' : 'faint'}`}>
            {turn.error ?? excerpt(turn.replyPreview, turn.replySize)}
          </span>
        </span>
        <span className="number">{contextTokens !== null && compact(contextTokens)}</span>
        <span className="number wide">{compact(usage.cacheRead)}</span>
        <span className="number wide">{compact(usage.cacheWrite)}</span>
        <span className="number wide">{compact(usage.total)}</span>
        <time className="number wide" dateTime={turn.startedAt} title={dateTime(turn.startedAt)}>
          {ago(turn.startedAt, now)}
        </time>
      </a>
      {turn.subagentRuns.totalCount > 0 && <Subagents turn={turn} depth={depth} now={now} />}
    </li>
  );
}
