import { CornerDownRight, FoldVertical, HeartPulse, Send, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type FindingKind, type TurnFragment, TurnsDocument } from '../../generated/graphql.ts';
import { readNodes, request } from '../api.ts';
import { WhyButton } from '../experiments/why-button.tsx';
import { compact, count, dateTime, dollars, duration, excerpt, keyed, titleOf } from '../format.ts';
import { useLoaded } from '../queries.ts';
import { go, runLink, sessionLink } from '../route.ts';
import { Findings } from '../run/findings.tsx';
import { Marks } from '../run/review.tsx';
import { Status } from '../ui/badges.tsx';
import { Callout } from '../ui/feedback.tsx';
import { FIRST_PART, Text } from '../ui/text.tsx';

type Response = TurnFragment['responses']['nodes'][number];
type Compaction = TurnFragment['compactions'][number];

export const turnElementId = (runId: string): string => `turn-${runId}`;

export const isIdle = ({ findingKinds }: { findingKinds: FindingKind[] }): boolean =>
  findingKinds.length === 1 && findingKinds[0] === 'IDLE_HEARTBEAT';

function CompactionNote({ runId, compaction }: { runId: string; compaction: Compaction }): ReactNode {
  const { checkpoint, droppedMessageCount, tokensBefore, summary } = compaction;
  return (
    <details className="compaction">
      <summary className="line">
        <FoldVertical />
        <span className="clip">
          <b>Compacted</b> {count(droppedMessageCount, 'message')}
          {tokensBefore ? `, at ${compact(tokensBefore)} tokens` : ''}
        </span>
      </summary>
      <Text prose text={summary} />
      <a href={runLink(runId, checkpoint.id)}>See what the model was given next</a>
    </details>
  );
}

function AgentResponse({ runId, response, onMore }: { runId: string; response: Response; onMore(): void }): ReactNode {
  const { kind, text, size, tools, checkpoint } = response;
  if (kind === 'SILENT') return <p className="faint">It stayed silent: {text}</p>;
  if (kind === 'CALLED') {
    return (
      <p className="line wrap">
        {tools.map(({ name, callCount, failedCount, checkpoint: { id } }) => (
          <a key={name} className={failedCount > 0 ? 'tag failed' : 'tag'} href={runLink(runId, id)}>
            <Wrench /> <span className="clip">{name}</span>
            {callCount > 1 && ` ×${callCount}`}
            {failedCount > 0 && (callCount > 1 ? `, ${failedCount} failed` : ' failed')}
          </a>
        ))}
      </p>
    );
  }
  return (
    <div className="said">
      {kind === 'SENT' && (
        <a className="line faint" href={runLink(runId, checkpoint.id)}>
          <Send /> Sent as a message
        </a>
      )}
      <Text prose text={text} size={size} onMore={onMore} />
    </div>
  );
}

function Subagents({ turn: { id, subagentRuns } }: { turn: TurnFragment }): ReactNode {
  const unlisted = subagentRuns.totalCount - subagentRuns.nodes.length;
  return (
    <ul className="subagents" aria-label="Sub-agents">
      {subagentRuns.nodes.map((child) => (
        <li key={child.id}>
          <a className="line plain" href={child.session ? sessionLink(child.session.id, child.id) : runLink(child.id)}>
            <CornerDownRight className="faint" />
            <Status status={child.status} />
            <span className="clip run-title">{titleOf(child)}</span>
            <span className="clip grow faint">{excerpt(child.replyPreview, child.replySize)}</span>
          </a>
        </li>
      ))}
      {unlisted > 0 && <a href={runLink(id)}>And {count(unlisted, 'more sub-agent')}</a>}
    </ul>
  );
}

function TurnHead({ turn, name }: { turn: TurnFragment; name: string }): ReactNode {
  const { id, status, trigger, startedAt, durationMs, peakContextTokens, usage } = turn;
  const figures = [
    peakContextTokens !== null && `${compact(peakContextTokens)} context`,
    usage.total > 0 && `${compact(usage.total)} tokens`,
    usage.cost && dollars(usage.cost),
    duration(durationMs),
  ];
  return (
    <header className="line wrap">
      <a href={runLink(id)}>{name}</a>
      {status !== 'COMPLETED' && <Status status={status} labelled />}
      {trigger && trigger !== 'user' && <span className="tag">{trigger}</span>}
      <time className="faint" dateTime={startedAt}>
        {dateTime(startedAt)}
      </time>
      <span
        className="grow number clip"
        title={`Cache reads ${compact(usage.cacheRead)}, cache writes ${compact(usage.cacheWrite)}`}
      >
        {figures.filter(Boolean).join(' · ')}
      </span>
      <WhyButton run={turn} label="Why?" className="button quiet" />
    </header>
  );
}

/** A turn with its long texts whole, from when the user asks for that. */
function useWhole(turn: TurnFragment): [TurnFragment, loadAll: () => void, isWhole: boolean] {
  const [isWanted, setWanted] = useState(false);
  const { data } = useLoaded(
    ['whole turn', turn.id, isWanted],
    (signal) => readNodes(isWanted ? [turn.id] : [], 'DebugRun', 1, (ids) => request(TurnsDocument, { ids }, signal)),
    { watch: (runId) => isWanted && runId === turn.id },
  );
  return [data?.[0] ?? turn, () => setWanted(true), data?.[0] !== undefined];
}

/** The user's message, and all that the agent did about it. */
export function Turn(props: { turn: TurnFragment; name: string; isCurrent: boolean }): ReactNode {
  const { name, isCurrent } = props;
  const [turn, loadAll, isWhole] = useWhole(props.turn);
  const { id, userWords, promptSize, responses, compactions, error } = turn;
  const item = { id: turnElementId(id), className: 'turn', 'aria-current': isCurrent };
  if (isIdle(turn) && compactions.length === 0) {
    return (
      <li {...item}>
        <a className="line faint" href={runLink(id)}>
          <HeartPulse /> {name}: a heartbeat with nothing to do, {compact(turn.usage.total)} tokens
        </a>
      </li>
    );
  }
  const isCut = !isWhole && (userWords?.length ?? 0) >= FIRST_PART - 1;
  const unlisted = responses.totalCount - responses.nodes.length;
  const note = (compaction: Compaction): ReactNode => (
    <CompactionNote key={compaction.checkpoint.id} runId={id} compaction={compaction} />
  );
  const parts = [
    ...compactions.filter(({ withinTurn }) => withinTurn).map((each) => [each.checkpoint.index, note(each)] as const),
    ...keyed(responses.nodes).map(
      ([key, each]) =>
        [each.checkpoint.index, <AgentResponse key={key} runId={id} response={each} onMore={loadAll} />] as const,
    ),
  ];
  return (
    <li {...item}>
      {compactions.filter(({ withinTurn }) => !withinTurn).map(note)}
      <TurnHead turn={turn} name={name} />
      <div className="asked">
        <Text prose text={userWords ?? ''} size={isCut ? promptSize : undefined} onMore={loadAll} />
      </div>
      {unlisted > 0 && <a href={runLink(id)}>{count(unlisted, 'earlier response')} of this turn</a>}
      {parts.toSorted(([a], [b]) => a - b).map(([, part]) => part)}
      {turn.subagentRuns.totalCount > 0 && <Subagents turn={turn} />}
      {error && <Callout tone="bad">{error}</Callout>}
      <Findings findings={turn.findings} onShow={(checkpointId) => go(runLink(id, checkpointId))} />
      <Marks marks={turn.marks} />
    </li>
  );
}
