import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { modulesOf, type RuntimeSetup, requireFetched } from './runtime-setup.ts';

const MODEL = 'openai/gpt-5.5';
/** It reaches the shell only through a script, and starts sub-agents in another way. */
export const CODE_MODE_MODEL = 'openai/gpt-6-astra';
const PACKAGE = '@openclaw/codex';
/** Codex's first start takes long on a busy machine. */
const REQUEST_LIMIT_MS = 600_000;

/** The real Codex under OpenClaw's own plugin for it, with a made-up key. */
export const codex: RuntimeSetup = {
  id: 'codex',
  model: MODEL,
  env: { OPENAI_API_KEY: 'scripted-codex-key', npm_config_prefer_offline: 'true' },
  async prepare(gateway, modelUrl) {
    requireFetched('codex');
    // OpenClaw trusts this plugin only if it has installed it itself. Fetching it has filled npm's cache.
    const { version } = JSON.parse(readFileSync(join(modulesOf('codex'), PACKAGE, 'package.json'), 'utf8'));
    await gateway.install(`${PACKAGE}@${version}`);
    const settings = [`openai_base_url="${modelUrl}/v1"`, 'analytics.enabled=false', 'features.plugins=false'];
    const args = [...settings.flatMap((setting) => ['-c', setting]), 'app-server', '--listen', 'stdio://'];
    const onCodex = { agentRuntime: { id: 'codex' } };
    gateway.configure({
      agents: {
        defaults: {
          model: { primary: MODEL },
          utilityModel: '',
          models: { [MODEL]: onCodex, [CODE_MODE_MODEL]: onCodex },
        },
      },
      plugins: {
        allow: ['codex', 'openai'],
        entries: {
          codex: {
            enabled: true,
            config: {
              appServer: { args, requestTimeoutMs: REQUEST_LIMIT_MS },
              discovery: { timeoutMs: REQUEST_LIMIT_MS },
            },
          },
        },
      },
    });
  },
};
