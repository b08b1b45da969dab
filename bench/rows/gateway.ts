import assert from 'node:assert/strict';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import type { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey } from '../../demo/harness/turns.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { timed } from '../support/measure.ts';
import {
  createProbedGateway,
  debuggerMemory,
  type ProbedGateway,
  pack,
  timeInPlugin,
} from '../support/probed-gateway.ts';
import { figure, median, megabytes, type Row, spread, sum, table, verdict } from '../support/report.ts';
import { Text } from '../support/text.ts';
import { benchScript, LONG_TURN_STEPS, shortPrompt, turn, WARM_UP_TURNS } from '../work/turns.ts';
import { fillSession } from './turns.ts';

const OWN_MS = 4;
const PROFILE_ROWS = 8;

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

async function reportOwnTime(
  { gateway, probe }: ProbedGateway,
  text: Text,
  turns: number,
  sessionKey?: string,
): Promise<void> {
  await probe('sample');
  for (let n = 0; n < turns; n += 1) await turn(gateway, shortPrompt(text), sessionKey);
  const times = [...timeInPlugin(await probe('profile'))].sort(([, a], [, b]) => b - a);
  const ownMs = sum(times.map(([, ms]) => ms)) / turns;
  table(
    [`On the gateway's thread, ${sessionKey ? 'with a long history' : 'in a fresh session'}`, 'ms a turn'],
    times.slice(0, PROFILE_ROWS).map(([name, ms]) => [name, figure(ms / turns)]),
  );
  const mark = ownMs <= OWN_MS ? 'MET ' : 'MISS';
  console.log(`${mark} the plugin on the gateway's thread: ${figure(ownMs)} ms a turn (target: at most ${OWN_MS} ms)`);
}

/** One real gateway: what the plugin does on its thread, and how much faster a captured fork is than its turn. */
export const gateway: Row = async ({ dir, quick }) => {
  const text = new Text();
  const model = await startScriptedModel(benchScript(text));
  const probed = await createProbedGateway({ modelUrl: model.url, plugin: { from: pack(dir) } });
  const client = new DebugClient(probed.gateway);
  try {
    await probed.gateway.start();
    await client.ready();
    for (let n = 0; n < WARM_UP_TURNS; n += 1) await turn(probed.gateway, shortPrompt(text));
    await reportOwnTime(probed, text, quick ? 8 : 40);
    console.log(`The debugger process holds ${megabytes(await debuggerMemory(client))} MB.`);
    await reportOwnTime(probed, text, quick ? 4 : 20, await fillSession([probed.gateway], model, text));
    await compareFork(probed.gateway, client, quick ? 2 : 5);
  } finally {
    await Promise.all([probed.gateway.dispose(), model.close()]);
  }
};
