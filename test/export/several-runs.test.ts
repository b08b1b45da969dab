import { expect, test } from 'vitest';
import { exportRuns } from '../../src/export/export-runs.ts';
import { importer } from '../import/files.ts';
import { recordTurn } from '../support/turns.ts';
import { addFork, exported } from './runs.ts';

const runIdsIn = (rows) => rows.filter(({ type }) => type === 'run').map(({ runId }) => runId);

test.each(['child', 'root'])('a tree keeps every fork after "%s" was deleted', async (deleted) => {
  const { store, hooks, loadRuns } = await importer();
  recordTurn(hooks, { runId: 'root' });
  recordTurn(hooks, { runId: 'unrelated' });
  await addFork(store, 'child', 'root');
  await addFork(store, 'sibling', 'root');
  await addFork(store, 'grandchild', 'child');
  await store.upkeep.deleteRun(deleted);
  const left = ['child', 'grandchild', 'root', 'sibling'].filter((runId) => runId !== deleted);
  for (const member of left) expect(runIdsIn(await exported(store, member, { tree: true })).sort()).toEqual(left);
  expect(await loadRuns(await exported(store, 'sibling', { tree: true }))).toHaveLength(3);
});

test('several runs make one file, with each once and a source ahead of its fork', async () => {
  const { store, hooks } = await importer();
  for (const runId of ['root', 'other']) recordTurn(hooks, { runId });
  await addFork(store, 'child', 'root');
  expect(runIdsIn(await exported(store, ['other', 'child', 'root', 'other']))).toEqual(['other', 'root', 'child']);
  await expect(exported(store, ['root', 'nope'])).rejects.toThrow(/"nope"/);
});

test('a secret that one run gives away is hidden in the others', async () => {
  const { store, hooks } = await importer();
  recordTurn(hooks, { runId: 'a', prompt: 'try tr0ub4dor-3' });
  recordTurn(hooks, { runId: 'b', prompt: 'DB_PASSWORD=tr0ub4dor-3' });
  expect(JSON.stringify(await exported(store, ['a', 'b']))).not.toContain('tr0ub4dor');
});

test('a paused export keeps only the runs that it has yet to write', async () => {
  const { store, hooks } = await importer();
  for (const runId of ['written', 'next', 'unrelated']) recordTurn(hooks, { runId, prompt: `only in ${runId}` });
  const { prompt } = await store.getRun('unrelated');
  const lines = (await exportRuns(store, { runId: ['written', 'next'], tree: false, redact: true }))[
    Symbol.asyncIterator
  ]();
  while (!(await lines.next()).value.includes('"type":"run","runId":"next"'));

  expect(await store.upkeep.deleteRuns(['written', 'next', 'unrelated'])).toEqual(['written', 'unrelated']);
  expect(await store.reader.contents([prompt.ref])).toEqual([undefined]);
  await lines.return();
  expect(await store.upkeep.deleteRuns(['next'])).toEqual(['next']);
});
