import type { HookContext, HostEventName, HostEvents } from '../host-events.ts';

const TOOL_FIELDS = ['toolName', 'params', 'toolCallId', 'toolKind', 'result', 'error', 'durationMs', 'pause'] as const;

/** What is read of each event. The host's own objects also hold functions, and further copies of the conversation. */
const EVENT_FIELDS: { [Name in HostEventName]: readonly (keyof HostEvents[Name])[] } = {
  before_model_resolve: [],
  before_prompt_build: ['messages'],
  before_agent_run: ['prompt', 'senderId', 'senderIsOwner'],
  llm_input: ['provider', 'model', 'systemPrompt', 'prompt', 'historyMessages', 'tools'],
  model_call_started: ['provider', 'model', 'api'],
  model_call_ended: ['durationMs'],
  before_message_write: ['message'],
  before_tool_call: TOOL_FIELDS,
  after_tool_call: TOOL_FIELDS,
  agent_end: ['messages', 'success', 'error'],
  llm_output: ['harnessId', 'assistantTexts', 'lastAssistant', 'usage'],
  subagent_spawned: ['runId'],
  lifecycle: [
    'phase',
    'aborted',
    'stopReason',
    'error',
    'livenessState',
    'provider',
    'model',
    'terminalReply',
    'yielded',
    'executionSettled',
    'fallbackExhaustedFailure',
  ],
  session_facts: ['permissionMode', 'thinkingLevel', 'sandboxed', 'host'],
  excluded: [],
};

const CONTEXT_FIELDS = [
  'agentId',
  'sessionKey',
  'sessionId',
  'workspaceDir',
  'trigger',
  'channel',
  'messageProvider',
  'accountId',
  'senderId',
  'modelProviderId',
  'modelId',
] as const;

function pick<T extends object>(source: T, fields: readonly (keyof T)[]): T {
  const picked: Partial<T> = {};
  for (const field of fields) if (source[field] !== undefined) picked[field] = source[field];
  return picked as T;
}

export function eventFields<Name extends HostEventName>(name: Name, event: HostEvents[Name]): HostEvents[Name] {
  return pick(event, EVENT_FIELDS[name]);
}

export const contextFields = (context: HookContext): HookContext => pick(context, CONTEXT_FIELDS);
