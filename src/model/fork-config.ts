import type { CallSelector } from './call-selector.ts';
import type { ToolDescription } from './openclaw-tools.ts';

export type { ToolDescription };

export const TOOL_POLICIES = ['re_execute', 'reuse_result', 'mock_result', 'forbid_replay', 'isolate'] as const;
export type ToolPolicy = (typeof TOOL_POLICIES)[number];

export const MODEL_MODES = ['captured', 'live', 'auto'] as const;
export type ModelMode = (typeof MODEL_MODES)[number];

export const MISS_ACTIONS = ['approximate', 'error', 'stop', 'execute'] as const;
export type MissAction = (typeof MISS_ACTIONS)[number];

export const SYSTEM_PROMPT_SOURCES = ['recorded', 'given', 'current'] as const;
export type SystemPromptSource = (typeof SYSTEM_PROMPT_SOURCES)[number];

/** One that is limited to given arguments wins over the tool's policy. */
export interface Mock extends CallSelector {
  result: unknown;
  isError?: boolean;
}

/** What holds for some calls only. */
export interface Rule extends CallSelector {
  /** Needs `args`, and wins over `toolPolicyMap`. The first rule that fits counts. */
  policy?: Exclude<ToolPolicy, 'mock_result'>;
  onMiss?: MissAction;
}

/** A change to one file, by exactly one of `text`, `append` and `current`. `path` is from the workspace's root. */
export interface FileEdit {
  path: string;
  /** The whole new text. */
  text?: string;
  /** Lines to add at its end. */
  append?: string;
  /** Take the file as it is today. */
  current?: boolean;
}

/** A file that a fork has in place of the recorded one. With none of `text`, `base64` and `target`, it has none. */
export interface ChangedFile {
  path: string;
  text?: string;
  base64?: string;
  /** A symlink's. */
  target?: string;
  mode?: number;
  /** No snapshot holds it, so only what a model sees of it can be changed. */
  isUnrecorded?: boolean;
  /** It is unrecorded, but the real file has this text, so a call that runs gets it anyway. */
  isSaved?: boolean;
  /** The text that recorded results have, where no snapshot tells. */
  before?: string;
}

/** What today's agent and the edits to files came to at one moment. It holds only what differs from the recording. */
export interface ResolvedAgent {
  systemPrompt?: string;
  files: ChangedFile[];
  /** Tool definitions. */
  tools?: unknown[];
  /** The texts of results that describe tools. */
  results?: { before: string; after: string }[];
}

/** Changes made at the fork point. A `toolCallId` is a ToolCall's id, or the id that the model gave the call. */
export interface ForkEdits {
  /** Replaces the text of messages, by their position in the checkpoint's context. */
  messages?: { index: number; text: string }[];
  /** Replaces results that stand at the fork point, those of earlier turns too. */
  toolResults?: { toolCallId: string; result: unknown; isError?: boolean }[];
  /** Replaces the arguments of calls that are pending at the fork point. */
  toolArgs?: { toolCallId: string; args: Record<string, unknown> }[];
  /** Added before the next model call, after any pending results. */
  userMessage?: string;
  /** `current` is today's agent: its instruction files, skills, memory and tool descriptions, in results too. */
  systemPrompt?: { source: SystemPromptSource; text?: string };
  /** Made in order, on the fork's files and wherever their text reaches the model. */
  files?: FileEdit[];
  /** Replaces what the model is told of tools, in its requests and in results that describe them. */
  toolDescriptions?: ToolDescription[];
  /** Set by `ForkService.resolveAgent`, so that several forks get the same agent. Without it, each reads its own. */
  resolved?: ResolvedAgent;
}

/** What a fork, a variant or a probe alters about a run. `change.ts` combines several, and puts one in words. */
export interface Change {
  /** `live` when left out. `ref` is `provider/model`. */
  modelOverride?: { mode: ModelMode; ref?: string };
  /** By tool name, or by a pattern such as `tickets__*` or `*`. The service supplies a `*` that has no real effect. */
  toolPolicyMap?: Record<string, ToolPolicy>;
  /** The result for each tool under `mock_result`. */
  mockResults?: Record<string, unknown>;
  /** Mocks that are errors, or are limited to given arguments. */
  mocks?: Mock[];
  /** For a call that the recording lacks. The service supplies `approximate`, unless every tool is to be reused. */
  onMiss?: MissAction;
  rules?: Rule[];
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. */
  lookups?: string[];
  edits?: ForkEdits;
}

/** A change, where to make it, and how far the fork goes. */
export interface ForkConfig extends Change {
  sourceRunId: string;
  sourceCheckpointId: string;
  /** How many of the session's following user messages the fork goes on to answer. */
  laterTurns?: number;
  /** For a sub-agent's run: once this fork has its answer, fork the parent's run that took the old one, with the new. */
  intoParent?: boolean;
  /** Pause before the fork's first call, as at a breakpoint. */
  step?: boolean;
  /** A label. */
  promptVersion?: string;
  /** Whether the debug context block follows the system prompt. The default is true. */
  debugContext?: boolean;
  /** The most model calls after the fork point. Left out, only live calls are bounded. */
  maxSteps?: number;
  timeoutMs?: number;
  /**
   * For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime
   * with no live forks: its own agent, which asks for a rerun on the built-in runtime.
   */
  agentId?: string;
}
