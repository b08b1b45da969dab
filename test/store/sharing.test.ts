import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, it, vi } from 'vitest';
import { RunFiles } from '../../src/store/disk/runs/run-files.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { finishedRun, inherit, noise } from './helpers.ts';

it("a fork's inherited text is not indexed again, and its lines are short", async () => {
  const { store, hooks, storeDir, close } = await scratchStore();
  recordTurn(hooks, { runId: 'source', steps: Array.from({ length: 96 }, (_, n) => ({ text: noise(n, 200) })) });
  for (const runId of ['f1', 'f2']) await inherit(store, 'source', runId, Infinity, 'its own');
  await store.textSearch.indexed();
  await close();

  const db = new DatabaseSync(join(storeDir, '.store', 'search.db'));
  // The replies, the prompt, the system prompt, and the forks' own reply.
  expect(db.prepare('SELECT count(*) AS n FROM pieces').get().n).toBe(96 + 3);
  db.close();
  const lengthOf = (runId) => readFileSync(join(storeDir, runId, 'checkpoints.jsonl')).length;
  expect(lengthOf('f1')).toBeLessThan(0.45 * lengthOf('source'));
});

it("freeing a run reads no other run's files", async () => {
  const { store, hooks } = await scratchStore();
  for (const runId of ['r1', 'r2', 'r3']) recordTurn(hooks, { runId, steps: [{ text: runId }] });
  await store.textSearch.indexed();
  const { reply } = await store.getRun('r2');
  const reads = ['hashesIn', 'readCheckpoints', 'folderNames'].map((name) => vi.spyOn(RunFiles.prototype, name));

  await store.upkeep.deleteRuns(['r2']);
  expect(await store.reader.contents([reply.ref])).toEqual([undefined]);
  expect(reads.flatMap((spy) => spy.mock.calls)).toEqual([]);
  vi.restoreAllMocks();
});

it('the checkpoints of old runs that are being followed stay in memory among newer runs', async () => {
  const { store, hooks } = await scratchStore({ maxRuns: 4 });
  const old = ['a', 'b'];
  for (const runId of old) recordTurn(hooks, { runId, at: 1 });
  await (await store.current()).headers(old);
  const read = vi.spyOn(RunFiles.prototype, 'readCheckpoints');

  for (let n = 0; n < 10; n += 1) {
    recordTurn(hooks, { runId: `new${n}` });
    await store.listRuns();
    await store.reader.headers([...old, `new${n}`]);
  }
  expect(read.mock.calls.filter(([runId]) => old.includes(runId))).toEqual([]);
  vi.restoreAllMocks();
});

it('a write does not wait for the many slow reads that came before it', async () => {
  const { store } = await scratchStore();
  let finished = 0;
  vi.spyOn(RunFiles.prototype, 'readRun').mockImplementation((runId) => {
    if (runId !== 'slow') return undefined;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6);
    finished += 1;
    return undefined;
  });
  const reads = Array.from({ length: 40 }, () => store.reader.runs(['slow']));
  await Promise.race(reads);
  await store.saveRun(finishedRun('r'));

  expect(finished).toBeLessThan(5);
  await Promise.all(reads);
  vi.restoreAllMocks();
});
