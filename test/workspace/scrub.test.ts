import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeFolder, fileObject } from '../../src/workspace/snapshots/trees.ts';
import { setUp } from '../cli/support.ts';
import { noise, readWhole } from '../store/helpers.ts';
import { scratchDir } from '../support/scratch.ts';
import { git, startTurn, workspaceWith, writeFiles } from './support.ts';

/** The files of the store whose bytes hold the text. */
const holding = (storeDir: string, text: string) =>
  readdirSync(storeDir, { recursive: true }).filter((name) => {
    const path = join(storeDir, name);
    return statSync(path).isFile() && readFileSync(path).includes(text);
  });

test('the .env that 0.2.0 stored is wiped from the disk, and all else stays', async () => {
  const storeDir = scratchDir();
  cpSync(join(import.meta.dirname, '../fixtures/release-0.2.0/store'), storeDir, { recursive: true });
  const { ocdt, store, plugin } = await setUp({ storeDir, empty: true });
  const before = await readWhole(store, 'job');

  expect((await ocdt('scrub', '--dry-run')).stdout).toMatch(/^\.env +credentials\nWould wipe .* 1 path/);
  expect((await ocdt('files', 'job', '.env')).stdout).toBe('API_KEY=made-up-key\n');
  expect((await ocdt('scrub', '--json')).json().files).toEqual([{ path: '.env', reason: 'CREDENTIALS' }]);

  expect((await ocdt('files', 'job', '.env')).stderr).toContain('was not recorded: credentials');
  expect((await ocdt('files', 'job', 'stock.txt', '--at', '0')).stdout).toBe('12 crates\n');
  expect((await ocdt('files', 'job', 'ledger.log')).stdout).toHaveLength(108_264);
  expect(await readWhole(store, 'job')).toEqual(before);
  expect((await ocdt('scrub')).stdout).toContain('No snapshot holds');
  expect(holding(join(storeDir, '.store'), 'made-up-key').filter((name) => name.startsWith('files'))).toEqual([]);
  expect(holding(storeDir, '12 crates')).toContain('.store/files.db');

  // The agent read the file, so the runs that show it have to go as well.
  const showing = async () =>
    (await ocdt('search', 'API_KEY=', '--with-trials', '--heartbeats', '--json')).json().map(({ run }) => run.id);
  for (let runIds = await showing(); runIds.length > 0; runIds = await showing()) {
    expect((await ocdt('delete', ...new Set(runIds))).code).toBe(0);
  }
  expect(await store.getRun('report')).toBeDefined();
  await plugin.close();
  expect(holding(storeDir, 'made-up-key')).toEqual([]);
});

test('what git ignores today goes too, from long listings and with all its pieces, and recording goes on', async () => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`many/f${n}`, '']));
  const dir = workspaceWith({ ...many, 'many/x.priv': 'hunter2', 'vault/big': noise(1, 1_000_000) });
  git(dir, 'init');
  const service = await setUp({ empty: true });
  const { ocdt, storeDir } = service;
  await (await startTurn(service, 'old', dir)).end();
  expect(holding(storeDir, 'hunter2')).not.toEqual([]);
  writeFiles(dir, { '.git/info/exclude': '*.priv\nvault/' });

  expect((await ocdt('scrub', '--json')).json().files.map(({ path }) => path)).toEqual(['many/x.priv', 'vault']);

  expect(holding(storeDir, 'hunter2')).toEqual([]);
  expect(statSync(join(storeDir, '.store/files.db')).size).toBeLessThan(300_000);
  expect((await ocdt('files', 'old', 'many', '--json')).json().files).toHaveLength(401);
  await (await startTurn(service, 'new', writeFiles(dir, { 'many/f1': 'changed' }))).end();
  expect((await ocdt('files', 'new', 'many/f1')).stdout).toBe('changed');
});

test('a git config with a token and what is excluded go, though the workspace is gone', async () => {
  const { ocdt, store } = await setUp({ empty: true, workspace: { exclude: ['diary.md'] } });
  const lease = store.files.lease();
  const stored = async (contents) => {
    const entries = [];
    for (const [name, value] of Object.entries(contents)) {
      const file = typeof value === 'string' && fileObject(Buffer.from(value));
      if (file) await lease.put([file]);
      const rest = file
        ? { kind: 'file', size: value.length, hash: file.hash }
        : { kind: 'folder', hash: await stored(value) };
      entries.push({ name, mode: 0o700, ...rest });
    }
    const { tree } = encodeFolder(entries);
    await lease.put([tree]);
    return tree.hash;
  };
  const tree = await stored({
    '.git': { HEAD: 'a', config: 'url = https://hunter2@example.invalid' },
    'diary.md': 'b',
  });
  await store.saveRun({
    runId: 'old',
    mode: 'live',
    status: 'completed',
    startedAt: 1,
    workspaceDir: '/no/such/folder',
  });
  await store.appendCheckpoint({ runId: 'old', checkpointId: 'ckp-1', boundary: 'agent_end', workspace: { tree } });
  lease.release();

  expect((await ocdt('scrub', '--json')).json().files).toEqual([
    { path: '.git/config', reason: 'CREDENTIALS' },
    { path: 'diary.md', reason: 'EXCLUDED' },
  ]);
  expect(holding(store.storeDir, 'hunter2')).toEqual([]);
});
