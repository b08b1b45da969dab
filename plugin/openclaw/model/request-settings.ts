import type { ProviderRuntimeModel, ProviderWrapStreamFnContext } from 'openclaw/plugin-sdk/plugin-entry';
import { defined, isRecord, type JsonObject, recordOf } from '../../../src/model/json.ts';
import { loadEndpointSdk, loadSharedStreamSdk, loadStreamSdk, type StreamFn } from '../private-sdk.ts';
import type { HostModel } from './host-models.ts';
import type { ThinkingLevel } from './thinking.ts';

// The agent loop wraps its transport in the provider plugin's rules, and those in rules of its own. The SDK gives the
// plugin's, the merged `params` and some of the rest. The remainder is here, in the loop's order.

export interface Settings {
  /** The model's `params`, as the host merges them from the config, its defaults and the provider plugin. */
  params: JsonObject;
  thinkingLevel: ThinkingLevel;
  usesCodeMode: boolean;
  /** Whether the agent may search the web, which some providers then do themselves. */
  maySearch: boolean;
}

type Wrapper = (inner: StreamFn) => StreamFn;

/** Models that take DeepSeek's `thinking` field behind any OpenAI-compatible address. */
const DEEPSEEK_THINKING = /(^|\/)(deepseek-v4-(flash|pro)|mimo-v2(-pro|-omni|\.5(-pro)?|\.6-[\w-]+))(:|$)/i;
const PARALLEL_CALL_APIS = /^(azure-)?openai-/;

export async function withSettings(transport: StreamFn, prepared: HostModel, settings: Settings): Promise<StreamFn> {
  const [sdk, shared, endpoints] = await Promise.all([loadStreamSdk(), loadSharedStreamSdk(), loadEndpointSdk()]);
  const { cfg: config, agentId, model, provider } = prepared;
  const { params, thinkingLevel, maySearch: nativeWebSearchAllowedByToolPolicy } = settings;
  const agent = { config, agentId, agentDir: prepared.agentDir, nativeWebSearchAllowedByToolPolicy };
  const context = { ...agent, provider: model.provider, modelId: model.id, model, extraParams: params, thinkingLevel };
  const streamFn = transport as unknown as ProviderWrapStreamFnContext['streamFn'];
  const ofPlugin = (provider?.wrapStreamFn?.({ ...context, streamFn }) ?? transport) as StreamFn;
  const endpoint = endpoints.resolveProviderRequestCapabilities(model);

  const patch =
    (change: (body: JsonObject) => void): Wrapper =>
    (inner) =>
    (...call) =>
      sdk.streamWithPayloadPatch(inner, ...call, change);
  const whereNoPluginHasRules: Wrapper[] = [
    (baseStreamFn) =>
      shared.createDeepSeekV4OpenAICompatibleThinkingWrapper({
        baseStreamFn,
        thinkingLevel,
        shouldPatchModel: () => takesDeepSeekThinking(model, endpoint.endpointClass),
      }),
    (inner) => sdk.createGoogleThinkingPayloadWrapper(inner, thinkingLevel),
    (inner) => sdk.createOpenAIResponsesContextManagementWrapper(inner, params),
  ];
  const wrappers: Wrapper[] = [
    (inner) => (asked, conversation, options) => inner(asked, conversation, { ...optionsOf(params), ...options }),
    (inner) => sdk.createOpenRouterSystemCacheWrapper(inner, params),
    ...(ofPlugin === transport ? whereNoPluginHasRules : []),
    patch((body) => applyBodyParams(body, model, params, endpoint.usesKnownNativeOpenAIRoute)),
    (inner) =>
      settings.usesCodeMode
        ? sdk.createCodexNativeWebSearchWrapper(inner, { ...agent, codeModeToolSurfaceEnabled: true })
        : inner,
    // Small models write calls as text.
    sdk.createPlainTextToolCallCompatWrapper,
  ];
  return wrappers.reduce((inner, wrap) => wrap(inner), ofPlugin);
}

function optionsOf(params: JsonObject): JsonObject {
  const number = (value: unknown) => (typeof value === 'number' ? value : undefined);
  const stop = [params.stop].flat().filter((sequence) => typeof sequence === 'string' && sequence !== '');
  const retentionOfTtl: JsonObject = { '5m': 'short', '1h': 'long' };
  return defined({
    temperature: number(params.temperature),
    topP: number(params.topP),
    maxTokens: number(params.maxTokens),
    seed: number(params.seed),
    frequencyPenalty: number(params.frequencyPenalty ?? params.frequency_penalty),
    presencePenalty: number(params.presencePenalty ?? params.presence_penalty),
    responseFormat: isRecord(params.response_format) ? params.response_format : undefined,
    stop: stop.length > 0 ? stop : undefined,
    cachedContent: params.cachedContent,
    cacheRetention: params.cacheRetention ?? retentionOfTtl[String(params.cacheControlTtl)],
  });
}

export function extraBodyOf(params: JsonObject): JsonObject {
  const extra = params.extra_body ?? params.extraBody;
  return recordOf(extra);
}

function applyBodyParams(body: JsonObject, model: ProviderRuntimeModel, params: JsonObject, isOpenAi: boolean): void {
  if (model.api === 'openai-completions') {
    const template = params.chat_template_kwargs ?? params.chatTemplateKwargs;
    if (isRecord(template)) body.chat_template_kwargs = { ...(body.chat_template_kwargs as object), ...template };
    Object.assign(body, extraBodyOf(params));
    if (!isOpenAi) delete body.store;
  }
  if (typeof params.parallel_tool_calls === 'boolean' && PARALLEL_CALL_APIS.test(model.api)) {
    body.parallel_tool_calls = params.parallel_tool_calls;
  }
}

function takesDeepSeekThinking({ api, id, provider, compat }: ProviderRuntimeModel, endpointClass: string): boolean {
  const hasOtherFormat = compat?.thinkingFormat
    ? compat.thinkingFormat !== 'deepseek'
    : /^(openrouter|together|zai|microsoft-foundry)/.test(provider) || /^(openrouter|zai)/.test(endpointClass);
  return api === 'openai-completions' && DEEPSEEK_THINKING.test(id) && !hasOtherFormat;
}
