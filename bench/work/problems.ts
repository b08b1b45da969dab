import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPlugin, type Plugin } from '../../plugin/create-plugin.ts';
import { startFindings } from '../../src/findings/marker.ts';
import type { CaptureHooks } from '../../src/recording/events.ts';
import { defaultLogger } from '../../src/util/logger.ts';
import { graphql, indexed, recordRun } from '../support/drive.ts';
import { timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

/** With `databaseUrl` it is a fleet's. */
export interface Place {
  storeDir: string;
  databaseUrl?: string;
}

const FIRST_PAGE =
  readFileSync(join(import.meta.dirname, '../../web/operations/problems.graphql'), 'utf8').split('\nmutation')[0] ?? '';
const SPAN_MS = 90 * 86_400_000;
const COMMON_ERRORS = 25;
const REPEATS = 31;

async function start({ storeDir, databaseUrl }: Place): Promise<Plugin> {
  const plugin = createPlugin({ port: 0, storeDir }, { databaseUrl });
  await plugin._ready;
  return plugin;
}

/** A word for each number, since digits would count as an id. */
const wordFor = (n: number): string => [...String(n)].map((digit) => 'abcdefghij'[Number(digit)]).join('');

function errorOf(n: number): string | undefined {
  if (n % 500 === 3) return `The rare ${wordFor(n)} went wrong.`;
  return n % 5 === 2 ? `The ${wordFor(Math.floor(n / 5) % COMMON_ERRORS)} service refused request ${n}.` : undefined;
}

const isHeartbeat = (n: number): boolean => n % 5 < 2;

function recordShortRun(hooks: CaptureHooks, n: number, at: number): void {
  const runId = `run-${n}`;
  const trigger = isHeartbeat(n) ? 'heartbeat' : 'user';
  hooks.beforeAgentRun({ runId, at, trigger, agentId: `agent-${n % 3}`, sessionKey: `session-${Math.floor(n / 20)}` });
  hooks.llmInput({ runId, provider: 'local', model: 'scripted', prompt: 'Look at the inbox.' });
  const usage = { input: 1000, output: 10, cost: 0.01 };
  hooks.llmOutput({
    runId,
    output: { role: 'assistant', content: isHeartbeat(n) ? 'HEARTBEAT_OK' : 'Nothing new.', usage },
  });
  hooks.agentEnd({ runId, error: errorOf(n) });
}

/** Gives the CPU time in which the runs got their findings, and the store its problems. */
async function markAll(plugin: Plugin): Promise<number> {
  const marker = startFindings(plugin._store, defaultLogger);
  const { cpuMs } = await timed(() => marker.caughtUp());
  // It has yet to read past its own writes.
  const rest = await timed(() => marker.caughtUp());
  await marker.close();
  return cpuMs + rest.cpuMs;
}

/** Over 90 days: two runs in five are idle heartbeats, one has one of 25 errors, and one in 500 an error of its own. */
export async function fill(place: Place, count: number): Promise<void> {
  const plugin = await start(place);
  await plugin._stopServing();
  const began = Date.now() - SPAN_MS;
  for (let n = 0; n < count; n += 1) {
    recordShortRun(plugin.hooks, n, began + Math.floor((n / count) * SPAN_MS));
    if (n % 200 === 0) await plugin._store.current();
  }
  await plugin._store.current();
  await markAll(plugin);
  await plugin._store.textSearch.search({ text: 'indexed by now', limit: 1 });
  if (!place.databaseUrl) await indexed(plugin);
  await plugin.close();
}

/** For each store, the times of the viewer's own query for its first page. The stores take turns. */
export async function firstPages(places: Place[]): Promise<number[][]> {
  const plugins = await Promise.all(places.map(start));
  const tokens = places.map(({ storeDir }) => readFileSync(join(storeDir, '.token'), 'utf8').trim());
  const times: number[][] = places.map(() => []);
  for (let n = -5; n < REPEATS; n += 1) {
    for (const [at, { _server: server }] of plugins.entries()) {
      type Answer = { problems: { nodes: unknown[] }; findingsPending: boolean };
      const { ms } = await timed(async () => {
        const { problems, findingsPending } = await graphql<Answer>(server.url, FIRST_PAGE, {}, tokens[at]);
        assert.deepEqual([problems.nodes.length, findingsPending], [20, false]);
      });
      if (n >= 0) times[at]?.push(ms);
    }
  }
  for (const plugin of plugins) await plugin.close();
  return times;
}

/** CPU times for the same mix of runs as in `fill`, in which those of users have ten steps. The first round warms up. */
export async function keepingCurrent(dir: string, count: number): Promise<{ recordingMs: number; markingMs: number }> {
  const text = new Text();
  const round = async (storeDir: string): Promise<{ recordingMs: number; markingMs: number }> => {
    const runs = Array.from({ length: count }, (_, n) => (isHeartbeat(n) || errorOf(n) ? undefined : text.steps(10)));
    const plugin = await start({ storeDir });
    await plugin._stopServing();
    const recording = await timed(async () => {
      for (const [n, steps] of runs.entries()) {
        if (steps) await recordRun(plugin, `run-${n}`, steps);
        else recordShortRun(plugin.hooks, n, Date.now());
        await plugin._store.current();
      }
      await indexed(plugin);
    });
    const markingMs = await markAll(plugin);
    assert((await plugin._store.problems.count({})) > COMMON_ERRORS);
    await plugin.close();
    return { recordingMs: recording.cpuMs, markingMs };
  };
  await round(join(dir, 'warm'));
  return round(join(dir, 'measured'));
}
