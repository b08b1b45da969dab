import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { playScenarios, viaToolSearch } from '../../demo/harness/scenarios.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey, sendByHttp } from '../../demo/harness/turns.ts';
import { timed } from '../support/measure.ts';
import { createProbedGateway, pack } from '../support/probed-gateway.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';

const MS_PER_TICK = 10;
const POLL_MS = 250;
const TOOL_CALLS = 3;

const START = `mutation($checkpointId: ID!, $repeat: Int!) {
  startExperiment(input: {
    checkpointId: $checkpointId, repeat: $repeat, expect: [{ replyContains: "Saved" }], budget: { maxTokens: 1000000000 }
  }) { experiment { id } }
}`;
const READ = 'query($id: ID!) { experiment(id: $id) { status elapsedMs variants { passed } } }';

interface Outcome {
  experiment: { status: string; elapsedMs: number; variants: { passed: number }[] };
}

/** Of all the threads of a process. It needs Linux. */
function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

async function runExperiment(client: DebugClient, checkpointId: string | undefined, repeat: number): Promise<number> {
  const started = await client.graphql<{ startExperiment: { experiment: { id: string } } }>(START, {
    checkpointId,
    repeat,
  });
  for (;;) {
    await sleep(POLL_MS);
    const { experiment } = await client.graphql<Outcome>(READ, started.startExperiment.experiment);
    if (experiment.status === 'RUNNING') continue;
    assert.deepEqual([experiment.status, experiment.variants[0]?.passed], ['COMPLETED', repeat]);
    return experiment.elapsedMs;
  }
}

/** A turn in a real gateway beside its trials, with a scripted model that answers at once, and every result reused. */
export const trials: Row = async ({ dir, quick }) => {
  const [turnCount, repeat] = quick ? [4, 20] : [20, 200];
  const saves = Array.from({ length: TOOL_CALLS }, (_, n) => ({
    calls: [viaToolSearch('save_report', { title: `Part ${n}`, body: '' })],
  }));
  const model = await startScriptedModel(playScenarios({ '#save': [...saves, { text: 'Saved.' }] }));
  const { gateway } = await createProbedGateway({ modelUrl: model.url, plugin: { from: pack(dir) } });
  const client = new DebugClient(gateway);
  try {
    await gateway.start();
    await client.ready();
    const turns: number[] = [];
    let sessionKey = '';
    for (let n = 0; n < 2 * turnCount; n += 1) {
      sessionKey = newSessionKey();
      turns.push((await timed(() => sendByHttp(gateway, '#save', { sessionKey }))).ms);
    }
    const warmTurns = turns.slice(turnCount);
    const source = await client.ended((run) => run.sessionKey === sessionKey);
    const cut = (await client.checkpoints(source.runId)).find(({ boundary }) => boundary === 'before_model_call');
    await runExperiment(client, cut?.checkpointId, repeat / 2);
    const pid = await gateway.debuggerPid();
    const cpuBefore = cpuMsOf(pid);
    const elapsedMs = await runExperiment(client, cut?.checkpointId, repeat);
    const ownMs = (cpuMsOf(pid) - cpuBefore) / repeat;
    table(
      [`${TOOL_CALLS + 1} model calls and ${TOOL_CALLS} tool calls`, 'ms'],
      [
        ['The turn in the gateway', spread(warmTurns)],
        [`A trial, of ${repeat}: the CPU time of the debugger's process`, figure(ownMs)],
        ["The experiment's time for each trial, with the host's model calls, four at once", figure(elapsedMs / repeat)],
      ],
    );
    verdict('our own work for a trial, beside its turn', ownMs / median(warmTurns), 'at most', 0.1);
  } finally {
    await Promise.all([gateway.dispose(), model.close()]);
  }
};
