import type { OpenClawConfig, ProviderRuntimeModel } from 'openclaw/plugin-sdk/plugin-entry';
import { messageOf, UserError } from '../../src/model/errors.ts';
import type { JsonObject } from '../../src/model/json.ts';
import type { Message } from '../../src/model/message.ts';

// OpenClaw marks these subpaths as private or deprecated, and may withdraw them. Each is loaded when it is needed, so that
// recording outlives its loss.

/** What the host shapes a run's tools and results by. */
export interface ModelTraits {
  ref: string;
  model: Pick<ProviderRuntimeModel, 'input' | 'contextWindow' | 'toolSearchMode'>;
  /** Rewrites the tools' schemas for a provider that takes only some of JSON Schema. */
  normalizeTools<Tool>(tools: Tool[]): Tool[];
}

interface EventStream extends AsyncIterable<unknown> {
  push(event: object): void;
  result(): Promise<Message>;
}

interface ModelContext {
  systemPrompt?: string;
  messages: Message[];
  tools?: unknown[];
}

interface StreamOptions extends JsonObject {
  /** May change a request's body, or give another, just before it is sent. */
  onPayload?(body: JsonObject, model: ProviderRuntimeModel): JsonObject | undefined | Promise<JsonObject | undefined>;
}

/** Makes one model request. */
export type StreamFn = (
  model: ProviderRuntimeModel,
  context: ModelContext,
  options: StreamOptions,
) => EventStream | Promise<EventStream>;

export interface LlmSdk {
  createAssistantMessageEventStream(): EventStream;
  getApiProviders(): { api: string; streamSimple: StreamFn }[];
  clampThinkingLevel(model: ProviderRuntimeModel, level: string): string;
}

export interface StreamSdk {
  streamWithPayloadPatch(
    inner: StreamFn,
    ...call: [...Parameters<StreamFn>, (body: JsonObject) => void]
  ): ReturnType<StreamFn>;
  createCodexNativeWebSearchWrapper(inner: StreamFn, agent: object): StreamFn;
  createGoogleThinkingPayloadWrapper(inner: StreamFn, thinkingLevel: string): StreamFn;
  createOpenAIResponsesContextManagementWrapper(inner: StreamFn, params: JsonObject): StreamFn;
  createOpenRouterSystemCacheWrapper(inner: StreamFn, params: JsonObject): StreamFn;
  createPlainTextToolCallCompatWrapper(inner: StreamFn): StreamFn;
}

interface SharedStreamSdk {
  createDeepSeekV4OpenAICompatibleThinkingWrapper(params: {
    baseStreamFn: StreamFn;
    thinkingLevel: string;
    shouldPatchModel(): boolean;
  }): StreamFn;
}

interface EndpointSdk {
  resolveProviderRequestCapabilities(model: ProviderRuntimeModel): {
    endpointClass: string;
    usesKnownNativeOpenAIRoute: boolean;
  };
}

interface ClaudeModelSdk {
  requiresClaudeMandatoryAdaptiveThinking(model: { id: string }): boolean;
}

export interface PreparedModel {
  model: ProviderRuntimeModel;
  auth: { apiKey?: string; profileId?: string; mode?: string };
}

export interface CompletionSdk {
  prepareSimpleCompletionModelForAgent(params: {
    cfg: OpenClawConfig;
    agentId: string;
    modelRef?: string;
    useUtilityModel?: boolean;
    allowMissingApiKeyModes?: string[];
  }): Promise<PreparedModel | { error: string }>;
  completeWithPreparedSimpleCompletionModel(
    params: PreparedModel & {
      cfg: OpenClawConfig;
      context: ModelContext;
      options: object;
    },
  ): Promise<Message>;
}

export interface AgentCoreSdk {
  COMPACTION_SUMMARY_PREFIX: string;
  COMPACTION_SUMMARY_SUFFIX: string;
  BRANCH_SUMMARY_PREFIX: string;
  BRANCH_SUMMARY_SUFFIX: string;
  bashExecutionToText(message: Message): string;
}

export type ExecSecurity = 'deny' | 'allowlist' | 'full';
export type ExecAsk = 'always' | 'on-miss' | 'off';

interface ExecRules {
  security: ExecSecurity;
  ask: ExecAsk;
}

export interface ExecApprovals {
  agent: ExecRules & { askFallback: ExecSecurity };
  allowlist: unknown[];
}

export interface ApprovalsSdk {
  loadExecApprovals(): unknown;
  resolveExecApprovalsFromFile(params: { file: unknown; agentId: string; overrides: ExecRules }): ExecApprovals;
  resolveExecModePolicy(params: ExecRules & { mode?: string }): ExecRules;
}

export interface AllowlistSdk {
  resolveSafeBins(configured: string[] | undefined): Set<string>;
  hasExactCommandDurableExecApproval(params: { allowlist: unknown[]; commandText: string }): boolean;
  evaluateShellAllowlistWithAuthorization(params: {
    command: string;
    allowlist: unknown[];
    safeBins: Set<string>;
    cwd: string;
    env: NodeJS.ProcessEnv;
  }): Promise<{ analysisOk: boolean; allowlistSatisfied: boolean; segments: { argv: string[] }[] }>;
}

interface MemoryIndex {
  status(): { provider: string; model?: string };
  search(
    query: string,
    options: { maxResults?: number; minScore?: number; sources: string[]; signal: AbortSignal },
  ): Promise<{ path: string; startLine: number; endLine: number; snippet: string; source: string }[]>;
}

export interface MemorySearchSdk {
  getActiveMemorySearchManager(params: {
    cfg: OpenClawConfig;
    agentId: string;
  }): Promise<{ manager: MemoryIndex | null; error?: string }>;
}

interface TranscriptOf {
  agentId: string;
  sessionId: string;
  sessionKey?: string;
}

interface SessionListSdk {
  listSessionTranscriptCorpusEntriesForAgent(
    agentId: string,
    options: { readOnly: boolean; includeRetainedSqlite: boolean; includeContentRevision: boolean },
  ): Promise<(TranscriptOf & { artifactKind: string; sessionFile: string; updatedAtMs?: number })[]>;
}

interface SessionStoreSdk {
  loadTranscriptEventsSync(params: TranscriptOf & { maxEventBytes: number }): unknown[];
}

interface TranscriptSdk {
  readSessionTranscriptRawDelta(
    params: TranscriptOf & { cursor?: string; maxBytes: number },
  ): Promise<
    | { kind: 'missing' }
    | { kind: 'reset' }
    | { kind: 'page'; events: { event: unknown }[]; cursor: string; hasMore: boolean; requiredBytes?: number }
  >;
  /** Adds a message that the session's clients show, and that no model is sent. */
  appendAssistantMirrorMessageByIdentity(params: {
    config: OpenClawConfig;
    agentId: string | undefined;
    sessionKey: string | undefined;
    sessionId: string | undefined;
    text: string;
  }): Promise<{ ok: boolean; reason?: string }>;
}

async function load<Sdk>(subpath: string, exported: keyof Sdk & string): Promise<Sdk> {
  try {
    const sdk = await import(`openclaw/plugin-sdk/${subpath}`);
    if (sdk[exported] === undefined) throw new Error(`it does not export ${exported}`);
    return sdk;
  } catch (error) {
    throw new UserError('UNAVAILABLE', `This needs OpenClaw's plugin-sdk/${subpath}: ${messageOf(error)}`);
  }
}

export const loadSessionListSdk = () =>
  load<SessionListSdk>('memory-core-host-engine-sessions', 'listSessionTranscriptCorpusEntriesForAgent');
export const loadSessionStoreSdk = () => load<SessionStoreSdk>('session-store-runtime', 'loadTranscriptEventsSync');
export const loadTranscriptSdk = () =>
  load<TranscriptSdk>('session-transcript-runtime', 'readSessionTranscriptRawDelta');
export const loadLlmSdk = () => load<LlmSdk>('llm', 'createAssistantMessageEventStream');
export const loadStreamSdk = () => load<StreamSdk>('provider-stream', 'streamWithPayloadPatch');
export const loadSharedStreamSdk = () =>
  load<SharedStreamSdk>('provider-stream-shared', 'createDeepSeekV4OpenAICompatibleThinkingWrapper');
export const loadEndpointSdk = () => load<EndpointSdk>('provider-http', 'resolveProviderRequestCapabilities');
export const loadClaudeModelSdk = () =>
  load<ClaudeModelSdk>('claude-model-runtime', 'requiresClaudeMandatoryAdaptiveThinking');
export const loadAgentCoreSdk = () => load<AgentCoreSdk>('agent-core', 'COMPACTION_SUMMARY_PREFIX');
export const loadApprovalsSdk = () => load<ApprovalsSdk>('exec-approvals-runtime', 'resolveExecApprovalsFromFile');
export const loadMemorySearchSdk = () => load<MemorySearchSdk>('memory-host-search', 'getActiveMemorySearchManager');
export const loadAllowlistSdk = () => load<AllowlistSdk>('infra-runtime', 'evaluateShellAllowlistWithAuthorization');
export const loadCompletionSdk = () =>
  load<CompletionSdk>('simple-completion-runtime', 'completeWithPreparedSimpleCompletionModel');
