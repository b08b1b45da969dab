import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StoredSnapshots } from '../../src/workspace/snapshots/reader.ts';
import { importer } from '../import/files.ts';
import { recordTurn } from '../support/turns.ts';
import { addFork, exported } from './runs.ts';

/** A run with its files, and an isolated fork of it. Never write this file again. */
const VERSION_2 = readFileSync(new URL('fixtures/version-2.jsonl', import.meta.url), 'utf8');

test('an export has version 3 if an earlier release would lose some of it, and else 1', async () => {
  const { store, hooks } = await importer();
  recordTurn(hooks, { runId: 'root' });
  await addFork(store, 'reused', 'root');
  const files = [exported(store, 'root'), exported(store, 'reused'), exported(store, 'root', { files: true })];
  expect((await Promise.all(files)).map(([header]) => header.version)).toEqual([1, 3, 3]);
});

test('a file of version 2 opens whole', async () => {
  const { store, load, read } = await importer();
  const { runIds, warnings } = await load(VERSION_2);
  const [root, fork] = await Promise.all(runIds.map(read));
  expect([warnings, root.run.notices, root.run.workspaceDir]).toEqual([[], undefined, undefined]);
  expect(fork.run.fork.config).toMatchObject({
    sourceRunId: root.run.runId,
    toolPolicyMap: { '*': 'isolate' },
    rules: [{ tool: 'exec', args: { command: 'curl *' }, policy: 'reuse_result' }],
    laterTurns: 1,
  });
  const snapshots = new StoredSnapshots(store.files);
  const file = await snapshots.entry(fork.steps[0].workspace.tree, 'stock.txt');
  expect(String(await snapshots.read(file))).toBe('12 crates\n');
});

test('files count against the quota, even where they come with a run that is stored already', async () => {
  const { store, load } = await importer();
  const rows = VERSION_2.trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  await load(rows.filter(({ runId }) => runId !== 'isolated'));
  const quotaBytes = (await store.upkeep.status()).importedBytes + 100_000;
  const swollen = rows.map((row) => (row.type === 'file' ? { ...row, text: 'x'.repeat(200_000) } : row));
  await expect(load(swollen, { quotaBytes })).rejects.toMatchObject({ code: 'QUOTA_EXCEEDED' });
  expect(await load(rows, { quotaBytes })).toMatchObject({ imported: 1 });
});
