import { describe } from 'vitest';
import { acrossTurns } from './suites/across-turns.ts';
import { breakpointsAtReload, liveBreakpoints } from './suites/breakpoints.ts';
import { bundleImport } from './suites/bundle-import.ts';
import { capturedForks } from './suites/captured-forks.ts';
import { chatCommand } from './suites/chat.ts';
import { experiments } from './suites/experiments.ts';
import { limits } from './suites/limits.ts';
import { liveForks } from './suites/live-forks.ts';
import { recording } from './suites/recording.ts';
import { REVIEW_AGENTS, review } from './suites/review.ts';
import { sameRequest } from './suites/same-request.ts';
import { spend } from './suites/spend.ts';
import { viewer } from './suites/viewer.ts';
import { workspaceSnapshots } from './suites/workspace.ts';
import { providersConfig } from './support/providers.ts';
import { useRig } from './support/rig.ts';

// A gateway takes long to start, so these suites share one.
const rig = useRig(
  async ({ gateway, client, model }) => {
    gateway.configure(providersConfig(model.url));
    await gateway.start();
    await client.ready();
  },
  { plugin: { options: { excludeAgents: ['private'] } }, config: { agents: { entries: REVIEW_AGENTS } } },
);

describe('recording', () => recording(rig));
describe('the workspace', () => workspaceSnapshots(rig));
describe('captured forks', () => capturedForks(rig));
describe('live forks', () => liveForks(rig));
describe("a fork's request", () => sameRequest(rig));
describe('forks across turns', () => acrossTurns(rig));
describe('the chat command', () => chatCommand(rig));
describe('problems and spend', () => spend(rig));
describe('the limits of a fork', () => limits(rig));
describe('a trajectory bundle', () => bundleImport(rig));
describe('experiments', () => experiments(rig));
// These restart the debugger's process, so they come last.
describe('reviews and marks', () => review(rig));
describe('the viewer', () => viewer(rig));
describe('breakpoints', () => liveBreakpoints(rig));
describe('breakpoints at a reload', () => breakpointsAtReload(rig));
