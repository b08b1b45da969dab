import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { contentsOf } from '../workspace/support.ts';
import { copyOf, isLinux, MODULES, read, write } from './support.ts';

const bubblewrap = vi.hoisted(() => ({ hasOverlays: true }));
vi.mock('../../src/workspace/confinement/bubblewrap.ts', async (original) => {
  const real = await original();
  return { ...real, canOverlayIn: async (dir) => bubblewrap.hasOverlays && real.canOverlayIn(dir) };
});

const MIB = 1024 * 1024;
const OUTSIDE = { hit: { name: 'outside_copy' } };

describe.runIf(isLinux).each([true, false])('unrecorded paths, with overlays: %s', (hasOverlays) => {
  async function setUp(files = {}, options = {}) {
    bubblewrap.hasOverlays = hasOverlays;
    const bench = await copyOf({ ...MODULES, 'dist/out.js': 'built', ...files }, options);
    const before = contentsOf(bench.workspaceDir);
    const output = async (command) => (await bench.run(command)).output.trim();
    return { ...bench, output, expectUntouched: () => expect(contentsOf(bench.workspaceDir)).toEqual(before) };
  }

  test('a command changes and removes them, and the real ones stay as they are', async () => {
    const { output, expectUntouched } = await setUp();
    expect(await output('cat dist/out.js node_modules/7.js; echo patched > node_modules/7.js')).toBe('builtmodule 7');
    expect(await output('mv node_modules old && rm -r dist && cat old/7.js && rm -r old && ls')).toBe('patched\na.txt');
    expect(await output('mkdir node_modules && ls node_modules | wc -l')).toBe('0');
    expectUntouched();
  });

  test("file tools read, list and change them, and agree with the commands' changes", async () => {
    const { output, toolPath, expectUntouched } = await setUp({ 'node_modules/pkg/old.js': 'old' });
    expect(read(await toolPath('node_modules/1.js', 'read'))).toBe('module 1');
    expect(readdirSync(await toolPath('node_modules', 'list'))).toHaveLength(311);
    await output('rm -r node_modules/pkg && mkdir node_modules/pkg');
    expect(existsSync(await toolPath('node_modules/pkg/old.js', 'read'))).toBe(false);
    writeFileSync(await toolPath('node_modules/1.js', 'change'), 'edited');
    expect(await output('cat node_modules/1.js node_modules/2.js')).toBe('editedmodule 2');
    expectUntouched();
  });

  test('a file that is too large to record, or to copy at once, can be written', async () => {
    const files = { 'small.db': Buffer.alloc(MIB, 'x'), 'large.db': Buffer.alloc(5 * MIB, 'x') };
    const { output, expectUntouched } = await setUp(files, { maxFileSizeMb: 0.5, copyLimits: { diskMb: 10 } });
    expect(await output('for file in small.*; do echo a >> $file; done; tail -c 3 small.db')).toBe('xa');
    expect(await output('echo b >> large.db; tail -c 3 large.db')).toBe('xb');
    expectUntouched();
  });

  test('a script that cannot remove a mounted folder names that limit', async () => {
    const { run } = await setUp({ 'clean.sh': 'rm -rf node_modules' });
    await expect(run('sh clean.sh')).rejects.toMatchObject({ hit: { name: 'mounted_path' } });
  });
});

describe.runIf(isLinux)('outside the workspace', () => {
  test('file tools and commands share a temporary folder that is not the real one', async () => {
    const { output, toolPath } = await copyOf();
    const path = `/tmp/${crypto.randomUUID()}.sh`;
    writeFileSync(await toolPath(path, 'write'), `echo ran > ${path}.out`);
    await output(`sh ${path}`);
    expect(read(await toolPath(`${path}.out`, 'read'))).toBe('ran\n');
    expect(existsSync(path)).toBe(false);
  });

  test("an absolute symlink leads to the copy's file, and one that leaves the workspace names the limit", async () => {
    const { root, workspaceDir, copy, shell, toolPath } = await copyOf();
    write(join(root, 'notes/plan.md'), 'private');
    symlinkSync(join(workspaceDir, 'a.txt'), join(copy.dir, 'absolute'));
    symlinkSync('../notes', join(copy.dir, 'notes'));
    symlinkSync('circle', join(copy.dir, 'circle'));
    expect(read(await toolPath('absolute', 'read'))).toBe('then');
    expect(await shell('cat absolute')).toEqual({ output: 'then', limit: undefined });
    await expect(toolPath('notes/plan.md', 'read')).rejects.toMatchObject(OUTSIDE);
    expect(await shell('cat notes/plan.md')).toEqual({
      output: expect.stringContaining('No such'),
      limit: 'outside_copy',
    });
    await expect(toolPath('circle', 'read')).rejects.toThrow('ELOOP');
  });

  test('a skill is read and run, but not changed, and its keys and its neighbours stay out', async () => {
    const { root, copy, surroundings, output, toolPath } = await copyOf();
    const skill = join(root, 'state/skills/sum');
    write(join(skill, 'SKILL.md'), 'Add up.');
    write(join(skill, 'run.sh'), '#!/bin/sh\necho 42', 0o755);
    const secrets = [join(skill, '.env'), join(skill, 'config/token.json'), join(root, 'state/config.json')];
    for (const path of secrets) write(path, 'private');
    copy.hidden.push(join(root, 'state'));
    surroundings.skillDirs.push(skill, root);

    expect(read(await toolPath(join(skill, 'SKILL.md'), 'read'))).toBe('Add up.');
    expect(await output(`(${skill}/run.sh; cat ${secrets.join(' ')}; echo > ${skill}/SKILL.md) 2>/dev/null`)).toBe(
      '42',
    );
    for (const path of secrets) await expect(toolPath(path, 'read')).rejects.toMatchObject(OUTSIDE);
    await expect(toolPath(join(skill, 'SKILL.md'), 'change')).rejects.toMatchObject(OUTSIDE);
    expect(read(skill, 'SKILL.md')).toBe('Add up.');
  });

  test.each([
    ['cat ROOT/notes.md', 'outside_copy'],
    ['sh read-notes.sh', 'outside_copy'],
    ['echo x > ROOT/reports/new.md', 'outside_copy'],
    ['ls ~', 'outside_copy'],
    ['ls HIDDEN 2>/dev/null | wc -l', 'outside_copy'],
    ['mkdir ROOT/skill/cache', 'outside_copy'],
    [`node -e "net.connect(PORT, '127.0.0.1')"`, 'network'],
    ['pgrep server', 'other_processes'],
    ['echo "$SERVICE_KEY" | wc -c', 'environment'],
    [`node -e 'throw Error("Set SERVICE" + "_KEY")'`, 'environment'],
    ['SERVICE_KEY=1; echo $SERVICE_KEY $HOME $PWD $UNKNOWN_KEY', undefined],
    ['git status', 'outside_copy'],
    ['sleep 5 & kill $!', undefined],
    ['cat missing.md', undefined],
    ['cat ROOT/missing.md', undefined],
    ['no-such-program', undefined],
    ['grep refused server.log', undefined],
    ['echo see HIDDEN > note; exit 1', undefined],
    ['cat > note <<END\nHIDDEN\nEND\nfalse', undefined],
    ['cat /dev/null ROOT/skill/SKILL.md 2>/dev/null | wc -l; false', undefined],
  ])('`%s` meets the limit %s', async (command, limit) => {
    const { root, surroundings, shell } = await copyOf({
      'read-notes.sh': 'cat ../notes.md',
      'server.log': 'Connection refused',
    });
    vi.stubEnv('SERVICE_KEY', 'private');
    write(join(root, '.git/HEAD'), 'ref: refs/heads/main');
    write(join(root, 'notes.md'), 'private');
    write(join(root, 'reports/old.md'), '');
    write(join(root, 'skill/SKILL.md'), '');
    surroundings.skillDirs.push(join(root, 'skill'));
    const server = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const names = { ROOT: root, HIDDEN: '/var/log', PORT: server.address().port };
    expect((await shell(command.replace(/ROOT|HIDDEN|PORT/, (name) => names[name]))).limit).toBe(limit);
  });
});
