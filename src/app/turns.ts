import { findingsOf } from '../findings/find.ts';
import { answeringRunOf } from '../fork/subagents.ts';
import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import type { Finding } from '../model/finding.ts';
import { correctionOf, isObjection } from '../model/mark.ts';
import { previewOf, textOf } from '../model/message.ts';
import type { DebugRun, TextRef } from '../model/run.ts';
import { type Compaction, compactionsOf, droppedBy } from '../sessions/compactions.ts';
import { type ContextMakeup, makeupOf } from '../sessions/context-makeup.ts';
import { type Response, responsesOf } from '../sessions/conversation.ts';
import { type Session, turnsOf } from '../sessions/session.ts';
import { branchedFrom, contextTokensOf, nextMessageOf, sharedLength, type Turn, turnOf } from '../sessions/turn.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import { readMessages, type StoredMessage } from '../store/reading.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';

export interface LocatedFinding extends Finding {
  checkpoints: CheckpointHeader[];
}

export interface TurnCompaction extends Compaction {
  countDropped(): Promise<number>;
}

/** The sessions that have a turn which fits, the latest first. `read` gives a stretch of them. */
export async function listSessions(
  { services, gone }: AppContext,
  filter: RunFilter,
): Promise<{ count: number; read(start: number, end: number): Promise<Session[]> }> {
  const { reader } = services.store;
  return {
    count: await reader.countSessions(filter),
    read: (start, end) => reader.sessions({ filter, offset: start, limit: end - start }, gone),
  };
}

export async function turnAt(
  { loaders }: ReadContext,
  session: Session,
  first: 'oldest' | 'newest',
): Promise<DebugRun | undefined> {
  return (await loaders.queries.load({ filter: turnsOf(session), first, limit: 1 }))[0];
}

/** The turn before or after a run in its session. A fork is not a turn, and has neither. */
export async function neighbourOf(
  { loaders }: ReadContext,
  run: DebugRun,
  side: 'previous' | 'next',
): Promise<DebugRun | undefined> {
  const { mode, startedAt, runId } = run;
  const sessionKey = run.sessionKey ?? run.sessionId;
  if (sessionKey === undefined || run.fork) return undefined;
  const position = { startedAt, runId };
  const [neighbour] = await loaders.queries.load({
    filter: { sessionKey, mode },
    // The clock can be set back between two turns. Files, though, can be imported in any order.
    order: mode === 'live' ? 'written' : 'started',
    ...(side === 'previous' ? { olderThan: position } : { newerThan: position, first: 'oldest' }),
    limit: 1,
  });
  return neighbour;
}

export async function withTurn<T>(
  { loaders, services }: ReadContext,
  run: DebugRun,
  work: (turn: Turn) => Promise<T>,
): Promise<T> {
  const { checkpoints } = await loaders.timeline(run);
  return loaders.inTurn(() => work(turnOf(services.store.reader, run, checkpoints)));
}

export function readFindings(context: ReadContext, run: DebugRun): Promise<LocatedFinding[]> {
  return withTurn(context, run, async (turn) =>
    (await findingsOf(turn)).map((finding) => ({
      ...finding,
      checkpoints: finding.steps.flatMap((index) => turn.checkpoints[index] ?? []),
    })),
  );
}

export function readCompactions(context: ReadContext, run: DebugRun): Promise<TurnCompaction[]> {
  return withTurn(context, run, async (turn) =>
    (await compactionsOf(turn)).map((compaction) => ({
      ...compaction,
      countDropped: async () => (await context.loaders.inTurn(() => droppedBy(turn, compaction))).length,
    })),
  );
}

export function readResponses(context: ReadContext, run: DebugRun): Promise<Response[]> {
  return withTurn(context, run, responsesOf);
}

/** Beside the context that the turn before ended with. */
export async function readMakeup(context: ReadContext, checkpoint: CheckpointHeader): Promise<ContextMakeup> {
  return withTurn(context, await context.loaders.runOf(checkpoint), async (turn) =>
    makeupOf(turn.content, checkpoint.context, (await turn.previous())?.checkpoints.at(-1)?.context),
  );
}

/** Of the run's last model call that reported any. */
export async function lastContextTokens({ loaders }: ReadContext, run: DebugRun): Promise<number | undefined> {
  const last = (await loaders.timeline(run)).modelCalls.findLast(contextTokensOf);
  return last && contextTokensOf(last);
}

export async function peakContextTokens({ loaders }: ReadContext, run: DebugRun): Promise<number | undefined> {
  const { modelCalls } = await loaders.timeline(run);
  return modelCalls.reduce((peak, call) => Math.max(peak, contextTokensOf(call) ?? 0), 0) || undefined;
}

export const readBranchedFrom = (context: ReadContext, run: DebugRun): Promise<DebugRun | undefined> =>
  withTurn(context, run, (turn) => branchedFrom(context.services.store.reader, turn));

/** A run's prompt or reply. A short one is its own preview, and costs no read. */
export async function wholeText({ loaders }: ReadContext, text: TextRef | undefined): Promise<string | undefined> {
  if (!text) return undefined;
  return text.size <= text.preview?.length ? text.preview : textOf(await loaders.value(text.ref, text.size));
}

export function messagesBetween(
  { loaders, services }: ReadContext,
  ref: ContextRef | undefined,
  start: number,
  end: number,
): Promise<StoredMessage[]> {
  return loaders.inTurn(() => readMessages(services.store.reader, ref, start, end));
}

/** Where the messages begin that the last model call did not get, or at the first call, that the history did not have. */
export async function firstNewMessageIndex(
  { loaders, services }: ReadContext,
  checkpoint: CheckpointHeader,
): Promise<number> {
  if (checkpoint.index === 0) return 0;
  const timeline = await loaders.timeline(checkpoint);
  const previous = timeline.modelCallStart(checkpoint.index - 1) ?? timeline.checkpoints[0];
  return loaders.inTurn(() => sharedLength(services.store.reader, previous?.context, checkpoint.context));
}

const MAX_CORRECTION_LENGTH = 500;

/** Where the user's next message corrected the agent: a sentence that says what should have happened. */
export async function suggestedExpectation({ services }: AppContext, run: DebugRun): Promise<string | undefined> {
  const marked = correctionOf(run);
  if (marked?.should) return marked.should;
  const next = previewOf((await nextMessageOf(services.store.reader, run))?.trim() ?? '', MAX_CORRECTION_LENGTH);
  const isCorrection = marked?.kind === 'corrected' || isObjection(next);
  return next !== '' && isCorrection ? `The user should not have had to reply: "${next}"` : undefined;
}

/** The later turn that holds the answer of a run which delegated. */
export async function answeredIn({ services }: AppContext, run: DebugRun): Promise<DebugRun | undefined> {
  const answering = await answeringRunOf(services.store.reader, run);
  return answering === run ? undefined : answering;
}
