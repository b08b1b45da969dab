import assert from 'node:assert/strict';
import { globSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import type { Gateway } from '../../demo/harness/gateway.ts';
import { playScenarios, viaToolSearch } from '../../demo/harness/scenarios.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey, sendByHttp } from '../../demo/harness/turns.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { type Timing, timed } from '../support/measure.ts';
import {
  createProbedGateway,
  debuggerMemory,
  type ProbedGateway,
  pack,
  timeInPlugin,
} from '../support/probed-gateway.ts';
import { figure, median, megabytes, type Row, spread, sum, table, verdict } from '../support/report.ts';
import { MESSAGE_BYTES, Text } from '../support/text.ts';

const LONG_TURN_STEPS = 20;
const WARM_UP_TURNS = 10;
/** Lets one gateway finish what follows its turn before the other's is timed. */
const REST_MS = 100;
/** Lets the search index catch up, so that its work counts in the CPU time. */
const INDEXING_MS = 3000;
const MS_PER_TICK = 10;
const OWN_MS = 4;
const PROFILE_ROWS = 8;

interface Round {
  off: Timing;
  on: Timing;
  /** The median over the pairs of turns. */
  ratio: number;
}

/** The CPU time of the processes that work in the gateway's folder. It is 0 where there is no /proc. */
function cpuMsOf({ dir }: Gateway): number {
  let ticks = 0;
  for (const folder of globSync('/proc/[0-9]*')) {
    try {
      if (!readlinkSync(`${folder}/cwd`).startsWith(dir)) continue;
      const fields = readFileSync(`${folder}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
      ticks += Number(fields[11]) + Number(fields[12]);
    } catch {
      // It has ended, or is someone else's.
    }
  }
  return ticks * MS_PER_TICK;
}

async function turn(gateway: Gateway, prompt: string, sessionKey = newSessionKey()): Promise<number> {
  const { ms } = await timed(async () => assert.equal((await sendByHttp(gateway, prompt, { sessionKey })).status, 200));
  await sleep(REST_MS);
  return ms;
}

async function playRound(without: Gateway, recorded: Gateway, text: Text, pairs: number): Promise<Round> {
  const prompt = (): string => `#short ${text.take(MESSAGE_BYTES)}`;
  for (let n = 0; n < WARM_UP_TURNS; n += 1) for (const each of [without, recorded]) await turn(each, prompt());
  const sideOf = (gateway: Gateway) => ({ gateway, times: [] as number[], cpuMs: cpuMsOf(gateway) });
  const [off, on] = [sideOf(without), sideOf(recorded)];
  for (let n = 0; n < pairs; n += 1) {
    const said = prompt();
    for (const { gateway, times } of n % 2 ? [on, off] : [off, on]) times.push(await turn(gateway, said));
  }
  await sleep(INDEXING_MS);
  const costOf = ({ gateway, times, cpuMs }: typeof on): Timing => ({
    ms: median(times),
    cpuMs: (cpuMsOf(gateway) - cpuMs) / pairs,
  });
  return {
    off: costOf(off),
    on: costOf(on),
    ratio: median(on.times.map((ms, n) => ms / (off.times[n] ?? Number.NaN))),
  };
}

function reportTurns(rounds: Round[], pairs: number): void {
  const row = (name: string, costs: Timing[]): string[] => [
    name,
    spread(costs.map(({ ms }) => ms)),
    spread(costs.map(({ cpuMs }) => cpuMs)),
  ];
  table(
    [`${rounds.length} rounds of ${pairs} turns each`, 'A turn, ms', 'CPU a turn, in all processes, ms'],
    [
      row(
        'Without the plugin',
        rounds.map(({ off }) => off),
      ),
      row(
        'With it',
        rounds.map(({ on }) => on),
      ),
    ],
  );
  const ratios = rounds.map(({ ratio }) => ratio);
  verdict(
    `a turn (the rounds gave ${ratios.map((ratio) => ratio.toFixed(3)).join(', ')})`,
    median(ratios),
    'at most',
    1.02,
  );
}

async function compareFork(gateway: Gateway, client: DebugClient, trials: number): Promise<void> {
  const turns: number[] = [];
  const forks: number[] = [];
  for (let trial = 0; trial < trials; trial += 1) {
    const sessionKey = newSessionKey();
    turns.push(await turn(gateway, '#long', sessionKey));
    const source = await client.ended((run) => run.sessionKey === sessionKey);
    assert.equal(source.totals?.modelCalls, LONG_TURN_STEPS / 2 + 1);
    const [first] = await client.checkpoints(source.runId);
    const config = {
      sourceRunId: source.runId,
      sourceCheckpointId: first?.checkpointId,
      modelOverride: { mode: 'captured' },
      toolPolicyMap: { '*': 'reuse_result' },
    };
    const { ms } = await timed(async () => {
      let fork = await client.request<DebugRun>('/fork', config);
      while (fork.status === 'running') fork = await client.request<DebugRun>(`/runs/${fork.runId}`);
      assert.deepEqual([fork.status, fork.totals?.checkpoints], ['completed', source.totals?.checkpoints]);
    });
    forks.push(ms);
  }
  table(
    [`${LONG_TURN_STEPS} steps, ${trials} trials`, 'ms'],
    [
      ['The turn in the gateway', spread(turns)],
      ['Its captured fork, from the POST until it reads as completed', spread(forks)],
    ],
  );
  verdict('a captured fork, faster than its turn', median(turns) / median(forks), 'at least', 20);
}

/** Sampling slows the gateway, so this comes after the turns that are timed. */
async function reportOwnTime({ gateway, probe }: ProbedGateway, text: Text, turns: number): Promise<void> {
  await probe('sample');
  for (let n = 0; n < turns; n += 1) await turn(gateway, `#short ${text.take(MESSAGE_BYTES)}`);
  const times = [...timeInPlugin(await probe('profile'))].sort(([, a], [, b]) => b - a);
  const ownMs = sum(times.map(([, ms]) => ms)) / turns;
  table(
    ["On the gateway's thread", 'ms a turn'],
    times.slice(0, PROFILE_ROWS).map(([name, ms]) => [name, figure(ms / turns)]),
  );
  const mark = ownMs <= OWN_MS ? 'MET ' : 'MISS';
  console.log(`${mark} the plugin on the gateway's thread: ${figure(ownMs)} ms a turn (target: at most ${OWN_MS} ms)`);
  console.log(`The debugger process holds ${megabytes(await debuggerMemory(new DebugClient(gateway)))} MB.`);
}

/** Two real gateways side by side, one with the plugin, and a scripted model that answers at once. */
export const gateway: Row = async ({ dir, quick }) => {
  const text = new Text();
  const reply = () => ({ text: text.take(MESSAGE_BYTES) });
  const save = () => ({
    ...reply(),
    calls: [viaToolSearch('save_report', { title: text.take(MESSAGE_BYTES / 2), body: '' })],
  });
  const scenarios = { '#short': [save, reply], '#long': [...Array(LONG_TURN_STEPS / 2).fill(save), reply] };
  const plugin = { from: pack(dir) };
  const model = await startScriptedModel(playScenarios(scenarios));
  const { gateway: without } = await createProbedGateway({ modelUrl: model.url });
  const probed = await createProbedGateway({ modelUrl: model.url, plugin });
  const recorded = probed.gateway;
  const client = new DebugClient(recorded);
  const [roundCount, pairs] = quick ? [1, 8] : [Number(process.env.OCDT_BENCH_ROUNDS ?? 7), 40];
  const rounds: Round[] = [];
  try {
    // How V8 happens to optimise OpenClaw moves a whole process by several percent, so each round has new ones.
    while (rounds.length < roundCount) {
      await Promise.all([without.restart(), recorded.restart()]);
      await client.ready();
      rounds.push(await playRound(without, recorded, text, pairs));
    }
    reportTurns(rounds, pairs);
    const whole = (await client.runs()).filter((run) => run.totals?.modelCalls === 2 && run.totals.toolCalls === 1);
    assert.equal(whole.length, roundCount * (WARM_UP_TURNS + pairs));
    await without.stop();
    await reportOwnTime(probed, text, pairs);
    await compareFork(recorded, client, quick ? 2 : 5);
  } finally {
    await Promise.all([without.dispose(), recorded.dispose(), model.close()]);
  }
};
