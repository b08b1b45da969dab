import { join } from 'node:path';
import { describe } from 'vitest';
import { MODELS } from '../../demo/harness/config.ts';
import { agreement, unrulyAgents } from './suites/agreement.ts';
import { causeInMcpTool, causeScript, causes } from './suites/causes.ts';
import { clerkAnswer, clerkConfig, fixes } from './suites/fixes.ts';
import { openClawConformance } from './suites/host-conformance.ts';
import { hostTools } from './suites/host-tools.ts';
import { isolation } from './suites/isolation.ts';
import { COPY_LIMITS, furnishHome, liveOrIsolated } from './suites/live-or-isolated.ts';
import { mcp } from './suites/mcp.ts';
import { todaysAgent } from './suites/todays-agent.ts';
import { travellingCase } from './suites/travelling-case.ts';
import { obedientScript } from './support/obedient-script.ts';
import { useRig } from './support/rig.ts';

// These suites fill the workspace and change the config, so they have a gateway to themselves.
const rig = useRig(
  async ({ gateway, client }) => {
    const { workspaceDir: workspace } = gateway;
    const entries = {
      main: { workspace },
      ...clerkConfig(gateway),
      careful: { workspace, tools: { exec: { mode: 'ask' } } },
      listed: { workspace, tools: { exec: { mode: 'allowlist' } } },
      adder: { workspace: join(gateway.dir, 'adder') },
      novice: {
        workspace: join(gateway.dir, 'adder'),
        model: { primary: MODELS.openai, fallbacks: [MODELS.openaiBackup] },
      },
    };
    gateway.configure({ agents: { entries } });
    furnishHome(gateway);
    await gateway.start();
    await client.ready();
  },
  {
    script: (request) =>
      causeScript(request) ?? clerkAnswer(request) ?? unrulyAgents.answer(request) ?? obedientScript(request),
    plugin: { options: { copyLimits: COPY_LIMITS } },
    config: {
      memory: { search: { provider: 'none' } },
      plugins: {
        allow: ['guard', 'memory-core'],
        slots: { memory: 'memory-core' },
        load: { paths: [join(import.meta.dirname, 'support/guard-plugin')] },
      },
    },
  },
);

describe.runIf(process.platform === 'linux')('the Host contract', () => openClawConformance(rig));
describe("the host's tools", () => hostTools(rig));
describe.runIf(process.platform === 'linux')('isolated forks', () => isolation(rig));
describe.runIf(process.platform === 'linux')('an isolated fork beside a real turn', () => liveOrIsolated(rig));
describe("today's agent", () => todaysAgent(rig));
describe('a fix', () => fixes(rig));
describe.runIf(process.platform === 'linux')('a suite', () => travellingCase(rig));
describe('the shapes of a cause', () => causes(rig));
describe('MCP tools behind Tool Search', () => mcp(rig, { toolSearch: true }));
describe('MCP tools without Tool Search', () => mcp(rig, { toolSearch: false }));
describe.runIf(process.platform === 'linux')('trials beside real turns', () => agreement(rig));
describe('the shapes of a cause, without Tool Search', () => causeInMcpTool(rig));
