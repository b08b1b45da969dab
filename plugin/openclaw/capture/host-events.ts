/** The parts of OpenClaw's events that are read here. `hooks.ts` has the compiler hold them to the host's own types. */
export interface HostEvents {
  before_model_resolve: { prompt: string };
  before_prompt_build: { prompt: string; messages: unknown[] };
  before_agent_run: { prompt: string; senderId?: string; senderIsOwner?: boolean; accountId?: string };
  llm_input: LlmInput;
  model_call_started: { provider: string; model: string; api?: string };
  model_call_ended: { durationMs: number };
  before_message_write: { message: unknown };
  before_tool_call: ToolEvent;
  after_tool_call: ToolEvent;
  agent_end: { messages: unknown[]; success: boolean; error?: string };
  llm_output: LlmOutput;
  subagent_spawned: { runId: string };
  lifecycle: Lifecycle;
}

export type HostEventName = keyof HostEvents;

export interface HostContext {
  runId?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  workspaceDir?: string;
  trigger?: string;
  channel?: string;
  messageProvider?: string;
  accountId?: string;
  senderId?: string;
  modelProviderId?: string;
  modelId?: string;
  requesterSessionKey?: string;
}

export interface LlmInput {
  provider: string;
  model: string;
  systemPrompt?: string;
  prompt: string;
  historyMessages: unknown[];
  tools?: unknown[];
}

export interface LlmOutput {
  harnessId?: string;
  reasoningEffort?: string;
  assistantTexts: string[];
  lastAssistant?: unknown;
  usage?: unknown;
}

export interface ToolEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolCallId?: string;
  toolKind?: string;
  result?: unknown;
  error?: string;
  durationMs?: number;
}

export interface Lifecycle {
  phase?: unknown;
  aborted?: unknown;
  stopReason?: unknown;
  error?: unknown;
  executionSettled?: unknown;
  fallbackExhaustedFailure?: unknown;
}
