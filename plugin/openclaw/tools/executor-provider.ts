import type { ProviderPlugin } from 'openclaw/plugin-sdk/plugin-entry';
import { EXECUTOR, live } from '../live.ts';

type StreamFn = NonNullable<ReturnType<NonNullable<ProviderPlugin['createStreamFn']>>>;

const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
/** Where the source's model is unknown. The window decides how much of a tool result is kept. */
const DEFAULT_TRAITS = { input: ['text' as const], contextWindow: 200_000 };

const stream = (async (model, context) => {
  const executor = live.executors.get(model.id);
  if (!executor) throw new Error(`${EXECUTOR} serves the debugger's forks, and cannot be used as a model.`);
  return executor.answer(context);
}) as StreamFn;

/** A provider whose "model" asks for exactly the calls that a fork wants run. It makes no request. */
export const executorProvider: ProviderPlugin = {
  id: EXECUTOR,
  label: 'Debug Toolkit tool executor',
  auth: [],
  resolveSyntheticAuth: () => ({ apiKey: EXECUTOR, source: EXECUTOR, mode: 'api-key' }),
  resolveDynamicModel: ({ modelId }) => ({
    id: modelId,
    name: modelId,
    provider: EXECUTOR,
    api: 'openai-completions',
    baseUrl: 'http://ocdt-executor.invalid',
    reasoning: false,
    cost: FREE,
    maxTokens: 8192,
    ...DEFAULT_TRAITS,
    ...live.executors.get(modelId)?.traits?.model,
  }),
  normalizeToolSchemas: ({ modelId = '', tools }) => live.executors.get(modelId)?.traits?.normalizeTools(tools),
  createStreamFn: () => stream,
};
