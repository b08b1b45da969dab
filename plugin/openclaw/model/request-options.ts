import type { ProviderRuntimeModel } from 'openclaw/plugin-sdk/plugin-entry';
import { defined, isRecord, type JsonObject } from '../../../src/model/json.ts';

/** The model `params` of `openclaw.json` that the agent loop passes on as they are. */
const PASSED_ON = ['temperature', 'topP', 'frequencyPenalty', 'presencePenalty', 'seed', 'stop', 'cacheRetention'];

/** The options that make a lone completion's request equal to one from the agent loop. */
export function requestOptions(
  model: ProviderRuntimeModel,
  params: JsonObject,
  thinkingLevel: string | undefined,
  hasTools: boolean,
): JsonObject {
  return defined({
    ...Object.fromEntries(PASSED_ON.map((name) => [name, params[name]])),
    maxTokens: params.maxTokens ?? params.max_completion_tokens ?? params.max_tokens ?? model.maxTokens,
    reasoning: model.reasoning ? thinkingLevel : undefined,
    toolChoice: model.api === 'openai-completions' && hasTools ? 'auto' : undefined,
    onPayload: model.api === 'anthropic-messages' ? withoutCompletionExtras : undefined,
  });
}

/** The transport for lone completions adds two fields that the agent loop's does not. */
function withoutCompletionExtras(payload: JsonObject): JsonObject {
  const { tools, thinking } = payload;
  for (const tool of Array.isArray(tools) ? tools : []) delete tool.eager_input_streaming;
  if (isRecord(thinking) && thinking.type === 'enabled') delete thinking.display;
  return payload;
}
