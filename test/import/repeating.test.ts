import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { recordTurn } from '../support/turns.ts';
import { answers, asks, call, importer, jsonl, says, TWO_TURNS, transcript, user } from './files.ts';

const ROWS = transcript(TWO_TURNS);
const longTurn = (steps: number) =>
  transcript([
    user('go'),
    ...Array.from({ length: steps }, (_, n) => [asks([call(`c${n}`, 'read')]), answers(`c${n}`, `page ${n}`)]).flat(),
    says('done'),
  ]);

test('importing a file again, or an older copy of it, changes nothing', async () => {
  const { load, store } = await importer();
  const { runIds } = await load(ROWS);
  const latestSeq = await store.changes.latestSeq();
  expect(await load(ROWS)).toEqual({ imported: 0, runIds, warnings: [] });
  expect(await load(ROWS.slice(0, 8))).toEqual({ imported: 0, runIds, warnings: [] });
  await store.writer.settled();
  expect(await store.changes.latestSeq()).toBe(latestSeq);
});

test('a file that is imported each time it grows ends up as if it were imported once', async () => {
  const [once, often] = [await importer(), await importer()];
  await once.load(ROWS);
  const counts = [];
  for (let length = 1; length <= ROWS.length; length += 1)
    counts.push((await often.load(ROWS.slice(0, length))).imported);
  expect(counts).toEqual([0, 1, 1, 1, 1, 1, 1, 1, 1, 1]);
  expect(await often.everything()).toEqual(await once.everything());
});

test('a run that grows stays pinned', async () => {
  const { load, store } = await importer();
  const [runId] = (await load(ROWS.slice(0, 3))).runIds;
  await store.updateRun(runId, { pinned: true });
  await load(ROWS);
  expect(await store.getRun(runId)).toMatchObject({ pinned: true, status: 'completed' });
});

test('files that share a session id, or even a prompt, do not overwrite each other', async () => {
  const { load, store } = await importer();
  const files = [
    [user('q'), says('yes')],
    [user('other'), says('yes')],
    [user('q'), says('no')],
  ].map((items) => transcript(items));
  const results = [];
  for (const file of files) results.push(await load(file));
  const runs = await Promise.all(results.map(({ runIds }) => store.getRun(runIds[0])));
  expect(runs.map((run) => `${run.prompt.preview} ${run.reply.preview}`)).toEqual(['q yes', 'other yes', 'q no']);
  expect(results[2].warnings).toEqual([{ message: expect.stringContaining(`another version of ${runs[0].runId}`) }]);
  expect(await load(files[2])).toEqual({ imported: 0, runIds: results[2].runIds, warnings: [] });
});

test('imports at the same time add each run once', async () => {
  const { load, store } = await importer();
  const results = await Promise.all([ROWS.slice(0, 4), ROWS, ROWS, ROWS.slice(0, 8)].map((rows) => load(rows)));
  expect(new Set(results.flatMap((result) => result.runIds)).size).toBe(2);
  expect((await store.listRuns()).map((run) => [run.status, run.totals.checkpoints])).toEqual([
    ['completed', 8],
    ['completed', 10],
  ]);
});

test('a file past the quota stores nothing, and one that adds nothing needs none', async () => {
  const { load, store } = await importer();
  await load(ROWS.slice(0, 6));
  const { importedBytes } = await store.upkeep.status();
  expect(importedBytes).toBeGreaterThan(jsonl(ROWS.slice(0, 6)).length);
  await expect(load(ROWS, { quotaBytes: importedBytes + 100 })).rejects.toMatchObject({
    code: 'QUOTA_EXCEEDED',
    message: expect.stringContaining('importQuotaMb'),
  });
  expect(await store.listRuns()).toHaveLength(1);
  expect(await load(ROWS.slice(0, 6), { quotaBytes: 1 })).toMatchObject({ imported: 0 });
});

test('the quota counts the whole blocks that tiny runs take on disk', async () => {
  const { load, store, storeDir, close } = await importer({ maxRuns: 1000 });
  await load(transcript(Array.from({ length: 200 }, (_, n) => [user(`q${n}`), says(`a${n}`)]).flat()));
  const { importedBytes } = await store.upkeep.status();
  await close();
  const sizes = readdirSync(storeDir, { recursive: true }).map((name) => statSync(join(storeDir, name)).size);
  const taken = sizes.reduce((sum, size) => sum + Math.ceil(size / 4096) * 4096, 0);
  expect(importedBytes / taken).toBeGreaterThan(0.85);
  expect(importedBytes / taken).toBeLessThan(1.6);
});

test('an import that the store cuts off says so, and importing again completes it', async () => {
  const [whole, first] = [await importer(), await importer()];
  const file = longTurn(200);
  await whole.load(file);
  const stop = first.store.changes.onChange(() => {
    stop();
    setImmediate(first.close);
  });
  await expect(first.load(file)).rejects.toMatchObject({
    code: 'UNAVAILABLE',
    message: expect.stringMatching(/again/),
  });
  await first.close();
  const second = await importer({ storeDir: first.storeDir });
  expect(await second.store.listRuns()).toMatchObject([{ status: 'interrupted' }]);
  expect(await second.load(file)).toMatchObject({ imported: 1, warnings: [] });
  expect(await second.everything()).toEqual(await whole.everything());
});

test('a failing disk stops the import with its error, and leaves no run open', async () => {
  const { load, store } = await importer();
  const status = await store.upkeep.status();
  vi.spyOn(store.upkeep, 'status').mockResolvedValue({ ...status, writeError: 'ENOSPC: no space left on device' });
  await expect(load(longTurn(200))).rejects.toThrow(/stopped part-way \(ENOSPC/);
  expect(await store.listRuns()).toMatchObject([{ status: 'interrupted' }]);
});

test('a file that names a local run does not touch it', async () => {
  const { load, read, hooks } = await importer();
  recordTurn(hooks, { runId: 'local' });
  const before = await read('local');
  const { runIds } = await load(
    transcript([user('q'), says('a', { __openclaw: { runId: 'local' } })], { id: 'local' }),
  );
  expect(runIds).toEqual([expect.stringMatching(/^import-[0-9a-f]{20}$/)]);
  expect(await read('local')).toEqual(before);
});
