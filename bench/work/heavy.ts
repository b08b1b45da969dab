import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { compareRuns } from '../../src/diff/compare-runs.ts';
import { graphql, indexed, recordRun, sendStep, startPlugin } from '../support/drive.ts';
import { type Stall, watched } from '../support/measure.ts';
import { Text } from '../support/text.ts';
import { importFile } from './importing.ts';

function prepare(count: number) {
  const text = new Text();
  const steps = text.steps(count);
  const others = text.steps(count);
  // Every tenth tool result differs.
  const changed = steps.map((message, n) => (n % 20 === 1 ? (others[n] ?? message) : message));
  const huge = JSON.stringify([
    steps[0],
    { ...steps[1], content: [{ type: 'text', text: text.take(20_000 * count) }] },
  ]);
  return { steps, changed, backlog: text.steps(count), huge: JSON.parse(huge) };
}

export async function stalls(dir: string, transcript: string, count: number): Promise<Record<string, Stall>> {
  const { steps, changed, backlog, huge } = prepare(count);
  const plugin = await startPlugin(dir);
  const store = plugin._store;
  const search = (text: string, limit: number): Promise<Stall> =>
    watched(() => store.textSearch.search({ text, limit }));
  const idle = await watched(() => sleep(1000));
  const recording = await watched(() => recordRun(plugin, 'a', steps));
  await recordRun(plugin, 'b', changed);
  await indexed(plugin);
  const results = {
    Nothing: idle,
    [`Recording ${count} steps`]: recording,
    'The first GraphQL request': await watched(() => graphql(plugin._server.url, '{ latestCursor }')),
    'Comparing two such runs': await watched(() => compareRuns(store, 'a', 'b')),
    'The import': await watched(() => importFile(plugin, transcript)),
    'Indexing it for search': await watched(() => indexed(plugin)),
    'A search for a common word': await search('gateway', 100),
    'A search for two letters': await search('qu', 100),
    'A search for common words in an order that occurs nowhere': await search('the session the gateway the', 100),
    'Deleting a run': await watched(() => store.upkeep.deleteRuns(['b'])),
    [`Recording one result of ${count / 50} MB`]: await watched(() => recordRun(plugin, 'huge', huge)),
  };
  for (const [n, message] of backlog.entries()) sendStep(plugin.hooks, 'last', message, backlog[n - 1]);
  const stop = await watched(() => plugin.close());
  const reopened = await startPlugin(dir);
  assert.equal((await reopened._store.getRun('last'))?.totals?.checkpoints, 2 * count);
  await reopened.close();
  return { ...results, [`A clean stop with ${count} steps still to write`]: stop };
}
