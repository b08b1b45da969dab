import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { DebugRun } from '../model/run.ts';
import { isModelStep, isToolStep, type ModelStep, stepsOf, type ToolStep } from '../model/steps.ts';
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

async function previousRun(reader: TurnReader, run: DebugRun): Promise<DebugRun | undefined> {
  const session = sessionOf(run);
  if (!session) return undefined;
  const { mode, startedAt, runId } = run;
  // The clock can be set back between two turns. Files, though, can be imported in any order.
  const order = mode === 'live' ? 'written' : 'started';
  const [runs] = await reader.query([{ filter: turnsOf(session), order, olderThan: { startedAt, runId }, limit: 1 }]);
  return runs?.find(({ sessionId }) => sessionId === run.sessionId);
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
      previous ??= previousRun(reader, run).then((earlier) => earlier && readTurn(reader, earlier));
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
