import { expect, test } from 'vitest';
import { StoredSnapshots } from '../../src/workspace/snapshots/reader.ts';
import { ImportedFiles } from '../../src/workspace/transfer/imported-files.ts';
import { startService } from '../support/service.ts';
import { git, shellWrites, startTurn, workspaceWith } from './support.ts';

const SECRET = `ghp_${'a1B2c3'.repeat(6)}`;

async function exported(query: string, { withRepository = false } = {}) {
  const service = await startService();
  const dir = workspaceWith({
    'src/a.js': 'first draft',
    'logo.png': Buffer.from([0, 255]),
    key: `token=${SECRET}`,
    'empty/': '',
  });
  if (withRepository) git(dir, 'init', '--initial-branch=private-branch');
  const turn = await startTurn(service, 'run', dir);
  await turn.batch(shellWrites(dir, { 'src/a.js': 'second draft' }));
  const checkpoints = await turn.end();
  const url = `${service.url}/runs/run/export?${query}`;
  return { checkpoints, url, text: await (await fetch(url, { headers: service.signed })).text() };
}

async function imported(text: string) {
  const { post, store } = await startService();
  const { body } = await post('/import', text);
  return { snapshots: new StoredSnapshots(store.files), checkpoints: await store.getCheckpoints(body.runIds[0]) };
}

const workspacesOf = ({ checkpoints }) => checkpoints.map(({ workspace }) => workspace);

test('an export has no files unless they are asked for, and that needs the token', async () => {
  const { text, url, checkpoints } = await exported('redact=false');
  for (const part of ['draft', 'logo.png', checkpoints[0].workspace.tree]) expect(text).not.toContain(part);
  expect(workspacesOf(await imported(text))).toEqual(checkpoints.map(() => undefined));
  expect((await fetch(`${url}&files=true`)).status).toBe(401);
});

test('files come through an export and an import unchanged, and each is written once', async () => {
  const source = await exported('files=true&redact=false');
  expect(workspacesOf(await imported(source.text))).toEqual(workspacesOf(source));
  expect(source.text.split('first draft')).toHaveLength(2);
});

test('a redacted export hides secrets in files, and leaves out repositories and what is not text', async () => {
  const { text } = await exported('files=true', { withRepository: true });
  for (const part of [SECRET, 'private-branch']) expect(text).not.toContain(part);
  const { snapshots, checkpoints } = await imported(text);
  const { tree, inexact } = checkpoints.at(-1).workspace;
  expect(inexact).toMatch('redacted');
  expect(String(await snapshots.read(await snapshots.entry(tree, 'src/a.js')))).toBe('second draft');
  for (const path of ['logo.png', '.git'])
    expect(await snapshots.entry(tree, path)).toMatchObject({ kind: 'left_out' });
});

const folder = (...entries) => ({ type: 'folder', entries });
const entry = (name, kind, id) => ({ name, kind, mode: 0o755, id });
const FILE = { type: 'file', text: 'x' };

async function store(rows) {
  const stored = [];
  const files = new ImportedFiles({ row: (id) => rows[id - 1], put: async (objects) => void stored.push(...objects) });
  return { snapshot: await files.snapshot({ folder: rows.length }), stored };
}

test.each([
  ['a name that leads out of its folder', [FILE, folder(entry('../a', 'file', 1))]],
  ['one name twice', [FILE, folder(entry('a', 'file', 1), entry('a', 'file', 1))]],
  ['a missing file', [folder(entry('a', 'file', 7))]],
  ['a folder within itself', [folder(entry('a', 'folder', 1))]],
  [
    'more names than any workspace',
    [
      folder(),
      ...Array.from({ length: 30 }, (_, n) => folder(entry('a', 'folder', n + 1), entry('b', 'folder', n + 1))),
    ],
  ],
])('an imported snapshot with %s is left out', async (_, rows) => {
  expect((await store(rows)).snapshot).toBeUndefined();
});

test.each(['.git', '.GIT', '.git.'])('an imported %s is not stored', async (name) => {
  const { stored } = await store([FILE, folder(entry('config', 'file', 1)), folder(entry(name, 'folder', 2))]);
  expect(stored.map(({ data }) => JSON.parse(data))).toEqual([[['x', name, 'git_data']]]);
});
