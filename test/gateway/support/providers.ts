import { MODELS } from '../../../demo/harness/config.ts';

/** Models of OpenClaw's own provider plugins, which shape their requests. */
export const PROVIDER_MODELS = {
  completions: MODELS.openai,
  responses: 'openai/gpt-5.5',
  anthropic: 'anthropic/claude-opus-4-6',
  gemini: 'google/gemini-3.1-pro-preview',
  ollama: 'ollama/qwen3:8b',
  openrouter: 'openrouter/acme/open',
  deepseek: 'proxy/deepseek-v4-pro',
};

export const ROUTING = { zdr: true, data_collection: 'deny', only: ['azure', 'together'] };
export const GUARDED_MODEL = 'openrouter/acme/guarded';

/** In US dollars for a million tokens. */
export const PRICES = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const PRICED_MODEL = 'priced/dear';

const SAMPLING = { temperature: 0.3, topP: 0.8, maxTokens: 9000, stop: ['STOP'], cacheRetention: 'long' };
const OPENAI = { parallel_tool_calls: false, frequency_penalty: 0.5, presence_penalty: 0.25, seed: 7 };
const EXTRA_BODY = { extra_body: { tool_choice: 'required', top_k: 20 }, chat_template_kwargs: { think: false } };

const TUNED = {
  completions: { ...OPENAI, ...EXTRA_BODY, response_format: { type: 'json_object' } },
  responses: { ...OPENAI, textVerbosity: 'high', thinking: 'xhigh' },
  anthropic: { thinking: 'low', fastMode: true },
  gemini: { thinking: 'low' },
  ollama: { thinking: 'high' },
  openrouter: { ...OPENAI, thinking: 'high', extra_body: { provider: ROUTING } },
};

/** Points each provider at the scripted model. `main` has the default parameters, and `tuned` others for each model. */
export function providersConfig(modelUrl: string) {
  const provider = (api, path, refs, more = {}) => ({
    baseUrl: modelUrl + path,
    apiKey: 'scripted',
    api,
    models: refs.map((ref) => {
      const id = ref.slice(ref.indexOf('/') + 1);
      return { id, name: id, reasoning: true, input: ['text'], contextWindow: 200_000, maxTokens: 16_000, ...more };
    }),
  });
  const tuned = Object.entries(TUNED).map(([name, params]) => [PROVIDER_MODELS[name], { params }]);
  return {
    models: {
      providers: {
        openai: provider('openai-responses', '/v1', [PROVIDER_MODELS.responses]),
        anthropic: provider('anthropic-messages', '', [PROVIDER_MODELS.anthropic]),
        google: provider('google-generative-ai', '/v1beta', [PROVIDER_MODELS.gemini]),
        ollama: provider('ollama', '', [PROVIDER_MODELS.ollama], { params: { num_ctx: 65_536, top_k: 30 } }),
        openrouter: provider('openai-completions', '/v1', [PROVIDER_MODELS.openrouter, GUARDED_MODEL]),
        priced: provider('openai-completions', '/v1', [PRICED_MODEL], {
          cost: PRICES,
          compat: { supportsUsageInStreaming: true },
        }),
        proxy: provider('openai-completions', '/v1', [PROVIDER_MODELS.deepseek], {
          compat: { supportsPromptCacheKey: true, requiresStringContent: true },
        }),
      },
    },
    agents: {
      entries: {
        priced: { model: { primary: PRICED_MODEL } },
        tuned: {
          model: { primary: GUARDED_MODEL, fallbacks: [MODELS.openaiBackup] },
          params: SAMPLING,
          models: {
            ...Object.fromEntries(tuned),
            [GUARDED_MODEL]: { params: { provider: { ...ROUTING, sort: 'price' } } },
          },
        },
      },
    },
    // OpenRouter's plugin can fetch its list of models from the internet, whatever the provider's address.
    plugins: { allow: ['openai', 'google', 'ollama'], entries: { openrouter: { enabled: false } } },
  };
}
