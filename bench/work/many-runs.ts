import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Plugin } from '../../plugin/create-plugin.ts';
import { startFindings } from '../../src/findings/marker.ts';
import { defaultLogger } from '../../src/util/logger.ts';
import { graphql, indexed, sendStep, startPlugin } from '../support/drive.ts';
import { timed } from '../support/measure.ts';
import { median } from '../support/report.ts';
import { Text } from '../support/text.ts';

const FIELDS = 'id mode status startedAt sessionKey model prompt reply checkpointCount usage { total } parent { id }';
const PAGE = `query ($filter: RunFilter) { runs(filter: $filter, first: 20) { totalCount nodes { ${FIELDS} } } }`;
const ONE = `query ($id: ID!) { run(id: $id) { ${FIELDS} checkpoints(first: 50) { nodes { id boundary } } } }`;
const REPEATS = 15;

/** Short runs: a prompt, a model call and a tool call. One in 25 fails, and a session has 20. */
export async function fill(dir: string, count: number): Promise<void> {
  const text = new Text();
  const plugin = await startPlugin(dir);
  const { hooks } = plugin;
  for (let n = 0; n < count; n += 1) {
    const runId = `run-${n}`;
    hooks.beforeAgentRun({
      runId,
      agentId: `agent-${n % 3}`,
      sessionKey: `session-${Math.floor(n / 20)}`,
      trigger: 'user',
    });
    hooks.llmInput({ runId, provider: 'local', model: 'scripted', prompt: text.user(60) });
    const steps = text.steps(2, 60);
    hooks.llmOutput({ runId, output: steps[0] ?? '' });
    if (steps[1]) sendStep(hooks, runId, steps[1], steps[0]);
    hooks.agentEnd({ runId, error: n % 25 === 0 ? 'The model failed.' : undefined });
    if (n % 200 === 0) await plugin._store.current();
  }
  await indexed(plugin);
  // Runs come faster here than they are looked through for findings, which would go on during the measurements.
  await plugin._stopServing();
  const findings = startFindings(plugin._store, defaultLogger);
  await findings.caughtUp();
  await findings.close();
  await plugin.close();
}

async function queries({ _server: { url } }: Plugin, count: number): Promise<Record<string, number>> {
  const page = async (filter?: object): Promise<void> => {
    const { runs } = await graphql<{ runs: { nodes: unknown[] } }>(url, PAGE, { filter });
    assert.equal(runs.nodes.length, 20);
  };
  const repeated = async (work: (n: number) => Promise<unknown>): Promise<number> => {
    const times: number[] = [];
    for (let n = 0; n < REPEATS; n += 1) times.push((await timed(() => work(n))).ms);
    return median(times);
  };
  const spreadOut = (n: number, of: number): number => Math.floor(((n + 0.5) / REPEATS) * of);
  return {
    'First page, ms': await repeated(() => page()),
    'Page of failed runs, ms': await repeated(() => page({ status: 'FAILED' })),
    'Page of one session, ms': await repeated((n) => page({ sessionKey: `session-${spreadOut(n, count / 20)}` })),
    'Page by a tool that all runs call, ms': await repeated(() => page({ tool: 'read' })),
    'One run, ms': await repeated(async (n) => {
      assert((await graphql<{ run: unknown }>(url, ONE, { id: `run-${spreadOut(n, count)}` })).run);
    }),
  };
}

/** `warmDir` is another store. Loading and compiling the code there keeps that cost out of the ratios. */
export async function probe(dir: string, count: number, warmDir: string): Promise<Record<string, number>> {
  const warm = await startPlugin(warmDir);
  await queries(warm, 500);
  await warm.close();
  const startUps: number[] = [];
  for (let n = 0; n < REPEATS; n += 1) {
    const start = performance.now();
    const started = await startPlugin(dir);
    startUps.push(performance.now() - start);
    await started.close();
  }
  const plugin = await startPlugin(dir);
  const cpu = process.cpuUsage();
  const times = await queries(plugin, count);
  const { user, system } = process.cpuUsage(cpu);
  // Long enough for the background work that follows a start.
  await sleep(2200);
  globalThis.gc?.();
  const { rss, heapUsed } = process.memoryUsage();
  await plugin.close();
  return {
    'Start-up, ms': median(startUps),
    ...times,
    'CPU of all those queries, ms': (user + system) / 1000,
    'Idle memory (resident), MB': rss / 1e6,
    'Idle memory (heap), MB': heapUsed / 1e6,
  };
}

/** The work that does grow with the store. */
export async function upkeep(dir: string): Promise<Record<string, number>> {
  const plugin = await startPlugin(dir);
  const store = plugin._store;
  const times = {
    'A search with no hit': (await timed(() => store.textSearch.search({ text: 'zqx-nowhere', limit: 20 }))).ms,
    'A search with a page of hits': (await timed(() => store.textSearch.search({ text: 'gateway', limit: 20 }))).ms,
    'Statistics over all runs': (await timed(() => store.reader.stats({}))).ms,
  };
  await plugin.close();
  return times;
}

/** For each store, the times from the deletion of one run until its space is free. The stores take turns. */
export async function freeing(stores: { storeDir: string; count: number }[]): Promise<number[][]> {
  const plugins = await Promise.all(stores.map(({ storeDir }) => startPlugin(storeDir)));
  const times: number[][] = stores.map(() => []);
  for (let n = 0; n < REPEATS; n += 1) {
    for (const [at, { _store: store }] of plugins.entries()) {
      const runId = `run-${Math.floor(((n + 0.5) / REPEATS) * (stores[at]?.count ?? 0))}`;
      times[at]?.push((await timed(async () => assert.deepEqual(await store.upkeep.deleteRuns([runId]), [runId]))).ms);
      assert.deepEqual(await store.upkeep.unfreed(), []);
      assert((await store.upkeep.status()).bytes.search > 0);
    }
  }
  for (const plugin of plugins) await plugin.close();
  return times;
}
