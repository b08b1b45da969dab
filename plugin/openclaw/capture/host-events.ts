import type { PauseRecord } from '../../../src/model/breakpoint.ts';
import { isRecord } from '../../../src/model/json.ts';
import type { Message } from '../../../src/model/message.ts';
import type { RunFacts } from '../../../src/model/run.ts';

/** The parts of OpenClaw's events that are read here. `hooks.ts` has the compiler hold them to the host's own types. */
export interface HostEvents {
  before_model_resolve: object;
  before_prompt_build: { messages: unknown[] };
  before_agent_run: { prompt: string; senderId?: string; senderIsOwner?: boolean };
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
  /** Not a hook: what the gateway's side read about the run's session. */
  session_facts: RunFacts;
  /** Not a hook: where another runtime keeps its own record of the run. What several of these say is merged. */
  runtime_transcript: TranscriptPlace;
  /** Not a hook: Codex has begun or ended a call, of which the hooks may hear nothing. */
  tool_progress: ToolProgress;
  /** Not a hook: an exclusion that was saved in mid-run leaves the rest out. */
  excluded: object;
}

export type HostEventName = keyof HostEvents;

/** Any of these can be a run's first event. */
export const OPENING_EVENTS: ReadonlySet<HostEventName> = new Set([
  'before_model_resolve',
  'before_prompt_build',
  'before_agent_run',
  'llm_input',
]);

export const isMessage = (value: unknown): value is Message => isRecord(value) && typeof value.role === 'string';

export const isEnding = ({ phase }: Lifecycle): boolean => phase === 'end' || phase === 'error';

/** What the host gives a hook beside its event. */
export interface HookContext {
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
  childSessionKey?: string;
  /** Where the run's prompt came from, if not from a person. */
  inputProvenance?: { kind: string; sourceSessionKey?: string };
}

/** What comes with a forwarded event. */
export interface HostContext extends HookContext {
  runId: string;
  /** When the hook fired, in epoch milliseconds. */
  at: number;
  background?: boolean;
  /** The run that spawned this one, or whose conversation it works on. */
  derivedFromRunId?: string;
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
  assistantTexts: string[];
  lastAssistant?: unknown;
  usage?: unknown;
}

export interface TranscriptPlace {
  runtime: string;
  /** The file, or else the folder in which to look for it. */
  path?: string;
  folder?: string;
  /** The runtime's own ids. */
  sessionId?: string;
  turnId?: string;
  lastRowId?: string;
}

export interface ToolEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolCallId?: string;
  toolKind?: string;
  /** Not the host's: what was done at a breakpoint. */
  pause?: PauseRecord;
  result?: unknown;
  error?: string;
  durationMs?: number;
}

export interface ToolProgress {
  toolCallId: string;
  toolName: string;
  isOver: boolean;
}

export interface Lifecycle {
  phase?: unknown;
  aborted?: unknown;
  stopReason?: unknown;
  error?: unknown;
  livenessState?: unknown;
  provider?: unknown;
  model?: unknown;
  terminalReply?: unknown;
  yielded?: unknown;
  executionSettled?: unknown;
  fallbackExhaustedFailure?: unknown;
  /** Not the host's: the outputs that the gateway's side found in the transcript, where no hook reported them. */
  writtenOutputs?: Message[];
}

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
  runtime_transcript: ['runtime', 'path', 'folder', 'sessionId', 'turnId', 'lastRowId'],
  tool_progress: ['toolCallId', 'toolName', 'isOver'],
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

/** Only an event that can open a run needs these. */
export const contextFields = (context: HookContext): HookContext => pick(context, CONTEXT_FIELDS);
