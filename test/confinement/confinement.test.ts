import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { canOverlayIn, findProgram } from '../../src/workspace/confinement/bubblewrap.ts';
import { lendToFileTool } from '../../src/workspace/confinement/lending.ts';
import { runConfined } from '../../src/workspace/confinement/run-confined.ts';
import { confinementObstacle } from '../../src/workspace/confinement/self-test.ts';
import { removeTree } from '../../src/workspace/copies/remove-tree.ts';

afterEach(() => vi.unstubAllEnvs());

function write(path, text, mode?) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** A workspace with a large and a small unrecorded folder, and a copy of it. */
function setUp() {
  const root = mkdtempSync(join(tmpdir(), 'ocdt-confined-'));
  onTestFinished(() => removeTree(root));
  const workspaceDir = join(root, "the user's work");
  const dir = join(root, 'store/copy/files');
  const copy = { dir, workspaceDir, scratchDir: join(dir, '../scratch'), lent: ['node_modules', 'dist'], hidden: [] };
  write(join(workspaceDir, 'a.txt'), 'today');
  write(join(workspaceDir, 'dist/out.js'), 'built');
  for (let index = 0; index < 400; index++) write(join(workspaceDir, `node_modules/${index}.js`), `module ${index}`);
  write(join(dir, 'a.txt'), 'at the cut');
  for (const folder of [copy.scratchDir, join(dir, 'node_modules'), join(dir, 'dist')]) mkdirSync(folder);
  const run = (command, options?) => runConfined(copy, command, { timeoutMs: 60_000, ...options });
  const read = (...path) => readFileSync(join(...path), 'utf8');
  return { root, copy, run, read, output: async (command) => (await run(command)).output.trim() };
}

describe.runIf(process.platform === 'linux')('a confined command', () => {
  test('passes the self-test', async () => {
    expect(await confinementObstacle()).toBeUndefined();
  });

  test("sees the copy at the workspace's path, writes only there, and gives its exit code", async () => {
    const { root, copy, run, read } = setUp();
    const result = await run(`pwd; cat a.txt; echo 'it'"'"'s $new' > "$PWD/a.txt"; echo x > ../beside; exit 3`);
    expect(result).toEqual({ exitCode: 3, timedOut: false, output: `${copy.workspaceDir}\nat the cut` });
    expect([read(copy.dir, 'a.txt'), read(copy.workspaceDir, 'a.txt')]).toEqual(["it's $new\n", 'today']);
    expect(existsSync(join(root, 'beside'))).toBe(false);
  });

  test('shares its temporary and home folders with later commands of its copy, and with no other', async () => {
    const [first, second] = [setUp(), setUp()];
    await first.run('echo one > /tmp/note; echo two > ~/note');
    expect(await first.output('cat /tmp/note ~/note')).toBe('one\ntwo');
    expect((await second.run(`cat /tmp/note || cat ~/note || ls ${first.copy.dir}`)).exitCode).not.toBe(0);
  });

  test('can remove a small lent folder and change a large one, and the real ones stay as they are', async () => {
    const { copy, run, read, output } = setUp();
    expect(await output('cat dist/out.js node_modules/7.js; rm -rf dist')).toBe('builtmodule 7');
    expect((await run('test -e dist')).exitCode).toBe(1);
    await run('echo patched > node_modules/7.js');
    const expected = (await canOverlayIn(copy.scratchDir)) ? 'patched' : 'module 7';
    expect(await output('cat node_modules/7.js')).toBe(expected);
    await lendToFileTool(copy, 'node_modules/7.js', 'read');
    expect(read(copy.dir, 'node_modules/7.js').trim()).toBe(expected);
    expect(read(copy.workspaceDir, 'node_modules/7.js') + read(copy.workspaceDir, 'dist/out.js')).toBe('module 7built');
  });

  test('runs the programs on its path, but reads no private folder, socket or key beside them', async () => {
    const { root, copy, output } = setUp();
    write(join(root, 'tools/bin/greet'), '#!/bin/sh\ncat "$(dirname "$0")/../lib/greeting"', 0o755);
    write(join(root, 'tools/lib/greeting'), 'hello');
    write(join(root, 'tools/lib/state/key'), 'sk-on-disk');
    copy.hidden.push(join(root, 'tools/lib/state'));
    const sockets = [join(root, 'tools/lib/socket'), join(copy.workspaceDir, 'node_modules/socket')];
    for (const path of sockets) {
      const server = createServer().listen(path);
      onTestFinished(() => void server.close());
      await once(server, 'listening');
    }
    vi.stubEnv('PATH', `${join(root, 'tools/bin')}:${process.env.PATH}`);
    vi.stubEnv('PROVIDER_KEY', 'sk-in-environment');

    expect(await output('greet')).toBe('hello');
    expect(await output(`cat ${root}/tools/lib/state/key; env; cat /proc/[0-9]*/environ`)).not.toContain('sk-');
    for (const path of sockets) expect(await output(`test -S "${path}" || echo covered`)).toBe('covered');
  });

  test("has an empty home where the real one is in a readable folder, and runs a program kept in OpenClaw's state", async () => {
    const { root, copy, output } = setUp();
    const home = join(root, 'tools/lib/home');
    write(join(root, 'tools/bin/other'), '');
    write(join(home, 'diary'), 'private');
    write(join(home, 'state/key'), 'private');
    write(join(home, 'state/node/bin/greet'), '#!/bin/sh\necho hello', 0o755);
    copy.hidden.push(join(home, 'state'));
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', `${join(root, 'tools/bin')}:${join(home, 'state/node/bin')}:${process.env.PATH}`);
    expect(await output('greet; cat ~/diary ~/state/key 2>/dev/null')).toBe('hello');
  });

  test.runIf(findProgram('perl'))('makes no socket of a kind that its namespaces do not contain', async () => {
    // No such family exists, so only the filter can answer "not permitted".
    expect(await setUp().output(`perl -e 'socket(S, 200, 1, 0); print $! + 0'`)).toBe(String(constants.errno.EPERM));
  });

  test('does not run at all where bubblewrap fails the self-test', async () => {
    const { root, copy } = setUp();
    write(join(root, 'bin/bwrap'), '#!/bin/sh\necho "bwrap: no user namespaces" >&2; exit 1', 0o755);
    vi.stubEnv('PATH', `${join(root, 'bin')}:${process.env.PATH}`);
    vi.resetModules();
    const fresh = await import('../../src/workspace/confinement/run-confined.ts');
    await expect(fresh.runConfined(copy, 'touch ran', { timeoutMs: 60_000 })).rejects.toThrow('no user namespaces');
    expect([copy.dir, copy.workspaceDir].filter((folder) => existsSync(join(folder, 'ran')))).toEqual([]);
  });

  test('does not start when a mount point is behind a symlink that an earlier one made', async () => {
    const { root, copy, run } = setUp();
    mkdirSync(join(root, 'elsewhere'));
    symlinkSync(join(root, 'elsewhere'), join(copy.dir, 'link'));
    copy.gitObjects = [{ source: join(copy.workspaceDir, 'dist'), target: 'link/objects' }];
    await expect(run('true')).rejects.toThrow('put a symlink on the way');
    expect(readdirSync(join(root, 'elsewhere'))).toEqual([]);
  });

  test('ends with all that it started, when its time is up or it is aborted', async () => {
    const { run } = setUp();
    // The sleeper holds the output open, so the result comes only once it is gone.
    const command = 'setsid sleep 600 & sleep 600';
    expect(await run(command, { timeoutMs: 300 })).toMatchObject({ exitCode: null, timedOut: true });
    await expect(run(command, { signal: AbortSignal.timeout(300) })).rejects.toThrow();
  });
});

test('a file tool reads a large lent folder but cannot change it, list it or follow a link out of it', async () => {
  const { root, copy, read } = setUp();
  write(join(root, 'outside'), 'private');
  symlinkSync(join(root, 'outside'), join(copy.workspaceDir, 'node_modules/link'));
  await lendToFileTool(copy, 'node_modules/1.js', 'read');
  await lendToFileTool(copy, 'dist/new.js', 'write');
  expect([read(copy.dir, 'node_modules/1.js'), read(copy.dir, 'dist/out.js')]).toEqual(['module 1', 'built']);
  await expect(lendToFileTool(copy, 'node_modules/1.js', 'write')).rejects.toThrow('cannot change it');
  await expect(lendToFileTool(copy, 'node_modules', 'list')).rejects.toThrow('cannot list it');
  await expect(lendToFileTool(copy, 'node_modules/link', 'read')).rejects.toThrow('follow a link');
});
