import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileObject } from '../../src/workspace/snapshots/trees.ts';
import { openWorkspaces, workspaceWith, writeFiles } from '../workspace/support.ts';
import { noise } from './helpers.ts';

const filesDb = (storeDir) => join(storeDir, '.store', 'files.db');

/** Stores a run that keeps a snapshot of the folder. */
async function record({ store, workspaces }, runId, dir) {
  const workspace = await workspaces.scanToday(dir);
  await store.saveRun({ runId, mode: 'live', status: 'completed', startedAt: 1 });
  await store.appendCheckpoint({ runId, checkpointId: `ckp-${runId}`, boundary: 'agent_end', workspace });
  return workspace;
}

async function closedSize({ store, storeDir }) {
  await store.close();
  await store.init();
  return statSync(filesDb(storeDir)).size;
}

test('a database and a log that gain a row a turn cost about their change', async () => {
  const dir = workspaceWith({ 'agent.log': randomBytes(750_000).toString('hex') });
  const db = new DatabaseSync(join(dir, 'notes.db'));
  db.exec('PRAGMA synchronous = OFF; CREATE TABLE notes (body BLOB)');
  const addRow = () => db.prepare('INSERT INTO notes VALUES (?)').run(randomBytes(2000));
  for (let n = 0; n < 1000; n += 1) addRow();
  const opened = await openWorkspaces();
  await record(opened, 'first', dir);
  const first = await closedSize(opened);

  const turns = [];
  for (let turn = 0; turn < 8; turn += 1) {
    addRow();
    appendFileSync(join(dir, 'agent.log'), `turn ${turn}\n`);
    turns.push({ ...(await record(opened, `turn${turn}`, dir)), bytes: readFileSync(join(dir, 'notes.db')) });
  }
  db.close();

  expect((await closedSize(opened)) - first).toBeLessThan(first / 3);
  await opened.store.upkeep.deleteRun('first');
  for (const { tree, bytes } of turns) {
    expect(bytes.equals(await opened.workspaces.read(await opened.workspaces.entry(tree, 'notes.db')))).toBe(true);
  }
});

test('text put in at the start of a large file leaves the rest shared', async () => {
  const data = Buffer.from(noise(1, 2_000_000));
  const dir = workspaceWith({ big: data });
  const opened = await openWorkspaces();
  await record(opened, 'before', dir);
  const first = await closedSize(opened);
  writeFileSync(join(dir, 'big'), Buffer.concat([Buffer.from('A new first line.\n'), data]));
  await record(opened, 'after', dir);
  expect((await closedSize(opened)) - first).toBeLessThan(first / 10);
});

test('small files are compressed', async () => {
  const textOf = (n) => Array.from({ length: 100 }, (_, line) => `export const value${line} = ${n * line};\n`).join('');
  const files = Array.from({ length: 400 }, (_, n) => [`f${n}.js`, textOf(n)]);
  const opened = await openWorkspaces();
  await record(opened, 'run', workspaceWith(Object.fromEntries(files)));
  expect(await closedSize(opened)).toBeLessThan(files.reduce((sum, [, text]) => sum + text.length, 0) / 2);
});

test('files of any length come back whole, and take no room once they are freed', async () => {
  const { store, storeDir } = await openWorkspaces();
  const lease = store.files.lease();
  const length = fc.oneof(fc.nat(300), fc.nat(20_000), fc.nat(300_000), fc.constantFrom(16_384, 65_536, 65_537));
  const file = fc
    .tuple(length, fc.constantFrom(1, 7, 30_000, 300_000))
    .map(([bytes, period]) => Buffer.alloc(bytes, noise(bytes, period)));
  const property = fc.asyncProperty(fc.array(file, { maxLength: 6 }), async (files) => {
    const objects = files.map(fileObject);
    await lease.put(objects);
    const read = await store.files.read(objects.map(({ hash }) => hash));
    expect(read.map((data, at) => data.equals(files[at]))).not.toContain(false);
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
  lease.release();
  await store.saveRun({ runId: 'run', mode: 'live', status: 'completed', startedAt: 1 });
  await store.upkeep.deleteRun('run');
  expect(statSync(filesDb(storeDir)).size).toBeLessThan(200_000);
});

test("the files that a fork was the first to store count towards the forks' size", async () => {
  const dir = workspaceWith({ shared: randomBytes(500_000) });
  const opened = await openWorkspaces();
  const { store, workspaces } = opened;
  await record(opened, 'source', dir);
  const made = randomBytes(200_000);
  const workspace = await workspaces.scanToday(writeFiles(dir, { 'a/made': made, 'b/made again': made }));
  await store.saveRun({ runId: 'fork', mode: 'fork', status: 'running', startedAt: 2 });
  await store.appendCheckpoint({ runId: 'fork', checkpointId: 'ckp-fork', boundary: 'agent_end', workspace });
  await store.updateRun('fork', { status: 'completed' });

  expect((await store.upkeep.status()).forkBytes / 100_000).toBeCloseTo(2, 0);
  await store.upkeep.deleteRun('fork');
  expect((await store.upkeep.status()).forkBytes).toBe(0);
});

test('a file with a damaged piece counts as missing', async () => {
  const dir = workspaceWith({ big: noise(1, 300_000), small: 'words '.repeat(100) });
  const opened = await openWorkspaces();
  const { tree } = await record(opened, 'run', dir);
  await opened.store.close();
  const db = new DatabaseSync(filesDb(opened.storeDir));
  db.exec("UPDATE contents SET data = x'00' WHERE id = 2");
  db.close();
  await opened.store.init();
  const read = async (path) => opened.workspaces.read(await opened.workspaces.entry(tree, path));
  await expect(read('big')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(String(await read('small'))).toBe('words '.repeat(100));
});
