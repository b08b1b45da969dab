import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { fixture, importer } from './files.ts';

/** The first release imported these into `released-store`. Never make that folder again. */
const FILES = [
  'in-a-row.jsonl',
  'codex-refused.trajectory.jsonl',
  'lost-results.trajectory.jsonl',
  'gemini-cached.jsonl',
];

async function upgraded() {
  const storeDir = scratchDir();
  cpSync(new URL('fixtures/released-store', import.meta.url), storeDir, { recursive: true });
  return importer({ storeDir });
}

const idsIn = async (store) => (await store.listRuns()).map(({ runId }) => runId).sort();
const namedIn = (warnings) => warnings.flatMap(({ message }) => message.match(/import-\w+/g));

test('files that the first release imported add no run, and change no stored step', async () => {
  const { load, store, everything } = await upgraded();
  const [before, ids] = [await everything(), await idsIn(store)];
  const found = [];
  for (const name of [...FILES, ...FILES]) found.push(...(await load(fixture(name))).runIds);
  expect(ids).toHaveLength(12);
  expect([await idsIn(store), [...new Set(found)].sort()]).toEqual([ids, ids]);
  const after = await everything();
  expect(after.map(({ steps }, n) => steps.slice(0, before[n].steps.length))).toEqual(before.map(({ steps }) => steps));
  const unfinished = (runs) => runs.filter(({ run }) => run.status === 'interrupted').length;
  expect([unfinished(before), unfinished(after)]).toEqual([2, 0]);
});

test('the runs that are read differently now are named, and are read anew once they are deleted', async () => {
  const [{ load, store }, fresh] = [await upgraded(), await importer()];
  const file = fixture('in-a-row.jsonl');
  const outdated = namedIn((await load(file)).warnings);
  expect(outdated).toHaveLength(3 + 1 + 1);
  await store.upkeep.deleteRuns(outdated);
  expect(await load(file)).toEqual({ ...(await fresh.load(file)), imported: 3 });
});

test('a turn that was stored as three runs is not added while its last is there', async () => {
  const { load, store } = await upgraded();
  const [first] = namedIn((await load(fixture('in-a-row.jsonl'))).warnings);
  await store.upkeep.deleteRun(first);
  expect(await load(fixture('in-a-row.jsonl'))).toMatchObject({ imported: 0 });
});
