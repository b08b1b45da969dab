import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src/workspace/confinement/bubblewrap.ts';
import { confinementObstacle } from '../../src/workspace/confinement/self-test.ts';
import { copyOf, isLinux, MODULES, read, write } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

describe.runIf(isLinux)('a confined command', () => {
  test('passes the self-test', async () => {
    expect(await confinementObstacle()).toBeUndefined();
  });

  test("sees the copy at the workspace's path, writes only there, and gives its exit code", async () => {
    const { root, copy, run } = await copyOf();
    const result = await run(`pwd; cat a.txt; echo 'it'"'"'s $new' > "$PWD/a.txt"; echo x > ../beside; exit 3`);
    expect(result).toEqual({ exitCode: 3, output: `${copy.workspaceDir}\nthen` });
    expect([read(copy.dir, 'a.txt'), read(copy.workspaceDir, 'a.txt')]).toEqual(["it's $new\n", 'today']);
    expect(existsSync(join(root, 'beside'))).toBe(false);
  });

  test('has only its three streams open, and no signal ignored', async () => {
    const { output } = await copyOf();
    expect(await output('ls /proc/$$/fd; grep SigIgn /proc/$$/status; :')).toMatch(/^0\n1\n2\nSigIgn:\s+0+[04]$/);
    expect(await output('readlink /proc/[12]/fd/*')).not.toMatch(/info|filter/);
  });

  test('shares its temporary and home folders with later commands of its copy, and with no other', async () => {
    const [first, second] = [await copyOf(), await copyOf()];
    await first.run('echo one > /tmp/note; echo two > ~/note');
    expect(await first.output('cat /tmp/note ~/note')).toBe('one\ntwo');
    expect(await second.output(`(cat /tmp/note ~/note; ls ${first.copy.dir}) 2>/dev/null`)).toBe('');
  });

  test('runs the programs on its path, but reads no private folder, socket or key beside them', async () => {
    const { root, copy, output } = await copyOf(MODULES);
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
    const { root, copy, output } = await copyOf();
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

  test('runs the tools that are linked from ~/.local/bin, and reads nothing else of their owner', async () => {
    const { root, output } = await copyOf();
    const home = join(root, 'home');
    const links = {
      venv: join(home, '.local/share/pipx/venvs/tool/bin/tool'),
      script: '../../scripts/tool.sh',
      package: join(home, 'code/tool/dist/cli.js'),
      data: join(home, 'diary'),
    };
    write(links.venv, `#!${join(links.venv, '../shell')}\ncat ${join(links.venv, '../../lib/word')}`, 0o755);
    write(join(links.venv, '../../lib/word'), 'venv\n');
    write(join(home, 'runtime/bin/other'), '');
    symlinkSync('/bin/sh', join(home, 'runtime/bin/shell'));
    symlinkSync(join(home, 'runtime/bin/shell'), join(links.venv, '../shell'));
    write(join(home, 'scripts/tool.sh'), '#!/bin/sh\necho script', 0o755);
    write(links.package, "#!/usr/bin/env node\nconsole.log(require('../package.json').name)", 0o755);
    write(join(home, 'code/tool/package.json'), '{"name":"package"}');
    const secrets = ['diary', 'scripts/notes', 'code/tool/.env', '.local/share/keyrings/login'];
    for (const path of secrets) write(join(home, path), 'private');
    mkdirSync(join(home, '.local/bin'));
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(home, '.local/bin', `my-${name}`));
    vi.stubEnv('HOME', home);
    vi.stubEnv('PATH', `${join(home, '.local/bin')}:${process.env.PATH}`);

    expect(await output('my-venv; my-script; my-package')).toBe('venv\nscript\npackage');
    expect(await output(`cd; cat ${secrets.join(' ')} .local/bin/my-data 2>/dev/null`)).toBe('');
  });

  test("has git's settings, but no token from them", async () => {
    const { root, output } = await copyOf();
    const settings = '[url "https://sk-1@git.example/"]\ninsteadOf = x\n[user]\nname = Ann\n[github]\ntoken = sk-2\n';
    write(join(root, 'home/.gitconfig'), settings);
    vi.stubEnv('HOME', join(root, 'home'));
    expect(await output('git config user.name; grep -c sk- ~/.gitconfig')).toBe('Ann\n0');
  });

  test('can open no file of /etc that is kept from other users, even as root', async () => {
    const { output } = await copyOf();
    expect(await output('find /etc -type f ! -perm -o=r -readable 2>/dev/null | wc -l')).toBe('0');
  });

  test.runIf(findProgram('perl'))('makes no socket of a kind that its namespaces do not contain', async () => {
    const { output } = await copyOf();
    // No such family exists, so only the filter can answer "not permitted".
    expect(await output(`perl -e 'socket(S, 200, 1, 0); print $! + 0'`)).toBe(String(constants.errno.EPERM));
  });

  test('does not start when a mount point is behind a symlink that an earlier one made', async () => {
    const { root, copy, run } = await copyOf({ 'dist/out.js': '' });
    mkdirSync(join(root, 'elsewhere'));
    symlinkSync(join(root, 'elsewhere'), join(copy.dir, 'link'));
    copy.gitObjects = [{ source: join(copy.workspaceDir, 'dist'), target: 'link/objects' }];
    await expect(run('true')).rejects.toThrow('put a symlink on the way');
    expect(readdirSync(join(root, 'elsewhere'))).toEqual([]);
  });

  test('ends with all that it started, when its time is up or it is aborted', async () => {
    const { run } = await copyOf();
    // The sleeper holds the output open, so the result comes only once it is gone.
    const command = 'setsid sleep 600 & sleep 600';
    await expect(run(command, { timeoutMs: 300 })).rejects.toMatchObject({ hit: { name: 'time' } });
    await expect(run(command, { signal: AbortSignal.timeout(300) })).rejects.toThrow();
  });
});
