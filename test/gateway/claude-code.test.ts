import { join } from 'node:path';
import { describe } from 'vitest';
import { claudeCode } from '../../demo/harness/claude-code.ts';
import { CAN_RUN_RUNTIMES } from '../../demo/harness/runtime-setup.ts';
import { claudeBreakpoints } from './suites/claude-breakpoints.ts';
import { claudeForkAgents, claudeForks } from './suites/claude-forks.ts';
import { claudeRecord } from './suites/claude-record.ts';
import { offline } from './suites/offline.ts';
import { claudeScript } from './support/claude-script.ts';
import { useRig } from './support/rig.ts';

const NOTE_OPENED = new URL('support/note-opened.js', import.meta.url);

describe.runIf(CAN_RUN_RUNTIMES)('on the real Claude Code', () => {
  const rig = useRig(
    async ({ gateway, client }) => {
      await gateway.start();
      await client.ready();
    },
    {
      runtime: { ...claudeCode, env: { ...claudeCode.env, NODE_OPTIONS: `--import=${NOTE_OPENED}` } },
      script: claudeScript,
      plugin: { options: { excludeAgents: ['private'] } },
      config: {
        agents: claudeForkAgents,
        plugins: { allow: ['guard'], load: { paths: [join(import.meta.dirname, 'support', 'guard-plugin')] } },
      },
    },
  );

  describe('the harness', () => offline(rig));
  describe('recording', () => claudeRecord(rig));
  describe('breakpoints', () => claudeBreakpoints(rig));
  describe('forks', () => claudeForks(rig));
});
