import { describe } from 'vitest';
import { claudeCode } from '../../demo/harness/claude-code.ts';
import { CAN_RUN_RUNTIMES } from '../../demo/harness/runtime-setup.ts';
import { offline } from './suites/offline.ts';
import { claudeScript } from './support/claude-script.ts';
import { useRig } from './support/rig.ts';

describe.runIf(CAN_RUN_RUNTIMES)('on the real Claude Code', () => {
  const rig = useRig(
    async ({ gateway, client }) => {
      await gateway.start();
      await client.ready();
    },
    { runtime: claudeCode, script: claudeScript },
  );

  describe('the harness', () => offline(rig));
});
