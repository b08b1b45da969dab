import { buildAgentRuntimePlan } from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { ModelPort } from '../../../src/host/contract.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import type { Runtime } from '../host.ts';
import { loadAgentCoreSdk, loadCompletionSdk } from '../private-sdk.ts';
import { AgentToday } from './agent-today.ts';
import type { HostModel, HostModels } from './host-models.ts';
import type { ReplayRules } from './replay-rules.ts';
import { requestMessages } from './request-messages.ts';
import { requestOptions } from './request-options.ts';

/** Live model calls, made with the gateway's credentials and outside any session. */
export function createModelPort(runtime: Runtime, models: HostModels): ModelPort {
  const today = new AgentToday(runtime, models);
  const rulesByModel = new WeakMap<HostModel, ReturnType<typeof hostRulesFor>>();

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
      const hostRules = rulesByModel.get(prepared) ?? hostRulesFor(prepared);
      rulesByModel.set(prepared, hostRules);
      const { rules, params } = hostRules;
      const tools = request.tools.length === 0 ? [] : await today.toolsToSend(request, request.tools);
      signal.throwIfAborted();
      const messages = requestMessages(request.messages, rules, await loadAgentCoreSdk());
      const thinkingLevel = request.model.thinkingLevel ?? subject.facts.thinkingLevel;
      const options = { ...requestOptions(prepared.model, params, thinkingLevel, tools.length > 0), signal };
      const context = { systemPrompt, messages, ...(tools.length > 0 && { tools }) };
      return (await loadCompletionSdk()).completeWithPreparedSimpleCompletionModel({ ...prepared, context, options });
    },

    describeAgent: (request) => today.describe(request),
  };
}

function hostRulesFor({ cfg, agentId, model }: HostModel) {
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
