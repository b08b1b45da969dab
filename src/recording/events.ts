import type { PauseRecord } from '../model/breakpoint.ts';
import type { CallRoute } from '../model/call-target.ts';
import type { ModelConfig } from '../model/checkpoint.ts';
import type { Message } from '../model/message.ts';
import type { RunFacts, RunStatus } from '../model/run.ts';

/** Give `agentId` and `sessionKey` with a run's first event: they decide whether the config excludes it. */
export interface RunEvent extends Pick<RunFacts, 'agentId' | 'sessionKey'> {
  runId: string;
  /** When it happened, in epoch milliseconds. The default is now. */
  at?: number;
}

export interface BeforeAgentRunEvent extends RunEvent, RunFacts {
  /** Shown as the run's prompt until `llmInput` brings one. */
  prompt?: string;
}

export interface BeforePromptBuildEvent extends RunEvent {
  messages?: Message[];
  runtimeContext?: unknown;
}

export interface BeforeModelResolveEvent extends RunEvent, Partial<ModelConfig> {}

export interface LlmInputEvent extends RunEvent, Partial<ModelConfig> {
  /** Each of these three stays as it was when left out. The recorder adds outputs and results by itself. */
  systemPrompt?: string;
  tools?: unknown[];
  messages?: Message[];
  /** Added to the conversation for this call: the user's message, or one that arrived in mid-turn. */
  newMessages?: Message[];
  /**
   * The user message of an attempt's first call. The first one is the run's prompt. It is added to the conversation
   * only if no messages are given.
   */
  prompt?: Message | string;
  attempt?: number;
  /** This call alone was made with no system prompt and no tools. */
  textOnly?: boolean;
}

export interface LlmOutputEvent extends RunEvent {
  /** The assistant message, whole. The fields below are read from it when left out. */
  output: Message | string;
  finishReason?: string;
  usage?: unknown;
  error?: string;
  durationMs?: number;
}

export interface BeforeToolCallEvent extends RunEvent {
  /** The id in the model's output: for a call through Tool Search, the wrapper's. */
  toolCallId: string;
  /** The tool that was reached, and its arguments. */
  toolName: string;
  args?: unknown;
  via?: CallRoute;
  parentToolCallId?: string;
}

export interface AfterToolCallEvent extends Omit<BeforeToolCallEvent, 'toolName'> {
  /** Needed only where no `beforeToolCall` came. */
  toolName?: string;
  /** The `toolResult` message that the model saw. Any other value is wrapped in one. */
  result?: unknown;
  /** The arguments that the tool ran with, where they are not the model's. */
  executedArgs?: unknown;
  /** @internal */
  pause?: PauseRecord;
  /** Stands for the result where there is none. */
  error?: string;
  isError?: boolean;
  durationMs?: number;
}

export interface AgentEndEvent extends RunEvent {
  /** The default is `failed` if there is an error, else `completed`. */
  status?: Exclude<RunStatus, 'running'>;
  error?: string;
}

export interface RunFactsEvent extends RunEvent, RunFacts {}

/**
 * The recorder's input. Handlers are synchronous, never throw, do no writing, and copy what they keep.
 * A run opens on its first event. `llmInput` and `llmOutput` come once per model call, and `agentEnd` once per run:
 * it is the host adapter's job to turn the host's events into this order.
 */
export interface CaptureHooks {
  /** May come more than once; each adds facts. */
  beforeAgentRun(event: BeforeAgentRunEvent): void;
  beforePromptBuild(event: BeforePromptBuildEvent): void;
  beforeModelResolve(event: BeforeModelResolveEvent): void;
  llmInput(event: LlmInputEvent): void;
  llmOutput(event: LlmOutputEvent): void;
  beforeToolCall(event: BeforeToolCallEvent): void;
  afterToolCall(event: AfterToolCallEvent): void;
  agentEnd(event: AgentEndEvent): void;
  /** Adds facts to a run that is open or has lately ended. `host` is merged key by key. */
  runFacts(event: RunFactsEvent): void;
  /** Marks a run as incomplete, because an event of it never arrived. */
  eventLost(event: RunEvent): void;
  /** Adds a sentence to the `notices` of an open run. */
  notice(event: RunEvent & { text: string }): void;
}
