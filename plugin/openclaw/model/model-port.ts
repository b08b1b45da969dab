import { LRUCache } from 'lru-cache';
import type { ModelPort, ModelRequest } from '../../../src/fork/ports.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import type { Runtime } from '../host.ts';
import { loadAgentCoreSdk, loadCompletionSdk } from '../private-sdk.ts';
import { type AgentToday, describedAgent, lookAtAgent, toolsToSend } from './agent-today.ts';
import type { HostModel, HostModels } from './host-models.ts';
import { type ReplayRules, requestMessages } from './request-messages.ts';
import { requestOptions } from './request-options.ts';

/** Live model calls, made with the gateway's credentials and outside any session. */
export function createModelPort(runtime: Runtime, models: HostModels): ModelPort {
  const seen = new LRUCache<string, AgentToday>({ max: 16 });

  /** Once per fork and model. */
  async function agentToday(request: Parameters<ModelPort['describeAgent']>[0]): Promise<AgentToday> {
    const key = `${request.forkRunId} ${request.model && modelRefOf(request.model)}`;
    const today = seen.get(key) ?? (await lookAtAgent(runtime, models, request));
    seen.set(key, today);
    return today;
  }

  async function visibleTools(request: ModelRequest): Promise<unknown[]> {
    return request.tools.length === 0 ? [] : toolsToSend(await agentToday(request), request.subject, request.tools);
  }

  return {
    async resolve(subject, ref) {
      // An import's model is one that this gateway may never have heard of.
      const own = subject.model && !subject.imported ? modelRefOf(subject.model) : undefined;
      const { model } = await models.prepare(subject, ref ?? own);
      const thinkingLevel = subject.model?.thinkingLevel ?? subject.facts.thinkingLevel;
      return { provider: model.provider, model: model.id, api: model.api, thinkingLevel };
    },

    async complete(request) {
      const { subject, systemPrompt, signal } = request;
      const prepared = await models.prepare(subject, modelRefOf(request.model));
      const { rules, params } = await hostRulesFor(prepared);
      const tools = await visibleTools(request);
      const messages = requestMessages(request.messages, rules, await loadAgentCoreSdk());
      const thinkingLevel = request.model.thinkingLevel ?? subject.facts.thinkingLevel;
      const options = { ...requestOptions(prepared.model, params, thinkingLevel, tools.length > 0), signal };
      const context = { systemPrompt, messages, ...(tools.length > 0 && { tools }) };
      return (await loadCompletionSdk()).completeWithPreparedSimpleCompletionModel({ ...prepared, context, options });
    },

    async describeAgent(request) {
      return describedAgent(await agentToday(request));
    },
  };
}

async function hostRulesFor({ cfg, agentId, model }: HostModel) {
  const { buildAgentRuntimePlan } = await import('openclaw/plugin-sdk/agent-harness-runtime');
  const plan = buildAgentRuntimePlan({ config: cfg, agentId, provider: model.provider, modelId: model.id, model });
  const { policy } = plan.transcript;
  const rules: ReplayRules = {
    ...policy,
    // The Responses formats pair a call's id with its item's, and their transport sees to both.
    sanitizeToolCallIds: policy.sanitizeToolCallIds && !model.api.endsWith('responses'),
    keepsSignedTurns: policy.preserveSignatures && !policy.dropThinkingBlocks,
  };
  return { rules, params: plan.transport.extraParams };
}
