// Never write the fixture again: users have stores like it, and they must keep opening.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { StoredSnapshots } from '../../src/workspace/snapshots/reader.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { readWhole } from './helpers.ts';

const NOTES = Array.from({ length: 20 }, (_, n) => `note ${n}`);

describe.each([
  ['as it was left', []],
  ['without its indexes', ['index.db', 'search.db']],
])('a store of format version 2, %s,', (_, removed) => {
  async function openFixture() {
    const storeDir = scratchDir();
    cpSync(join(import.meta.dirname, '..', 'fixtures', 'store-v2'), storeDir, { recursive: true });
    for (const name of removed) rmSync(join(storeDir, '.store', name));
    return scratchStore({ storeDir });
  }

  it('gives a fork with packed lines whole, though its source was deleted', async () => {
    const { store, logger } = await openFixture();
    const [[{ runId }]] = await store.reader.query([{ filter: { parentRunId: 'long' } }]);
    await store.upkeep.deleteRuns(['files']);
    const { run, checkpoints, contexts } = await readWhole(store, runId);

    expect(checkpoints).toHaveLength(run.totals.checkpoints);
    expect(contexts.at(-1).messages.slice(-21).map(textOf)).toEqual([...NOTES, 'Read them all.']);
    expect((await store.getToolLedger(runId)).map(({ args }) => `note ${args.n}`)).toEqual(NOTES);
    expect(await store.textSearch.search({ text: 'note 19', limit: 5 })).toMatchObject([{ runId }]);
    expect((await store.changes.deletionsAfter(0, {}, 9)).items.map(({ item }) => item.runId)).toEqual([
      'long',
      'files',
    ]);
    expect(logger.lines).toEqual([]);
  });

  it('gives the files of a run at its start and at its end', async () => {
    const { store } = await openFixture();
    const snapshots = new StoredSnapshots(store.files);
    const checkpoints = await store.getCheckpoints('files');
    const textAt = async ({ workspace }) =>
      `${await snapshots.read(await snapshots.entry(workspace.tree, 'notes/a.md'))}`;

    expect([await textAt(checkpoints[0]), await textAt(checkpoints.at(-1))]).toEqual(['before', 'after']);
  });

  it('gives an experiment with its trials, which stay out of the list of runs', async () => {
    const { store } = await openFixture();
    const [{ experimentId, ...experiment }] = await store.experiments.list();

    expect(experiment).toMatchObject({ sourceRunIds: ['source'], status: 'completed', design: { repeat: 2 } });
    expect(await store.experiments.trials(experimentId)).toHaveLength(2);
    expect(await store.reader.count([{}, { experimentId }])).toEqual([3, 2]);
  });
});
