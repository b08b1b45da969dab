import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../../demo/harness/waiting.ts';
import type { Tally } from '../../../src/experiments/statistics.ts';
import { AGENTS, type Agent, type AgentName } from './agents.ts';
import { NOT_READY } from './model.ts';
import type { Stage } from './stage.ts';

/** What `ocdt experiment --json` said of one variant. */
export interface Trials extends Tally {
  experimentId: string;
  invalid: number;
  hasRate: boolean;
  /** The result's own reasons why its rate may not be the agent's. */
  caveats: string[];
  /** The tools that it advises to allow. */
  toLookUp: string[];
}

export interface Side {
  real: Tally;
  trials: Trials;
  /** Only where the result advised look-ups. */
  resumed?: Trials;
}

interface Report {
  id: string;
  notices: string[];
  voids: { reason: string }[];
  standIns: { caveat: string | null }[];
  unansweredTools: { toolName: string; canLookUp: boolean }[];
  variants: (Tally & { void: number; passRate: object | null; bias: string | null })[];
}

/** Real turns and trials have the same luck, so what differs is not chance. The recorded run has other luck. */
const SEEDS = { sides: 1, source: 1000 };

async function trialsOf(stage: Stage, ...argv: string[]): Promise<Trials> {
  const before = await stage.world();
  stage.model.startAt(SEEDS.sides);
  const { stdout, stderr } = await stage.ocdt(...argv, '--json');
  assert.deepEqual(await stage.world(), before, 'The trials had an effect.');
  const report: Report = JSON.parse(stdout);
  const variant = report.variants?.at(-1);
  assert(variant, stdout + stderr);
  const caveats = [
    variant.bias,
    ...report.voids.map(({ reason }) => reason),
    ...report.standIns.map(({ caveat }) => caveat),
    ...report.notices,
  ];
  return {
    experimentId: report.id,
    passed: variant.passed,
    failed: variant.failed,
    invalid: variant.void,
    hasRate: variant.passRate !== null,
    caveats: caveats.filter((caveat) => caveat !== null),
    toLookUp: report.unansweredTools.filter(({ canLookUp }) => canLookUp).map(({ toolName }) => toolName),
  };
}

function flagsOfFix(stage: Stage, { tryWith, path, faulty, fixed }: Agent): string[] {
  if (tryWith === '--current-prompt') return [tryWith];
  if (tryWith === '--current-file') return [tryWith, path];
  if (tryWith === '--append') return [tryWith, `${path}=${fixed.slice(faulty.length).trim()}`];
  const draft = join(stage.gateway.dir, 'draft');
  writeFileSync(draft, fixed);
  return [tryWith, `${path}=@${draft}`];
}

/** Records one failing run of an agent. Then, with its fault and with its fix, plays as many real turns as trials. */
export async function compare(stage: Stage, name: AgentName, turns: number): Promise<{ fault: Side; fix: Side }> {
  const agent: Agent = AGENTS[name];
  const { path, files = {} } = agent;

  async function turn() {
    stage.put(files);
    const outcome = await stage.turn(`${agent.prompt} #${name}`, agent);
    return { ...outcome, passed: agent.passed(outcome) };
  }

  async function realTurns(text: string): Promise<Tally> {
    stage.put({ [path]: text });
    stage.model.startAt(SEEDS.sides);
    let passed = 0;
    for (let n = 0; n < turns; n += 1) if ((await turn()).passed) passed += 1;
    return { passed, failed: turns - passed };
  }

  async function tried(runId: string, ...change: string[]): Promise<Omit<Side, 'real'>> {
    const trials = await trialsOf(stage, 'experiment', runId, '--repeat', `${turns}`, ...agent.expect, ...change);
    if (trials.toLookUp.length === 0) return { trials };
    // A user allows all of a server's look-ups at once, since the next trial may need another.
    const resumed = await trialsOf(
      stage,
      'experiments',
      trials.experimentId,
      '--resume',
      '--lookup',
      [...trials.toLookUp, 'office__*'].join(),
    );
    return { trials, resumed };
  }

  try {
    stage.put({ [path]: agent.faulty });
    stage.model.startAt(SEEDS.source);
    const { runId } = await waitFor('a failing run', async () => {
      const source = await turn();
      return !source.passed && !source.reply.includes(NOT_READY) && source;
    });
    await stage.client.ended((run) => run.runId === runId);
    const real = { fault: await realTurns(agent.faulty), fix: await realTurns(agent.fixed) };
    if (!agent.tryWith.startsWith('--current')) stage.put({ [path]: agent.faulty });
    return {
      fault: { real: real.fault, ...(await tried(runId)) },
      fix: { real: real.fix, ...(await tried(runId, '--no-baseline', ...flagsOfFix(stage, agent))) },
    };
  } finally {
    stage.put(Object.fromEntries([path, ...Object.keys(files)].map((file) => [file, null])));
  }
}
