import { BASES, type Basis } from './basis.ts';
import type { PauseRecord } from './breakpoint.ts';
import type { CallRoute } from './call-target.ts';
import type { LimitHit } from './limit.ts';
import type { Message } from './message.ts';
import type { Usage } from './usage.ts';
import type { Snapshot } from './workspace.ts';

export const BOUNDARIES = [
  'before_prompt_build',
  'before_model_call',
  'after_model_call',
  'before_tool_call',
  'after_tool_call',
  'agent_end',
] as const;
export type Boundary = (typeof BOUNDARIES)[number];

/** They are here because an expectation names one, and a run's record holds expectations. */
export const RUN_STATUSES = ['running', 'completed', 'failed', 'aborted', 'interrupted'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const ORIGINS = ['LIVE', 'INHERITED', 'REPLAYED', 'MOCKED', 'FORBIDDEN', 'EDITED'] as const;
export type Origin = (typeof ORIGINS)[number];

export interface ModelConfig {
  provider?: string;
  model: string;
  /** The wire format, such as `anthropic-messages`. */
  api?: string;
  thinkingLevel?: string;
}

export function modelRefOf(config: ModelConfig): string {
  return config.provider ? `${config.provider}/${config.model}` : config.model;
}

/** Hashes of stored content. `messages` names the last link of a chain that is `length` messages long. */
export interface ContextRef {
  system?: string;
  tools?: string;
  messages?: string;
  length: number;
}

export interface ExpandedContext {
  systemPrompt: string | undefined;
  tools: unknown[];
  messages: Message[];
}

/** A call that was to be reused, but has no matching record. */
export interface Miss {
  action: 'error' | 'stop' | 'execute';
  /** The ToolCall id, in the source, of the most similar call to the same tool. */
  nearestCallId?: string;
  /** How the two calls differ, in words. */
  difference: string;
}

/** What is small about a checkpoint. It stands in the line itself, so a listing reads no content. */
export interface CheckpointFields {
  checkpointId: string;
  runId: string;
  boundary: Boundary;
  origin: Origin;
  /** Epoch milliseconds. In a fork this is when the step was written there, even if it was inherited. */
  createdAt: number;
  /** The conversation as it stood here: an `after_` checkpoint's context includes its own output or result. */
  context?: ContextRef;
  /** The files as they stood here. Left out where they were not recorded. */
  workspace?: Snapshot;
  /** Counts from 1, and rises with each fallback, retry or compaction. Left out while it is 1. */
  attempt?: number;
  /** On `before_model_call`. */
  model?: ModelConfig;
  /** On `after_model_call`. */
  finishReason?: string;
  usage?: Usage;
  /** On `after_` checkpoints. An inherited or replayed step keeps the recorded figure. */
  durationMs?: number;
  /** A provider's or the run's error message. */
  error?: string;
  /** The id that the model gave the call. It is unique within one model output only. */
  toolCallId?: string;
  toolName?: string;
  via?: CallRoute;
  /** Set on a call that another call made, such as a Code Mode script. */
  parentToolCallId?: string;
  isError?: boolean;
  /** Of a command that ran to its end. `isError` stays what the model was told. */
  exitCode?: number;
  /** On every `after_tool_call`: what the answer rests on. */
  basis?: Basis;
  /** More on the basis, such as which recorded call was similar. It can quote recorded text. */
  basisNote?: string;
  miss?: Miss;
  /** Why a reused result may not be what the tool would have answered in this fork. */
  stale?: string;
  /** The call ran in the fork's private copy of the workspace. */
  isolated?: boolean;
  /** The call ran into a limit of the debugger's, so its result is not what a real turn would get. */
  limit?: LimitHit;
  /** On the model call with which a fork goes on to a later turn of the session: the run that recorded that turn. */
  laterTurnOf?: string;
  /** On `after_tool_call` and `before_model_call`: the call was held at a breakpoint. */
  pause?: PauseRecord;
  /** What a fork changed here, in words. */
  edits?: string[];
  /** Content that was truncated or redacted before it reached the store. Lossy `args` are never executed. */
  lossy?: string[];
  /** Length and start of the step's own text: the output, the arguments as JSON, or the result. */
  size?: number;
  preview?: string;
}

/**
 * The one meaning of "failed" for a tool call: its result reports a failure, or its command exited with any code but 0.
 * The error that a fork gives for a miss is the debugger's own.
 */
export const hasFailed = (answer: Pick<CheckpointFields, 'isError' | 'exitCode' | 'basis'> | undefined): boolean =>
  answer?.basis !== 'missed' &&
  (answer?.isError === true || (Number.isFinite(answer?.exitCode) && answer?.exitCode !== 0));

type Doubts = Pick<CheckpointFields, 'basis' | 'stale' | 'miss'>;

/** The basis of an answer that a fork takes over from its source. A doubt about the answer stays with it. */
export function repeatedBasis({ basis, stale, miss }: Doubts, otherwise: Basis): Basis {
  if (stale !== undefined) return 'stale';
  if (miss && miss.action !== 'execute') return 'missed';
  return basis && BASES[basis].caveat ? basis : otherwise;
}

const BASIS_OF_ORIGIN: Record<Origin, Basis> = {
  LIVE: 'executed',
  INHERITED: 'inherited',
  REPLAYED: 'reused',
  MOCKED: 'mocked',
  FORBIDDEN: 'forbidden',
  EDITED: 'edited',
};

/** For an answer that no answerer gave: one of a live or imported run, of a library's caller, or of an earlier release. */
export function impliedBasis({ origin, pause, isolated, stale, miss }: CheckpointFields): Basis {
  if (pause?.action === 'blocked' && origin !== 'INHERITED') return 'blocked';
  if (origin === 'LIVE') return isolated ? 'isolated' : 'executed';
  return repeatedBasis({ stale, miss }, BASIS_OF_ORIGIN[origin]);
}

/** What can be large about a checkpoint. It is stored by hash. */
export interface CheckpointContent {
  /** The user's message, on the first `before_model_call` of an attempt. */
  prompt?: unknown;
  runtimeContext?: unknown;
  /** The assistant message. */
  output?: unknown;
  /** On both checkpoints of a tool call. */
  args?: unknown;
  /** On `after_tool_call`: the arguments that the tool ran with, where a plugin or a breakpoint changed the model's. */
  executedArgs?: unknown;
  /** The `toolResult` message that the model saw. */
  result?: unknown;
  /** On the last checkpoint of a suite's case: the calls that its experiments looked up, with their results. */
  lookups?: unknown;
}

export const CONTENT_FIELDS = [
  'prompt',
  'runtimeContext',
  'output',
  'args',
  'executedArgs',
  'result',
  'lookups',
] as const;
export type ContentField = (typeof CONTENT_FIELDS)[number];

/** A line of `checkpoints.jsonl`. */
export interface CheckpointHeader extends CheckpointFields {
  /** Rises across the whole store. */
  seq: number;
  /** The position in its run, from 0. */
  index: number;
  refs?: Partial<Record<ContentField, string>>;
}

export interface Checkpoint extends CheckpointHeader, CheckpointContent {}

/** What `appendCheckpoint` takes: the context as a reference or in plain, and any further fields. */
export interface CheckpointInput extends Partial<CheckpointFields>, CheckpointContent {
  checkpointId: string;
  runId: string;
  boundary: Boundary;
  messages?: Message[];
  systemPrompt?: string;
  tools?: unknown[];
}

/** A finished tool call, as `tool-ledger.jsonl` has it. */
export interface ToolCallRecord {
  toolCallId?: string;
  toolName: string;
  args?: unknown;
  result?: unknown;
  isError?: boolean;
  durationMs?: number;
  origin?: Origin;
  basis?: Basis;
  parentToolCallId?: string;
  /** The call's `after_tool_call` checkpoint. */
  checkpointId?: string;
}
