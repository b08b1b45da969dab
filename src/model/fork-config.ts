export const TOOL_POLICIES = ['re_execute', 'reuse_result', 'mock_result', 'forbid_replay', 'isolate'] as const;
export type ToolPolicy = (typeof TOOL_POLICIES)[number];

export const MODEL_MODES = ['captured', 'live', 'auto'] as const;
export type ModelMode = (typeof MODEL_MODES)[number];

export const MISS_ACTIONS = ['error', 'stop', 'execute'] as const;
export type MissAction = (typeof MISS_ACTIONS)[number];

export const SYSTEM_PROMPT_SOURCES = ['recorded', 'given', 'current'] as const;
export type SystemPromptSource = (typeof SYSTEM_PROMPT_SOURCES)[number];

export interface Mock {
  tool: string;
  result: unknown;
  isError?: boolean;
  /** Limits the mock to calls whose arguments include these. Such a mock wins over the tool's policy. */
  args?: Record<string, unknown>;
}

/** What holds for some calls only. */
export interface Rule {
  /** A tool's name, or a pattern. */
  tool: string;
  /** Limits the rule to calls whose arguments include these. In a string, `*` stands for any text. */
  args?: Record<string, unknown>;
  /** Needs `args`, and wins over `toolPolicyMap`. The first rule that fits counts. */
  policy?: Exclude<ToolPolicy, 'mock_result'>;
  onMiss?: MissAction;
}

/** Changes made at the cut. A `toolCallId` is a ToolCall's id, or the id that the model gave the call. */
export interface ForkEdits {
  /** Replaces the text of messages, by their position in the checkpoint's context. */
  messages?: { index: number; text: string }[];
  /** Replaces results that stand at the cut, those of earlier turns too. */
  toolResults?: { toolCallId: string; result: unknown; isError?: boolean }[];
  /** Replaces the arguments of calls that are pending at the cut. */
  toolArgs?: { toolCallId: string; args: Record<string, unknown> }[];
  /** Added before the next model call, after any pending results. */
  userMessage?: string;
  /** `current` is the prompt that the agent's workspace produces today. */
  systemPrompt?: { source: SystemPromptSource; text?: string };
}

export interface ForkConfig {
  sourceRunId: string;
  sourceCheckpointId: string;
  /** `live` when left out. `ref` is `provider/model`. */
  modelOverride?: { mode: ModelMode; ref?: string };
  /** By tool name, or by a pattern such as `tickets__*` or `*`. The default is `re_execute`. */
  toolPolicyMap?: Record<string, ToolPolicy>;
  /** The result for each tool under `mock_result`. */
  mockResults?: Record<string, unknown>;
  /** Mocks that are errors, or are limited to given arguments. */
  mocks?: Mock[];
  /** What a reused call with no matching record gets. The default is `error`. */
  onMiss?: MissAction;
  rules?: Rule[];
  edits?: ForkEdits;
  /** How many of the session's following user messages the fork goes on to answer. */
  laterTurns?: number;
  /** For a sub-agent's run: once this fork has its answer, fork the parent's run that took the old one, with the new. */
  intoParent?: boolean;
  /** A label. */
  promptVersion?: string;
  /** Whether the debug context block follows the system prompt. The default is true. */
  debugContext?: boolean;
  /** The most model calls after the cut. Left out, only live calls are bounded. */
  maxSteps?: number;
  timeoutMs?: number;
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. */
  agentId?: string;
}
