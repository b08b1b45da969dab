import { join } from 'node:path';
import { describe } from 'vitest';
import { codex } from '../../demo/harness/codex.ts';
import { CAN_RUN_RUNTIMES } from '../../demo/harness/runtime-setup.ts';
import { codexBreakpoints } from './suites/codex-breakpoints.ts';
import { codexRecording } from './suites/codex-recording.ts';
import { codexReruns } from './suites/codex-reruns.ts';
import { offline } from './suites/offline.ts';
import { codexScript } from './support/codex-script.ts';
import { useRig } from './support/rig.ts';

const NOTE_RELAY = new URL('support/note-relay.js', import.meta.url);
const PATCH_GUARD = join(import.meta.dirname, 'support', 'patch-guard-plugin');

describe.runIf(CAN_RUN_RUNTIMES)('on the real Codex', () => {
  const rig = useRig(
    async ({ gateway, client }) => {
      gateway.configure({ agents: { entries: { main: { workspace: gateway.workspaceDir }, mover: {} } } });
      await gateway.start();
      await client.ready();
    },
    {
      runtime: { ...codex, env: { ...codex.env, NODE_OPTIONS: `--import=${NOTE_RELAY}` } },
      script: codexScript,
      plugin: { options: { excludeAgents: ['private'] } },
      config: { plugins: { allow: ['patch-guard'], load: { paths: [PATCH_GUARD] } } },
    },
  );

  describe('the harness', () => offline(rig));
  describe('recording', () => codexRecording(rig));
  describe('breakpoints', () => codexBreakpoints(rig));
  describe('live forks', () => codexReruns(rig));
});
