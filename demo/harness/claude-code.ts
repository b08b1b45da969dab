import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modulesOf, type RuntimeSetup, requireFetched } from './runtime-setup.ts';

const MODEL = 'anthropic/claude-opus-5';

/** The real Claude Code, signed in by a made-up key in the scratch home. */
export const claudeCode: RuntimeSetup = {
  id: 'claude-cli',
  model: MODEL,
  programs: [join(modulesOf('claude-code'), '.bin')],
  env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  prepare(gateway, modelUrl) {
    requireFetched('claude-code');
    // OpenClaw clears these variables for the program, so they go in its own settings.
    const env = { ANTHROPIC_BASE_URL: modelUrl, ANTHROPIC_API_KEY: 'scripted-claude-code-key' };
    mkdirSync(join(gateway.home, '.claude'), { recursive: true });
    writeFileSync(join(gateway.home, '.claude', 'settings.json'), JSON.stringify({ env }));
    gateway.configure({
      agents: { defaults: { model: { primary: MODEL }, models: { [MODEL]: { agentRuntime: { id: 'claude-cli' } } } } },
      plugins: { allow: ['anthropic'] },
    });
  },
};

/** An OpenClaw tool, by the name that the model knows on Claude Code. */
export const viaMcp = (name: string): string => `mcp__openclaw__${name}`;
