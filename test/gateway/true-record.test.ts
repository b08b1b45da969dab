import { join } from 'node:path';
import { afterAll, beforeAll, describe, inject } from 'vitest';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { derivedRuns } from './suites/derived-runs.ts';
import { unrulyTurns } from './suites/unruly-turns.ts';
import { Rig } from './support/rig.ts';
import { unrulyScript } from './support/unruly-script.ts';

// These suites need a gateway of their own: it has exclusions, a plugin that meddles, and reviews that start unasked.
const rig = new Rig();

beforeAll(async () => {
  rig.model = await startScriptedModel(unrulyScript);
  rig.gateway = await Gateway.create({
    modelUrl: rig.model.url,
    plugin: {
      from: { install: `npm-pack:${inject('tarball')}` },
      options: { excludeAgents: ['private'], excludeSessions: ['agent:main:diary-*'] },
    },
    config: {
      agents: {
        ownership: 'explicit',
        defaults: { compaction: { keepRecentTokens: 500, mode: 'default' }, subagents: { allowAgents: ['*'] } },
        entries: { main: {}, private: {} },
      },
      plugins: {
        allow: ['meddler'],
        slots: { memory: 'meddler' },
        load: { paths: [join(import.meta.dirname, 'support', 'meddling-plugin')] },
      },
    },
  });
  rig.client = new DebugClient(rig.gateway);
  await rig.gateway.start();
  await rig.client.ready();
});

afterAll(async () => {
  await rig.gateway?.dispose();
  await rig.model?.close();
});

describe('turns that go astray', () => unrulyTurns(rig));
describe('runs that the host derives from a session', () => derivedRuns(rig));
