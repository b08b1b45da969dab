import type { Checkpoint, CheckpointInput } from '../model/checkpoint.ts';
import type { DebugRun, RunStatus } from '../model/run.ts';
import type { FileComparison } from '../model/workspace.ts';

/** A stored checkpoint, or as much of one as is known. */
export type DiffCheckpoint = Partial<Checkpoint & CheckpointInput> & Pick<Checkpoint, 'boundary'>;

/** `a` is the first run's value and `b` the second's. */
export interface Compared<T> {
  changed: boolean;
  a: T;
  b: T;
}

/** One value that differs. A side that lacks the path has no key. A large value is shortened, and marked with `…`. */
export interface JsonChange {
  /** Such as `$.rows[0].total`. */
  path: string;
  kind: 'added' | 'removed' | 'changed';
  a?: unknown;
  b?: unknown;
}

/** The hunks give `a` when the added ones are left out, and `b` when the removed ones are. */
export interface TextDiff {
  changed: boolean;
  hunks: { kind: 'same' | 'added' | 'removed'; text: string }[];
}

export type DiffKind = 'same' | 'changed' | 'added' | 'removed';

/** One row of the two runs side by side. `added` is in the second run only. */
export interface StepDiff {
  type: 'model' | 'tool' | 'end';
  kind: DiffKind;
  /** The step's checkpoint on each side at which it differs, or else its first. */
  a?: string;
  b?: string;
  /** For a tool call, its ToolCall id on each side. */
  callA?: string;
  callB?: string;
  /** What differs, in words. Empty for `same`. */
  description: string;
  /** For a model call whose text changed. */
  text?: TextDiff;
  argsChanges: JsonChange[];
  resultChanges: JsonChange[];
}

/** A tool call that differs between the runs, or is in one only. */
export interface ToolCallDiff {
  toolName: string;
  kind: Exclude<DiffKind, 'same'>;
  /** ToolCall ids. */
  a?: string;
  b?: string;
  argsChanged: boolean;
  resultChanged: boolean;
  argsChanges: JsonChange[];
  resultChanges: JsonChange[];
}

export interface RunDiff {
  runA: DebugRun;
  runB: DebugRun;
  /** Ids, times, durations, origins and token counts are not differences. */
  identical: boolean;
  status: Compared<RunStatus>;
  checkpointCount: Compared<number>;
  toolCallCount: Compared<number>;
  modelCallCount: Compared<number>;
  model: Compared<string | undefined>;
  tokens: Compared<number>;
  /** The time spent in steps, with parallel calls counted once. */
  durationMs: Compared<number>;
  toolCallDiffs: ToolCallDiff[];
  /** A model call that is in one run only, and only asked for tool calls, has no row beside theirs. */
  steps: StepDiff[];
  /** The first of `steps` that is not `same`. */
  firstDivergence?: StepDiff;
  prompt: TextDiff;
  reply: TextDiff;
  /** Has hunks only where the texts were given: checkpoints hold just their hashes. */
  systemPrompt: TextDiff;
  /** The two workspaces as the runs left them, where both were recorded and are in the store. */
  files?: FileComparison;
  summary: string;
}
