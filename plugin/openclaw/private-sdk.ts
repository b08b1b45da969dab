import type { OpenClawConfig, ProviderRuntimeModel } from 'openclaw/plugin-sdk/plugin-entry';
import { messageOf, UserError } from '../../src/model/errors.ts';
import type { Message } from '../../src/model/message.ts';

// OpenClaw marks these subpaths as private or deprecated, and may withdraw them. Each is loaded when a fork needs it, so that
// recording outlives its loss.

export type ModelTraits = Pick<ProviderRuntimeModel, 'input' | 'contextWindow'>;

export interface LlmSdk {
  createAssistantMessageEventStream(): { push(event: object): void };
}

export interface PreparedModel {
  model: ProviderRuntimeModel;
  auth: unknown;
}

export interface CompletionSdk {
  prepareSimpleCompletionModelForAgent(params: {
    cfg: OpenClawConfig;
    agentId: string;
    modelRef?: string;
    allowMissingApiKeyModes?: string[];
  }): Promise<PreparedModel | { error: string }>;
  completeWithPreparedSimpleCompletionModel(
    params: PreparedModel & {
      cfg: OpenClawConfig;
      context: { systemPrompt?: string; messages: Message[]; tools?: unknown[] };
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

async function load<Sdk>(subpath: string, exported: keyof Sdk & string): Promise<Sdk> {
  try {
    const sdk = await import(`openclaw/plugin-sdk/${subpath}`);
    if (sdk[exported] === undefined) throw new Error(`it does not export ${exported}`);
    return sdk;
  } catch (error) {
    throw new UserError('UNAVAILABLE', `This fork needs OpenClaw's plugin-sdk/${subpath}: ${messageOf(error)}`);
  }
}

export const loadLlmSdk = () => load<LlmSdk>('llm', 'createAssistantMessageEventStream');
export const loadAgentCoreSdk = () => load<AgentCoreSdk>('agent-core', 'COMPACTION_SUMMARY_PREFIX');
export const loadApprovalsSdk = () => load<ApprovalsSdk>('exec-approvals-runtime', 'resolveExecApprovalsFromFile');
export const loadMemorySearchSdk = () => load<MemorySearchSdk>('memory-host-search', 'getActiveMemorySearchManager');
export const loadAllowlistSdk = () => load<AllowlistSdk>('infra-runtime', 'evaluateShellAllowlistWithAuthorization');
export const loadCompletionSdk = () =>
  load<CompletionSdk>('simple-completion-runtime', 'completeWithPreparedSimpleCompletionModel');
