import { resolveFastModeState } from 'openclaw/plugin-sdk/command-auth-native';
import type { ForkSubject, ModelPort, ModelRequest } from '../../../src/host/contract.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import type { JsonObject } from '../../../src/model/json.ts';
import type { Message } from '../../../src/model/message.ts';
import { withDescriptions } from '../../../src/model/openclaw-tools.ts';
import { parseRetryAfter } from '../../../src/util/back-off.ts';
import { currentConfig, type Runtime } from '../host.ts';
import { loadAgentCoreSdk, loadLlmSdk, type StreamFn } from '../private-sdk.ts';
import { hostFactsOf } from '../session-facts.ts';
import { agentIdOf, usedCodeMode } from '../tools/run-limits.ts';
import type { AgentToday } from './agent-today.ts';
import { ClaudeModels, SHARED_ALLOWANCE } from './claude-code/claude-models.ts';
import type { HostModel, HostModels } from './host-models.ts';
import { fallbackChain, type Recipient, requiredRouting } from './privacy.ts';
import { requestMessages, withCleanCallNames, withReplacements } from './request-messages.ts';
import { withSettings } from './request-settings.ts';
import { withFiles } from './system-prompt.ts';
import { reasoningOption, thinkingLevelOf } from './thinking.ts';
import { transportOf } from './transport.ts';

/** Live model calls, made with the gateway's credentials and outside any session. */
export function createModelPort(runtime: Runtime, models: HostModels, today: AgentToday): ModelPort {
  const claude = new ClaudeModels(runtime, models);

  return {
    async resolve(subject, ref) {
      // An import's model is one that this gateway may never have heard of.
      const own = subject.model && !subject.imported ? modelRefOf(subject.model) : undefined;
      const onClaudeCode = claude.find(subject, ref ?? own);
      if (onClaudeCode) {
        const cfg = currentConfig(runtime);
        const model = { provider: onClaudeCode.provider, id: onClaudeCode.model };
        routingFor(subject, { cfg, agentId: agentIdOf(cfg, subject), model });
        await claude.loginFor(subject, onClaudeCode);
        return onClaudeCode;
      }
      const prepared = await models.prepare(subject, ref ?? own);
      routingFor(subject, prepared);
      const { provider, id, api } = prepared.model;
      return { provider, model: id, api, thinkingLevel: thinkingLevelOf(runtime, subject, prepared) };
    },

    async modelsOf(subject) {
      const config = currentConfig(runtime);
      return fallbackChain(config, agentIdOf(config, subject));
    },

    toolsSent: (request, tools) => today.toolsToSend(request, tools),
    cheapModel: (subject) => models.utilityModelOf(subject),

    allowanceOf: async (subject, model) => (claude.find(subject, modelRefOf(model)) ? SHARED_ALLOWANCE : undefined),

    async prices(subject, model) {
      // To prepare a model takes a key, which an agent on Claude Code need not have.
      const listed = currentConfig(runtime).models?.providers?.[model.provider ?? '']?.models;
      const known = claude.find(subject, modelRefOf(model))
        ? listed?.find(({ id }) => id === model.model)
        : (await models.prepare(subject, modelRefOf(model))).model;
      const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = known?.cost ?? {};
      // The host gives zeros for a model whose prices it does not know.
      return input + output > 0 ? { input, output, cacheRead, cacheWrite } : undefined;
    },

    async complete(request) {
      const { subject, model } = request;
      const tools = request.tools.length === 0 ? [] : await today.toolsToSend(request, request.tools);
      const sent = { ...request, tools: withDescriptions(tools, request.descriptions) };
      if (claude.find(subject, modelRefOf(model))) return claude.complete(sent);
      return send(runtime, await models.prepare(subject, modelRefOf(model)), sent);
    },

    describeAgent: (request) => today.describe(request),

    async withFiles(subject, systemPrompt, files) {
      const config = currentConfig(runtime);
      return withFiles(systemPrompt, files, { config, agentId: agentIdOf(config, subject), facts: subject.facts });
    },
  };
}

/** The conversation is held to the privacy settings of each model that it has been with. */
function routingFor(
  { facts, model, imported, alsoSeenBy = [] }: ForkSubject,
  target: Recipient,
): JsonObject | undefined {
  const sources = imported
    ? fallbackChain(target.cfg, target.agentId).slice(0, 1)
    : [hostFactsOf(facts).request?.model, model && modelRefOf(model), ...alsoSeenBy];
  return requiredRouting(
    target,
    sources.filter((ref) => ref !== undefined),
  );
}

/** One request, built as the agent loop builds it. */
async function send(runtime: Runtime, prepared: HostModel, request: ModelRequest): Promise<Message> {
  const { subject, tools, signal } = request;
  const { cfg, agentId, model, plan } = prepared;
  const [llm, core, transport] = await Promise.all([loadLlmSdk(), loadAgentCoreSdk(), transportOf(prepared)]);
  const routing = routingFor(subject, prepared);
  const thinkingLevel = thinkingLevelOf(runtime, { ...subject, model: request.model }, prepared);
  const sessionEntry = { fastMode: hostFactsOf(subject.facts).request?.fastMode };
  const fast = resolveFastModeState({ cfg, agentId, provider: model.provider, model: model.id, sessionEntry });
  const stream = await withSettings(routing ? withRouting(transport, routing) : transport, prepared, {
    params: plan.transport.resolveExtraParams({ thinkingLevel, extraParamsOverride: { fastMode: fast.enabled } }),
    thinkingLevel,
    usesCodeMode: usedCodeMode(subject),
    maySearch: subject.toolNames.includes('web_search'),
  });

  const { input = [], output = [] } = plan.prompt.textTransforms ?? {};
  const messages = requestMessages(request.messages, prepared, core).map((one) => withReplacements(one, input));
  const context = { systemPrompt: request.systemPrompt, messages, ...(tools.length > 0 && { tools }) };
  const pruning = cfg.agents?.defaults?.contextPruning;
  const { sessionId = request.forkRunId } = subject.facts;
  let retryAfterMs: number | undefined;
  signal.throwIfAborted();
  const events = await stream(model, context, {
    apiKey: prepared.auth.apiKey,
    authProfileId: prepared.auth.profileId,
    reasoning: reasoningOption(llm, model, thinkingLevel),
    cacheTtlPruning: pruning?.mode === 'cache-ttl' ? { tools: pruning.tools } : undefined,
    // Encrypted reasoning is sent back only within its session. The header keeps the host's cached connection state
    // for the user's turns apart from that for forks.
    sessionId,
    promptCacheKey: model.api.includes('openai') ? `${sessionId}:0` : undefined,
    headers: model.api.endsWith('responses') ? { 'x-ocdt': 'fork' } : undefined,
    transport: 'sse',
    onResponse: ({ headers }: { headers: Record<string, string> }) => {
      retryAfterMs = parseRetryAfter(headers['retry-after']);
    },
    signal,
  });
  // Some of the host's wrappers do their work as the events pass.
  for await (const _ of events);
  const answer = withCleanCallNames(withReplacements(await events.result(), output), tools);
  // Not every transport puts the header into its error.
  if (!retryAfterMs || !answer.errorMessage || /retry-after/i.test(String(answer.errorMessage))) return answer;
  return { ...answer, errorMessage: `${answer.errorMessage}; Retry-After: ${retryAfterMs / 1000} seconds` };
}

/** Has the last word on the body, since the host's own wrapper leaves the routing out at any address but OpenRouter's. */
function withRouting(transport: StreamFn, routing: JsonObject): StreamFn {
  return (model, context, options) =>
    transport(model, context, {
      ...options,
      onPayload: async (body, asked) => ({ ...((await options.onPayload?.(body, asked)) ?? body), provider: routing }),
    });
}
