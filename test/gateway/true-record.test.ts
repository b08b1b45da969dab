import { join } from 'node:path';
import { describe } from 'vitest';
import { derivedRuns } from './suites/derived-runs.ts';
import { history } from './suites/history.ts';
import { unrulyTurns } from './suites/unruly-turns.ts';
import { useRig } from './support/rig.ts';
import { unrulyScript } from './support/unruly-script.ts';

// These suites need a gateway of their own: it has a plugin that meddles, and reviews that start unasked.
const rig = useRig(
  async ({ gateway, client }) => {
    await gateway.start();
    await client.ready();
  },
  {
    script: unrulyScript,
    plugin: { options: { excludeAgents: ['private'], excludeSessions: ['agent:main:diary-*'] } },
    config: {
      agents: { defaults: { subagents: { allowAgents: ['*'] } } },
      plugins: {
        allow: ['meddler'],
        slots: { memory: 'meddler' },
        load: { paths: [join(import.meta.dirname, 'support', 'meddling-plugin')] },
      },
    },
  },
);

describe('turns that go astray', () => unrulyTurns(rig));
describe('runs that the host derives from a session', () => derivedRuns(rig));
describe("the gateway's history", () => history(rig));
