import type { OpenClawConfig, ProviderRuntimeModel } from 'openclaw/plugin-sdk/plugin-entry';
import { messageOf, UserError } from '../../src/model/errors.ts';
import type { Message } from '../../src/model/message.ts';

// OpenClaw ships these subpaths without types, and may withdraw them. Each is loaded when a fork needs it, so that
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
export const loadCompletionSdk = () =>
  load<CompletionSdk>('simple-completion-runtime', 'completeWithPreparedSimpleCompletionModel');
