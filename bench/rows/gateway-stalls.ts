import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { setTimeout as sleep } from 'node:timers/promises';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { playScenarios, viaToolSearch } from '../../demo/harness/scenarios.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { sendByHttp } from '../../demo/harness/turns.ts';
import type { ForkConfig } from '../../src/model/fork-config.ts';
import { longestBusyStretch } from '../support/busy-stretch.ts';
import { timed } from '../support/measure.ts';
import {
  createProbedGateway,
  debuggerMemory,
  type ProbedGateway,
  pack,
  timeInPlugin,
} from '../support/probed-gateway.ts';
import { figure, megabytes, sum, table } from '../support/report.ts';

/** Lets the gateway finish what follows its start and its first turn. */
const SETTLING_MS = 10_000;
const IDLE_MS = 5000;
/** Keeps the work apart from the profiler's own start. */
const PROFILER_START_MS = 1000;
/** As long as the longest work, since the host has chores of its own now and then. */
const BASELINE_MS = 20_000;
const SLACK_MS = 10;
const HUGE_RESULT_MS = 60;

const HEAVY_QUERY = '{ runs(first: 100) { nodes { checkpoints(first: 100) { nodes { preview size } } } } }';

/** Says whose code holds the thread during some work: the plugin's, or the host's. */
async function profileOf(probe: ProbedGateway['probe'], work: () => Promise<void>): Promise<string[]> {
  await probe('sample');
  await sleep(PROFILER_START_MS);
  await work();
  const stretch = longestBusyStretch(await probe<Profiler.Profile>('profile'));
  return [sum(stretch.timeDeltas ?? []) / 1000, sum([...timeInPlugin(stretch).values()])].map(figure);
}

/** The longest that a real gateway's event loop is held while the debugger works. */
export async function gatewayStalls(dir: string, transcript: string): Promise<void> {
  const save = { calls: [viaToolSearch('save_report', { title: 'Q3', body: '' })] };
  const model = await startScriptedModel(playScenarios({ '#save': [save, { text: 'Saved.' }] }));
  const { gateway, probe } = await createProbedGateway({ modelUrl: model.url, plugin: { from: pack(dir) } });
  const client = new DebugClient(gateway);
  const rest = async (path: string, init: RequestInit = {}): Promise<void> => {
    const response = await fetch(client.url + path, { ...init, headers: { authorization: `Bearer ${client.token}` } });
    assert.ok(response.ok, `${path} answered ${response.status}`);
    await response.arrayBuffer();
  };
  try {
    await gateway.start();
    await client.ready();
    const { runId = '' } = await sendByHttp(gateway, '#save');
    await client.ended((run) => run.runId === runId);
    const [start] = await client.checkpoints(runId);
    const fork = (mode: 'captured' | 'live', policy: 'reuse_result' | 're_execute') => async (): Promise<void> => {
      const source = { sourceRunId: runId, sourceCheckpointId: start?.checkpointId };
      const config = { ...source, modelOverride: { mode }, toolPolicyMap: { '*': policy } } as ForkConfig;
      assert.equal((await client.fork(config)).status, 'completed');
    };
    // The first use of each port loads parts of OpenClaw, as a gateway's first turn does.
    await fork('live', 're_execute')();
    await sleep(SETTLING_MS);

    const works: Record<string, () => Promise<unknown>> = {
      Nothing: () => sleep(BASELINE_MS),
      'An import': () => rest('/import', { method: 'POST', body: createReadStream(transcript), duplex: 'half' }),
      'A query of 10,000 checkpoints': () => client.graphql(HEAVY_QUERY),
      'A search': () => client.graphql('{ search(text: "the session the gateway the") { nodes { snippet } } }'),
      'An export': async () => {
        const imported = (await client.runs()).find(({ mode }) => mode === 'import');
        await rest(`/runs/${encodeURIComponent(imported?.runId ?? '')}/export`);
      },
      'A captured fork': fork('captured', 'reuse_result'),
      'A fork that has the gateway call the model': fork('live', 'reuse_result'),
      'A fork that has the gateway run a tool': fork('captured', 're_execute'),
      'A turn of the user, for comparison': () => sendByHttp(gateway, '#save'),
    };
    const measure = async (name: string, work: () => Promise<unknown>) => {
      await probe('watch');
      const { ms } = await timed(work);
      return { name, ms, stallMs: await probe<number>('longestStall'), bytes: await debuggerMemory(client) };
    };
    const results = [];
    for (const [name, work] of Object.entries(works)) results.push(await measure(name, work));
    const profiles = [];
    for (const trial of ['1', '2', '3']) {
      profiles.push([trial, ...(await profileOf(probe, fork('captured', 're_execute')))]);
    }
    await sleep(IDLE_MS);
    await probe('hugeResult');
    const huge = await measure('Recording a result of 20 MB', () => sleep(IDLE_MS));

    table(
      ['During', "The gateway's longest stall, ms", 'Took, ms', "The debugger process's memory afterwards, MB"],
      [...results, huge].map(({ name, stallMs, ms, bytes }) => [name, figure(stallMs), figure(ms), megabytes(bytes)]),
    );
    table(['A fork that runs a tool, profiled', 'Longest time without idling, ms', 'In the plugin, ms'], profiles);
    const judge = ({ name, stallMs }: typeof huge, limitMs: number): void =>
      console.log(
        `${stallMs <= limitMs ? 'MET ' : 'MISS'} ${name}: ${figure(stallMs)} ms (at most ${figure(limitMs)})`,
      );
    for (const result of results.slice(1, -1)) judge(result, (results[0]?.stallMs ?? 0) + SLACK_MS);
    judge(huge, HUGE_RESULT_MS);
  } finally {
    await Promise.all([gateway.dispose(), model.close()]);
  }
}
