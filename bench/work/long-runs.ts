import assert from 'node:assert/strict';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import type { Plugin } from '../../plugin/create-plugin.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { indexed, recordRun, sendStep, startPlugin } from '../support/drive.ts';
import { type DiskUse, diskUse, type Timing, timed } from '../support/measure.ts';
import { median } from '../support/report.ts';
import { Text } from '../support/text.ts';

const SEARCHES = { 'with no hit': 'zqx-nowhere', 'for a rare word': 'notes/2.md', 'for a common word': 'gateway' };
const REPEATS = 25;
const EVENTS = `subscription ($runId: ID, $after: String) {
  checkpointAdded(runId: $runId, after: $after) { checkpoint { id toolCall { id name } } } }`;

/** Adds runs to a store, and gives what it then takes. */
export async function fill(dir: string, lengths: Record<string, number>): Promise<DiskUse> {
  const text = new Text();
  const plugin = await startPlugin(dir);
  for (const [runId, count] of Object.entries(lengths)) await recordRun(plugin, runId, text.steps(count));
  await indexed(plugin);
  await plugin.close();
  return diskUse(dir);
}

/** A captured fork at the run's last model call, from the POST until it has ended and is written. */
async function forkAtEnd({ _store: store, _server: server }: Plugin, sourceRunId: string): Promise<Timing> {
  const [headers = []] = await store.reader.headers([sourceRunId]);
  const body = JSON.stringify({
    sourceRunId,
    sourceCheckpointId: headers.findLast(({ boundary }) => boundary === 'before_model_call')?.checkpointId,
    modelOverride: { mode: 'captured' },
    toolPolicyMap: { '*': 'reuse_result' },
  });
  return timed(async () => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
    let fork = (await (await fetch(`${server.url}/fork`, request)).json()) as DebugRun | undefined;
    assert(fork?.runId, JSON.stringify(fork));
    while (fork?.status === 'running') {
      const changed = Promise.withResolvers<void>();
      const stop = store.changes.onChange(changed.resolve);
      [fork] = await store.reader.runs([fork.runId]);
      if (fork?.status === 'running') await changed.promise;
      stop();
    }
    assert.equal(fork?.totals?.checkpoints, headers.length);
  });
}

/** Adds forks of a run. The run `warm` is forked first, in a store of its own, so that the code is compiled. */
export async function forks(
  dir: string,
  runId: string,
  count: number,
  warmDir: string,
): Promise<DiskUse & { times: number[] }> {
  const warm = await startPlugin(warmDir);
  for (let n = 0; n < 3; n += 1) await forkAtEnd(warm, 'warm');
  await warm.close();
  const plugin = await startPlugin(dir);
  const times: number[] = [];
  for (let n = 0; n < count; n += 1) times.push((await forkAtEnd(plugin, runId)).ms);
  await indexed(plugin);
  await plugin.close();
  return { ...diskUse(dir), times };
}

/** The median of each search in each store. The stores take turns. */
export async function searches(dirs: string[]): Promise<Record<string, number[]>> {
  const plugins = await Promise.all(dirs.map(startPlugin));
  const medians: Record<string, number[]> = {};
  for (const [name, text] of Object.entries(SEARCHES)) {
    const times: number[][] = dirs.map(() => []);
    const hits = new Set<number>();
    for (let n = 0; n < REPEATS; n += 1) {
      for (const [at, { _store: store }] of plugins.entries()) {
        const search = async (): Promise<unknown> =>
          hits.add((await store.textSearch.search({ text, limit: 20 })).length);
        times[at]?.push((await timed(search)).ms);
      }
    }
    assert.equal(hits.size, 1);
    medians[name] = times.map(median);
  }
  for (const plugin of plugins) await plugin.close();
  return medians;
}

/** Subscribes, and resolves after this many events. */
async function receive(
  { _server: { url } }: Plugin,
  variables: { runId: string; after: string },
  count: number,
): Promise<void> {
  const client = createClient({ url: `${url?.replace('http', 'ws')}/graphql`, webSocketImpl: WebSocket });
  let received = 0;
  for await (const { errors } of client.iterate({ query: EVENTS, variables })) {
    assert.equal(errors, undefined);
    if (++received === count) break;
  }
  await client.dispose();
}

/** For each run, the times in which a subscriber gets its last events. */
export async function lastEvents(dir: string, runIds: string[], count: number, trials: number): Promise<number[][]> {
  const plugin = await startPlugin(dir);
  const times: number[][] = runIds.map(() => []);
  for (let trial = 0; trial <= trials; trial += 1) {
    for (const [at, runId] of runIds.entries()) {
      const [headers = []] = await plugin._store.reader.headers([runId]);
      const after = String(headers.at(-count - 1)?.seq);
      const { ms } = await timed(() => receive(plugin, { runId, after }, count));
      if (trial > 0) times[at]?.push(ms);
    }
  }
  await plugin.close();
  return times;
}

/** Two long runs go on, each with a subscriber, after other runs have begun and been read. Gives the time of their steps. */
export async function followOld(dir: string, length: number, newerRuns: number, steps: number): Promise<number> {
  const text = new Text();
  const plugin = await startPlugin(dir);
  const { hooks, _store: store } = plugin;
  const old = ['old-a', 'old-b'];
  const goOn = async (count: number, writtenEvery: number): Promise<void> => {
    const messages = text.steps(count, 100);
    for (const [n, message] of messages.entries()) {
      for (const runId of old) sendStep(hooks, runId, message, messages[n - 1]);
      if (n % writtenEvery === 0) await store.current();
    }
    await store.current();
  };
  const follow = async (): Promise<void> => {
    const after = String(await store.changes.latestSeq());
    await Promise.all([...old.map((runId) => receive(plugin, { runId, after }, 2 * steps)), goOn(steps, 1)]);
  };
  await goOn(length, 200);
  await follow();
  for (let n = 0; n < newerRuns; n += 1) {
    await recordRun(plugin, `newer-${n}`, text.steps(2, 100));
    await store.getCheckpoints(`newer-${n}`);
  }
  await indexed(plugin);
  const { ms } = await timed(follow);
  await plugin.close();
  return ms;
}
