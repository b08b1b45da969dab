import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import { textOf } from '../model/message.ts';
import { senderOfPrompt, userWords } from '../model/openclaw-prompts.ts';
import type { DebugRun } from '../model/run.ts';
import { isModelStep, isToolStep, type ModelStep, stepsOf, type ToolStep } from '../model/steps.ts';
import { Content, Conversation } from '../recording/content.ts';
import type { ContentSource, StoreReader } from '../store/contracts/reader.ts';
import { sessionOf, turnsOf } from './session.ts';

export type ToolCall = ToolStep<CheckpointHeader>;
export type ModelCall = ModelStep<CheckpointHeader>;

/** A run as one turn of its session: its steps, and the ways to what is not read until it is needed. */
export interface Turn {
  run: DebugRun;
  checkpoints: readonly CheckpointHeader[];
  toolCalls: ToolCall[];
  modelCalls: ModelCall[];
  content: ContentSource;
  /** The turn before it in the same conversation. There is none for a fork, or after the session was reset. */
  previous(): Promise<Turn | undefined>;
}

export type TurnReader = ContentSource & Pick<StoreReader, 'headers' | 'query'>;

/** The turns on one side of a run in the same conversation, the nearest first. */
export async function runsBeside(
  reader: TurnReader,
  run: DebugRun,
  side: 'before' | 'after',
  limit: number,
): Promise<DebugRun[]> {
  const session = sessionOf(run);
  if (!session) return [];
  const { mode, startedAt, runId } = run;
  // The clock can be set back between two turns. Files, though, can be imported in any order.
  const order = mode === 'live' ? 'written' : 'started';
  const position = { startedAt, runId };
  const range = side === 'before' ? { olderThan: position } : { newerThan: position, first: 'oldest' as const };
  const [runs = []] = await reader.query([{ filter: turnsOf(session), order, ...range, limit }]);
  return runs.filter(({ sessionId }) => sessionId === run.sessionId);
}

/** Heartbeats and scheduled jobs can come between two turns of the user's. This many are looked past. */
export const TURNS_LOOKED_PAST = 50;

/** Whether a person began the turn, and not a schedule, the host or another session. */
export const isUsersTurn = ({ trigger = 'user', background }: DebugRun): boolean => trigger === 'user' && !background;

export async function nextTurnOf(reader: TurnReader, run: DebugRun): Promise<DebugRun | undefined> {
  return (await runsBeside(reader, run, 'after', TURNS_LOOKED_PAST)).find(isUsersTurn);
}

/** What the user said to begin the turn, without what the host put around it. */
export async function wordsOfTurn(reader: TurnReader, { prompt }: DebugRun): Promise<string | undefined> {
  const text = prompt ? textOf((await reader.values([prompt.ref]))[0]) : '';
  return senderOfPrompt(text) ? undefined : userWords(text) || undefined;
}

/** What the user said next in the same conversation. */
export async function nextMessageOf(reader: TurnReader, run: DebugRun): Promise<string | undefined> {
  const next = await nextTurnOf(reader, run);
  return next && wordsOfTurn(reader, next);
}

export function turnOf(reader: TurnReader, run: DebugRun, checkpoints: readonly CheckpointHeader[]): Turn {
  const steps = stepsOf(checkpoints);
  let previous: Promise<Turn | undefined> | undefined;
  return {
    run,
    checkpoints,
    toolCalls: steps.filter(isToolStep),
    modelCalls: steps.filter(isModelStep),
    content: reader,
    previous() {
      previous ??= runsBeside(reader, run, 'before', 1).then(([earlier]) => earlier && readTurn(reader, earlier));
      return previous;
    },
  };
}

export async function readTurn(reader: TurnReader, run: DebugRun): Promise<Turn> {
  const [checkpoints = []] = await reader.headers([run.runId]);
  return turnOf(reader, run, checkpoints);
}

export async function valueAt({ content }: Turn, hash: string | undefined): Promise<unknown> {
  return hash === undefined ? undefined : (await content.values([hash]))[0];
}

/** How many tokens the model was given, cached or not. Undefined where the call reported none. */
export function contextTokensOf({ after }: ModelCall): number | undefined {
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = after?.usage ?? {};
  return input + cacheRead + cacheWrite || undefined;
}

/** How many messages two contexts start with alike. */
export async function sharedLength(
  source: ContentSource,
  earlier: ContextRef | undefined,
  later: ContextRef | undefined,
): Promise<number> {
  if (!earlier || !later) return 0;
  // Mostly the later one only adds messages, and then those alone need looking up.
  const added = await source.messageHashes(later, earlier.length, later.length);
  const extended = added.reduce((chain, hash) => chain.with(Content.stored(hash)), Conversation.stored(earlier));
  if (extended.hash === later.messages) return earlier.length;
  const length = Math.min(earlier.length, later.length);
  const [a, b] = await Promise.all([source.messageHashes(earlier, 0, length), source.messageHashes(later, 0, length)]);
  const parting = a.findIndex((hash, at) => hash !== b[at]);
  return parting < 0 ? length : parting;
}

/** The earlier turn that went on from the same point of the conversation, where the user went back and this one replaced it. */
export async function branchedFrom(reader: TurnReader, turn: Turn): Promise<DebugRun | undefined> {
  const start = turn.checkpoints[0]?.context;
  const endBefore = (await turn.previous())?.checkpoints.at(-1)?.context;
  // An empty start is no branch: a scheduled job begins afresh each time.
  if (!start?.messages || !endBefore || start.length >= endBefore.length) return undefined;
  const earlier = await runsBeside(reader, turn.run, 'before', TURNS_LOOKED_PAST);
  const headers = await reader.headers(earlier.map(({ runId }) => runId));
  return earlier.find((_, at) => {
    const heads = (headers[at] ?? []).map(({ context }) => context?.messages);
    return heads.includes(start.messages) && heads.at(-1) !== start.messages;
  });
}
