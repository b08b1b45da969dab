import type { RuntimeTurn } from '../../../src/runtimes/turn.ts';
import type { HookedCall } from './hooked-calls.ts';
import type { HostContext, LlmInput, LlmOutput, TranscriptPlace } from './host-events.ts';

/** What the hooks tell of an attempt whose runtime reports no model calls. Times are epoch milliseconds. */
export interface ReportedTurn {
  context: HostContext;
  input: LlmInput;
  /** An attempt that failed has none. */
  output: LlmOutput | undefined;
  /** The messages of `agent_end`, if that has come. */
  messages: unknown[];
  calls: HookedCall[];
  transcript: TranscriptPlace | undefined;
  startedAt: number;
  endedAt: number;
  succeeded: boolean;
}

export const isDuring = ({ startedAt, endedAt }: ReportedTurn, turn: RuntimeTurn): boolean =>
  turn.startedAt >= startedAt && turn.startedAt <= endedAt;

export interface ReadTurn {
  turn: RuntimeTurn;
  /** Those that the runtime ran by itself. Each becomes a run. */
  subagents?: RuntimeTurn[];
}

/**
 * Reads a turn from its runtime's own transcript, in the debugger's process, once the attempt is over. It is asked only
 * of runs that are recorded. Where it says in a sentence what is `missing`, or throws, the hooks' account is recorded.
 */
export type TurnReader = (reported: ReportedTurn) => Promise<ReadTurn | { missing: string }>;
