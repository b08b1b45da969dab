import { join } from 'node:path';

export type Config = Record<string, unknown>;

export const PLUGIN_ID = 'openclaw-debug-toolkit';

/** The scripted model under each of its names. */
export const MODELS = {
  openai: 'scripted/analyst',
  openaiBackup: 'scripted/backup',
  anthropic: 'anthropic/claude-sonnet-4-5',
  /** A model that binds its thinking to the conversation's prefix, which changes how OpenClaw builds a request. */
  anthropicPrefixBound: 'anthropic/claude-fable-5-1',
} as const;

interface Setting {
  port: number;
  token: string;
  modelUrl: string;
  workspaceDir: string;
  marksFile: string;
}

/** An `openclaw.json` for a gateway that stays off the network. */
export function baseConfig({ port, token, modelUrl, workspaceDir, marksFile }: Setting): Config {
  const model = (ref: string, reasoning: boolean) => {
    const id = ref.slice(ref.indexOf('/') + 1);
    return { id, name: id, reasoning, input: ['text', 'image'], contextWindow: 200_000, maxTokens: 16_000 };
  };
  return {
    gateway: {
      mode: 'local',
      bind: 'loopback',
      port,
      auth: { mode: 'token', token },
      controlUi: { enabled: false },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    update: { checkOnStart: false },
    discovery: { mdns: { mode: 'off' } },
    logging: { file: join(workspaceDir, '..', 'openclaw.log') },
    models: {
      catalogRefresh: { enabled: false },
      providers: {
        scripted: {
          baseUrl: `${modelUrl}/v1`,
          apiKey: 'scripted',
          api: 'openai-completions',
          models: [MODELS.openai, MODELS.openaiBackup].map((ref) => ({
            ...model(ref, false),
            compat: { supportsUsageInStreaming: true },
          })),
        },
        anthropic: {
          baseUrl: modelUrl,
          apiKey: 'scripted',
          api: 'anthropic-messages',
          models: [MODELS.anthropic, MODELS.anthropicPrefixBound].map((ref) => model(ref, true)),
        },
      },
    },
    agents: {
      defaults: {
        workspace: workspaceDir,
        skipBootstrap: true,
        model: { primary: MODELS.openai },
        heartbeat: { every: '0m' },
      },
    },
    plugins: {
      allow: ['reporting-tools'],
      slots: { memory: 'none' },
      load: { paths: [join(import.meta.dirname, 'fixture-plugin')] },
      entries: { 'reporting-tools': { enabled: true, config: { marksFile } } },
    },
  };
}

/** Merges objects key by key and joins arrays, so that an extra plugin adds to the fixture's. */
export function mergeConfig(base: Config, extra: Config): Config {
  const merged = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    const old = merged[key];
    if (Array.isArray(old) && Array.isArray(value)) merged[key] = [...new Set([...old, ...value])];
    else merged[key] = isObject(old) && isObject(value) ? mergeConfig(old, value) : value;
  }
  return merged;
}

function isObject(value: unknown): value is Config {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
