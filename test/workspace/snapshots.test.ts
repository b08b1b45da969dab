import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll, contentsOf, git, openWorkspaces, workspaceWith, writeFiles } from './support.ts';

const numbered = (count, name, text = (n) => `file ${n}`) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), text(n)]));

test('modes, empty folders, symlinks, binary files and names in any script come back as they were', async () => {
  const outside = workspaceWith({ 'secret.txt': 'outside' });
  const dir = workspaceWith({
    'run.sh': '#!/bin/sh',
    'empty/': '',
    'empty.txt': '',
    'image.bin': randomBytes(70_000),
    'long.txt': 'words '.repeat(5000),
    '報告/отчёт 🙂.md': 'ü',
    'odd/new\nline': 'a',
    'odd/back\\slash': 'b',
    'odd/...': 'c',
    'odd/__proto__': 'd',
    'locked/file': 'e',
  });
  chmodSync(join(dir, 'run.sh'), 0o755);
  chmodSync(join(dir, 'locked/file'), 0o400);
  chmodSync(join(dir, 'empty'), 0o500);
  symlinkSync(outside, join(dir, 'out'));
  symlinkSync('nowhere', join(dir, 'broken'));
  symlinkSync('.', join(dir, 'loop'));
  const before = contentsOf(dir);
  const { workspaces, scan } = await openWorkspaces();

  const snapshot = await scan(dir);
  const copy = await workspaces.checkOut(snapshot, { workspaceDir: dir });

  expect(contentsOf(copy.dir)).toEqual(before);
  expect(contentsOf(dir)).toEqual(before);
  expect(await copy.scan()).toEqual(snapshot);
  expect(await workspaces.entry(snapshot.tree, 'out/secret.txt')).toBeUndefined();
  expect(await workspaces.entry(snapshot.tree, '../secret.txt')).toBeUndefined();
});

test('it leaves out what git ignores', async () => {
  const dir = workspaceWith({
    '.gitignore': '*.log\n!keep.log\n/dist\ncache/\n# a comment\ndocs/**/*.tmp\n\\#hash\nspace \n',
    'src/.gitignore': '!debug.log\n/local.js\n',
    'b[1]/.gitignore': '!cache/\n!node_modules\n',
    ...Object.fromEntries(
      ['a.log', 'A.LOG', 'keep.log', 'dist/x', 'src/dist/x', 'src/cache/x', 'cache', 'src/debug.log', 'src/b.log']
        .concat(['src/local.js', 'src/deep/local.js', 'docs/a/b/c.tmp', 'c.tmp', '#hash', 'space'])
        .concat(['b[1]/cache/deep/x', 'b[1]/cache/x.log', 'b[1]/node_modules/a/node_modules/x.js'])
        .map((path) => [path, 'x']),
    ),
  });
  git(dir, 'init');
  const { files } = await (await openWorkspaces()).listing(dir);
  const byGit = git(dir, 'ls-files', '--others', '--exclude-standard').split('\n');
  expect(files.filter((path) => !path.startsWith('.git/')).sort()).toEqual(byGit.sort());
});

test.each([
  ['a byte order mark', '\ufeff*.log\ndist/\n'],
  ['Windows line ends', '*.log\r\ndist/\r\n'],
  ['no last line end, and blank lines', '\n\n*.log  \n\ndist/'],
])('a .gitignore with %s means the same', async (_, text) => {
  const dir = workspaceWith({ '.gitignore': text, 'a.log': '', 'dist/x': '', 'a.js': '' });
  expect((await (await openWorkspaces()).listing(dir)).leftOut).toEqual({ 'a.log': 'ignored', dist: 'ignored' });
});

test('a changed .gitignore applies at the next scan, in the folders below it too', async () => {
  const dir = workspaceWith({ '.gitignore': '*.a\n', 'deep/x.a': '1', 'deep/x.b': '2' });
  const { listing } = await openWorkspaces();
  await sleep(50);
  expect((await listing(dir)).leftOut).toEqual({ 'deep/x.a': 'ignored' });
  writeFiles(dir, { '.gitignore': '*.b\n' });
  expect(await listing(dir)).toEqual({ files: ['.gitignore', 'deep/x.a'], leftOut: { 'deep/x.b': 'ignored' } });
});

test("the agent's instructions, memory and skills are kept though git ignores them, unless they are excluded", async () => {
  const own = ['AGENTS.md', 'MEMORY.md', 'memory/2026-01-01.md', 'skills/a/SKILL.md'];
  const others = { '.gitignore': '*\n', 'USER.md': '', 'notes.md': '', 'skills/a/node_modules/x': '' };
  const dir = workspaceWith({ ...Object.fromEntries(own.map((path) => [path, 'x'])), ...others });
  expect(await (await openWorkspaces({ exclude: ['USER.md'] })).listing(dir)).toEqual({
    files: own,
    leftOut: {
      '.gitignore': 'ignored',
      'USER.md': 'excluded',
      'notes.md': 'ignored',
      'skills/a/node_modules': 'ignored',
    },
  });
});

test.each(['*.md', 'skills/*\nmemory/*'])("the agent's skills and memory are kept in spite of %j", async (pattern) => {
  const own = { 'memory/a.md': '', 'skills/a/SKILL.md': '' };
  const { files } = await (await openWorkspaces()).listing(workspaceWith({ '.gitignore': pattern, ...own }));
  expect(files).toEqual(['.gitignore', ...Object.keys(own)]);
});

test('a nested repository has its own rules, and of each repository only the objects are left out', async () => {
  const dir = workspaceWith({
    '.gitignore': '*.log\n',
    'inner/.gitignore': '*.tmp\n',
    'inner/a.log': '',
    'inner/a.tmp': '',
  });
  git(join(dir, 'inner'), 'init');
  commitAll(join(dir, 'inner'), 'First');
  git(join(dir, 'inner'), 'branch', 'objects/x');
  git(dir, 'init');
  const { files, leftOut } = await (await openWorkspaces()).listing(dir);
  expect(files).toEqual(expect.arrayContaining(['inner/a.log', 'inner/.git/HEAD', 'inner/.git/refs/heads/objects/x']));
  expect(leftOut).toEqual({ '.git/objects': 'git_data', 'inner/.git/objects': 'git_data', 'inner/a.tmp': 'ignored' });
});

test('large files, pipes, dependencies, the store and the state folder are listed as left out', async () => {
  const dir = workspaceWith({ 'big.bin': Buffer.alloc(1024 * 1024 + 1), 'node_modules/x': '', 'state/key': '', a: '' });
  execFileSync('mkfifo', [join(dir, 'pipe')]);
  const options = { maxFileSizeMb: 1, storeDir: join(dir, 'runs'), stateDir: join(dir, 'state') };
  expect(await (await openWorkspaces(options)).listing(dir)).toEqual({
    files: ['a'],
    leftOut: { 'big.bin': 'too_large', node_modules: 'ignored', pipe: 'special', runs: 'private', state: 'private' },
  });
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is listed as left out', async () => {
  const dir = workspaceWith({ a: '' });
  writeFileSync(Buffer.concat([Buffer.from(`${dir}/caf`), Buffer.from([0xe9])]), 'x');
  expect(await (await openWorkspaces()).listing(dir)).toEqual({ files: ['a'], leftOut: { 'caf\ufffd': 'unreadable' } });
});

test('a change that keeps the size and the modification time is seen, however soon it comes', async () => {
  const dir = workspaceWith({ a: '00' });
  const { workspaces, scan } = await openWorkspaces();
  for (let n = 10; n < 40; n += 1) {
    writeFileSync(join(dir, 'a'), String(n));
    utimesSync(join(dir, 'a'), 1000, 1000);
    if (n % 10 === 0) await sleep(50);
    const file = await workspaces.entry((await scan(dir)).tree, 'a');
    expect(String(await workspaces.read(file))).toBe(String(n));
  }
});

test('files and folders that vanish during scans fail none of them', async () => {
  const files = numbered(1500, (n) => `d${n % 30}/f${n}`);
  const dir = workspaceWith(files);
  const { scan, listing } = await openWorkspaces();
  let isDone = false;
  const removing = (async () => {
    for (let n = 29; n > 0; n -= 1) {
      await setImmediate();
      rmSync(join(dir, `d${n}`), { recursive: true });
      if (n % 2) writeFileSync(join(dir, `d${n}`), 'now a file');
    }
    isDone = true;
  })();
  while (!isDone) {
    expect(await scan(dir)).toBeDefined();
    await setImmediate();
  }
  await removing;
  expect((await listing(dir)).files).toHaveLength(50 + 15);
});

test('after any changes, a scan that remembers gives what a first scan gives, and a copy can move there', async () => {
  const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const change = fc.tuple(fc.constantFrom('write', 'folder', 'link', 'remove', 'move', 'mode'), path, path);
  const apply = (dir, [kind, first, second]) => {
    const at = join(dir, first);
    try {
      if (kind === 'write') writeFiles(dir, { [first]: second });
      if (kind === 'folder') mkdirSync(at, { recursive: true });
      if (kind === 'link') symlinkSync(second, at);
      if (kind === 'remove') rmSync(at, { recursive: true });
      if (kind === 'move') renameSync(at, join(dir, second));
      if (kind === 'mode') chmodSync(at, statSync(at).mode ^ 0o011);
    } catch {
      // The path does not suit this change.
    }
  };
  const { workspaces, scan } = await openWorkspaces();
  const rounds = fc.array(fc.array(change, { minLength: 2, maxLength: 8 }), { minLength: 3, maxLength: 4 });
  const property = fc.asyncProperty(rounds, async (all) => {
    const dir = workspaceWith();
    const copy = await workspaces.checkOut(await scan(dir), { workspaceDir: dir });
    for (const changes of all) {
      for (const each of changes) apply(dir, each);
      await sleep(25);
      const snapshot = await scan(dir);
      await copy.moveTo(snapshot);
      expect(contentsOf(copy.dir)).toEqual(contentsOf(dir));
      expect(await copy.scan()).toEqual(snapshot);
    }
    await copy.remove();
  });
  await fc.assert(property, { seed: 12, numRuns: 25 });
});

test('changes name files, links and empty folders, and a repository once', async () => {
  const dir = workspaceWith({ 'gone/deep/a': '1', 'was-file': '2', 'kept/mode': '3', 'kept/same': '4', 'empty/': '' });
  git(dir, 'init');
  commitAll(dir, 'First');
  const { workspaces, scan } = await openWorkspaces();
  const first = await scan(dir);
  utimesSync(join(dir, 'kept/same'), 5, 5);
  git(dir, 'status');
  expect(await workspaces.changedSince(first, dir)).toEqual([]);

  for (const path of ['gone', 'was-file']) rmSync(join(dir, path), { recursive: true });
  writeFiles(dir, { 'was-file/b': '5', 'new/': '', 'empty/c': '6', 'node_modules/x': '' });
  chmodSync(join(dir, 'kept/mode'), 0o700);
  commitAll(dir, 'Second');
  expect((await workspaces.changedSince(first, dir)).map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    'modified .git',
    'added empty/c',
    'deleted gone/deep/a',
    'modified kept/mode',
    'added new',
    'deleted was-file',
    'added was-file/b',
  ]);
});

test('one changed file in a folder of thousands stores little more than itself', async () => {
  const dir = workspaceWith(numbered(3000, (n) => `f${n}`));
  const { workspaces, store, scan } = await openWorkspaces();
  const first = await scan(dir);
  const lease = store.files.lease.bind(store.files);
  let bytes = 0;
  store.files.lease = () => {
    const real = lease();
    const put = async (objects) => {
      for (const { hash, data } of objects) if (!(await real.hold(hash))) bytes += data.length;
      await real.put(objects);
    };
    return { ...real, put };
  };
  writeFiles(dir, { f1500: 'changed' });
  expect(await workspaces.changedSince(first, dir)).toMatchObject([{ path: 'f1500', kind: 'modified' }]);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan((3000 * 80) / 5);
  expect(await workspaces.list(first.tree)).toHaveLength(3000);
});
