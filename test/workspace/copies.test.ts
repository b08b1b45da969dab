import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileObject, treeObject } from '../../src/workspace/snapshots/trees.ts';
import { commitAll, contentsOf, git, openWorkspaces, workspaceWith, writeFiles } from './support.ts';

async function copyOf(files, options = {}) {
  const dir = workspaceWith(files);
  const opened = await openWorkspaces(options);
  const snapshot = await opened.scan(dir);
  const checkOut = (which = snapshot) => opened.workspaces.checkOut(which, { workspaceDir: dir });
  return { ...opened, dir, snapshot, checkOut, copy: await checkOut() };
}

test('copies made at once share no file with each other or with the workspace', async () => {
  const { dir, copy, checkOut, snapshot } = await copyOf({ 'src/a.js': 'old', '.gitignore': '.env', '.env': 'A=1' });
  const before = contentsOf(dir);
  const others = await Promise.all([checkOut(), checkOut()]);
  writeFiles(copy.dir, { 'src/a.js': 'new', '.env': 'A=2' });

  expect(await copy.scan()).not.toEqual(snapshot);
  for (const other of [dir, ...others.map((each) => each.dir)]) expect(contentsOf(other)).toEqual(before);
  expect(statSync(join(copy.dir, 'src/a.js')).nlink).toBe(1);
});

test("what was left out comes from today's workspace, and never changes the copy's tree", async () => {
  const dir = workspaceWith({
    '.gitignore': '.env\ndist\nholder\n',
    '.env': 'then',
    'dist/a': '',
    'node_modules/x/index.js': '',
    'big.bin': Buffer.alloc(2 * 1024 * 1024),
    'holder/state/key': 'private',
  });
  const { workspaces, scan } = await openWorkspaces({ maxFileSizeMb: 1, stateDir: join(dir, 'holder/state') });
  const snapshot = await scan(dir);
  writeFiles(dir, { '.env': 'today' });
  rmSync(join(dir, 'dist'), { recursive: true });

  const copy = await workspaces.checkOut(snapshot, { workspaceDir: dir });
  expect(await workspaces.takenFromToday(snapshot, dir)).toEqual(['.env', 'big.bin', 'node_modules']);
  expect(copy.mountPoints).toEqual(['big.bin', 'node_modules']);
  expect(readFileSync(join(copy.dir, '.env'), 'utf8')).toBe('today');
  expect(readdirSync(copy.dir).sort()).toEqual(['.env', '.gitignore', 'big.bin', 'node_modules']);
  writeFiles(copy.dir, { 'node_modules/filled': 'x', 'dist/built': 'x' });
  expect(await copy.scan()).toEqual(snapshot);
});

test('a move rewrites only what differs, and keeps what is mounted as it is', async () => {
  const { dir, copy, scan, snapshot } = await copyOf({ same: '1', 'src/a': '2', 'node_modules/x': '' });
  writeFiles(copy.dir, { 'node_modules/filled': 'x', stray: 'x' });
  const { ino, ctimeMs } = statSync(join(copy.dir, 'same'));
  writeFiles(dir, { 'src/a': '3', 'src/node_modules/y': '' });
  const later = await scan(dir);

  await copy.moveTo(later);
  expect(await copy.scan()).toEqual(later);
  expect(statSync(join(copy.dir, 'same'))).toMatchObject({ ino, ctimeMs });
  expect(readdirSync(join(copy.dir, 'node_modules'))).toEqual(['filled']);
  expect(copy.mountPoints).toEqual(['node_modules', 'src/node_modules']);
  await copy.moveTo(snapshot);
  expect(await copy.scan()).toEqual(snapshot);
  expect(copy.mountPoints).toEqual(['node_modules']);
});

test('symlinks that a fork put in place of its files are replaced, and nothing is written through them', async () => {
  const outside = workspaceWith({ a: 'outside', 'node_modules/': '' });
  const before = contentsOf(outside);
  const { dir, copy, snapshot } = await copyOf({ 'src/a': '1', 'src/node_modules/x': '', b: '2' });
  for (const [name, target] of Object.entries({ src: outside, b: join(outside, 'a') })) {
    rmSync(join(copy.dir, name), { recursive: true });
    symlinkSync(target, join(copy.dir, name));
  }
  await copy.scan();
  expect(copy.mountPoints).toEqual([]);

  await copy.moveTo(snapshot);
  expect(contentsOf(outside)).toEqual(before);
  expect(contentsOf(copy.dir)['src/a']).toBe(contentsOf(dir)['src/a']);
  expect(await copy.scan()).toEqual(snapshot);
});

test('a damaged tree, whose names would lead out of the copy, is refused and leaves nothing behind', async () => {
  const { store, storeDir, checkOut, copy } = await copyOf({});
  await copy.remove();
  const outside = workspaceWith();
  const data = fileObject(Buffer.from('x'));
  const file = (name) => ({ name, kind: 'file', mode: 0o644, size: 1, hash: data.hash });
  const inner = treeObject({ entries: [file('a')] });
  const link = { name: 'out', kind: 'symlink', target: outside };
  const folder = (name) => ({ name, kind: 'folder', mode: 0o755, hash: inner.hash });
  for (const entries of [[file('../a')], [folder('..')], [link, file('out/a')], [link, folder('out')], [file('')]]) {
    const tree = treeObject({ entries });
    await store.files.lease().put([data, inner, tree]);
    await expect(checkOut({ tree: tree.hash })).rejects.toThrow(/a name that is no file's|EEXIST/);
  }
  await expect(checkOut({ tree: `t${'x'.repeat(22)}` })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(readdirSync(outside)).toEqual([]);
  expect(readdirSync(join(storeDir, '.store/copies'))).toEqual([]);
});

test("a copy's repository is as it was at the snapshot, and a copy of the copy has its commits", async () => {
  const dir = workspaceWith({ a: '1' });
  git(dir, 'init');
  commitAll(dir, 'First');
  const { workspaces, scan } = await openWorkspaces();
  const snapshot = await scan(dir);
  commitAll(writeFiles(dir, { a: '2' }), 'After the cut');
  const before = contentsOf(dir);
  const checkOut = async (which) => {
    const copy = await workspaces.checkOut(which, { workspaceDir: dir });
    expect(copy.gitObjects).toEqual([{ source: join(dir, '.git/objects'), target: '.git/objects/info/today' }]);
    // This stands in for the shell's mount.
    cpSync(copy.gitObjects[0].source, join(copy.dir, copy.gitObjects[0].target), { recursive: true });
    return copy;
  };

  const copy = await checkOut(snapshot);
  expect(await copy.scan()).toEqual(snapshot);
  expect(git(copy.dir, 'status', '--short')).toBe('');
  commitAll(writeFiles(copy.dir, { a: '3' }), 'In the fork');
  const second = await checkOut(await copy.scan());
  await copy.remove();

  expect(git(second.dir, 'log', '--format=%s')).toBe('In the fork\nFirst');
  expect(git(second.dir, 'show', 'HEAD:a')).toBe('3');
  expect(contentsOf(dir)).toEqual(before);
  await second.moveTo(snapshot);
  expect(await second.scan()).toEqual(snapshot);
});

test('copies go when they are removed, when the service stops, and after a crash', async () => {
  const { copy, checkOut, close, storeDir } = await copyOf({ 'locked/a': '1' });
  const unremoved = await checkOut();
  writeFiles(copy.scratchDir, { 'work/work/': '' });
  chmodSync(join(copy.scratchDir, 'work/work'), 0);
  chmodSync(join(copy.dir, 'locked'), 0o500);
  await copy.remove();
  await copy.remove();
  expect([copy.dir, copy.scratchDir].filter(existsSync)).toEqual([]);
  await expect(copy.scan()).rejects.toThrow('was removed');
  await close();
  expect(existsSync(unremoved.dir)).toBe(false);

  writeFiles(unremoved.dir, { 'left/by/a/crash': 'x' });
  await (await openWorkspaces({ storeDir })).workspaces.start();
  expect(readdirSync(join(storeDir, '.store/copies'))).toEqual([]);
});
