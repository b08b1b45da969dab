import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { writeLauncher } from '../../src/workspace/confinement/launcher.ts';
import { RunningCommands } from '../../src/workspace/copies/commands.ts';
import { copyOf, isLinux, MODULES } from './support.ts';

const MIB = 1024 * 1024;
const disk = vi.hoisted(() => ({ room: undefined }));
vi.mock('../../src/store/disk-room.ts', async (original) => {
  const real = await original();
  return { ...real, roomFor: (use, dir) => (use === 'forks' ? disk.room : undefined) ?? real.roomFor(use, dir) };
});
afterEach(() => {
  disk.room = undefined;
});

const copyLimits = { diskMb: 8, memoryMb: 48, processes: 24 };
const times = (count, command) => `for i in $(seq ${count}); do ${command}\ndone`;
/** Holds this many MiB, since `tail` must keep them until its input ends. */
const holding = (mib) => `(head -c ${mib}M /dev/zero; sleep 30) | tail -c ${mib}M >/dev/null`;
const processesIn = async (copy) => (await new RunningCommands(copy).load(Infinity)).processes;
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

/** Starts a command as a host does, which leaves its jobs running. */
async function start({ view, copy }, command, limits = {}) {
  const seen = await view();
  Object.assign(seen.copy.limits, limits);
  const { dir, name } = await writeLauncher(seen, { command });
  onTestFinished(() => copy.killCommands());
  return spawn('/bin/sh', [name], { cwd: dir, stdio: 'pipe' });
}

describe.runIf(isLinux)('a private copy', () => {
  test.each([
    ['disk', 'one file', 'head -c 20M /dev/zero > big; sleep 30'],
    ['disk', 'a file that is set aside at once', 'fallocate -l 20M big'],
    ['disk', 'many files, in a command that ends at once', times(12, 'head -c 1M /dev/zero > part-$i')],
    ['disk', 'its temporary and home folders', 'head -c 5M /dev/zero | tee /tmp/a ~/b >/dev/null; sleep 30'],
    ['memory', 'one process', holding(80)],
    ['memory', 'several processes together', `${times(3, `${holding(24)} &`)}; wait`],
    ['memory', '/dev/shm', `${times(10, 'head -c 6M /dev/zero > /dev/shm/$i')}; sleep 30`],
    ['processes', 'processes', `${times(40, 'setsid sleep 30 &')}; wait`],
  ])('is stopped at its limit on %s, by %s', async (name, _, command) => {
    const { copy, run } = await copyOf({}, { copyLimits });
    const message = expect.stringContaining(`copyLimits.${name}`);
    await expect(run(command)).rejects.toMatchObject({ hit: { name, message } });
    await eventually(async () => expect(await processesIn(copy)).toBe(0));
  });

  test('counts threads as processes', async () => {
    const { run } = await copyOf({}, { copyLimits: { processes: 24 } });
    const command = `UV_THREADPOOL_SIZE=40 node -e "fs.stat('.', () => setTimeout(() => {}, 30000))"`;
    await expect(run(command)).rejects.toMatchObject({ hit: { name: 'processes' } });
  });

  test('counts what is written to a mounted folder, and not what that folder holds', async () => {
    const { run } = await copyOf({ ...MODULES, 'node_modules/big': Buffer.alloc(9 * MIB, 1) }, { copyLimits });
    expect((await run('wc -c < node_modules/big')).output).toBe(`${9 * MIB}\n`);
    const command = times(10, 'head -c 1M /dev/zero > node_modules/new-$i');
    await expect(run(command)).rejects.toMatchObject({ hit: { name: 'disk' } });
  });

  test('lets a command within its limits run, counting once the memory that processes share', async () => {
    const { run } = await copyOf({}, { copyLimits });
    const sharing = `text=$(head -c 6M /dev/zero | tr '\\0' x); ${times(9, '(sleep 0.5; :) &')}; wait`;
    expect(await run(`head -c 4M /dev/zero > file; ${sharing}; echo done`)).toEqual({ exitCode: 0, output: 'done\n' });
  });

  test('takes no more disk than is safely free, whatever its limit', async () => {
    const { copy, run } = await copyOf();
    disk.room = 2 * MIB;
    await expect(run('head -c 20M /dev/zero > big')).rejects.toMatchObject({ hit: { name: 'disk' } });
    expect(statSync(join(copy.dir, 'big')).size).toBeLessThan(3 * MIB);

    const waiting = run('touch started; sleep 30').catch(({ hit }) => hit);
    await eventually(() => expect(existsSync(join(copy.dir, 'started'))).toBe(true));
    disk.room = 0;
    expect(await waiting).toEqual({ name: 'disk', message: expect.stringContaining('nearly full') });
    await expect(copyOf()).rejects.toMatchObject({ hit: { name: 'disk' } });
  });

  test('keeps a job running after its command, and holds it to the limits', async () => {
    const bench = await copyOf({}, { copyLimits });
    const job = `until [ -e go ]; do sleep 0.05; done; echo late; until [ -e more ]; do sleep 0.05; done; ${holding(80)}`;
    expect(await once(await start(bench, `(${job}) > log 2>&1 & exit 4`), 'close')).toEqual([4, null]);
    expect(await bench.output('touch go; until [ -s log ]; do sleep 0.05; done; cat log')).toBe('late');
    await start(bench, 'touch more');
    await eventually(() => expect(bench.copy.overLimit.reason?.hit.name).toBe('memory'));
    await eventually(async () => expect(await processesIn(bench.copy)).toBe(0));
  });

  test.each(['its launcher is killed', 'its watcher is gone', 'the copy is removed'])(
    'ends a command when %s',
    async (event) => {
      const bench = await copyOf();
      const watcher = spawn('sleep', ['60']);
      onTestFinished(() => void watcher.kill());
      const launcher = await start(bench, 'setsid sleep 60 & echo up; sleep 60', { watcherPid: watcher.pid });
      await once(launcher.stdout, 'data');
      // The command holds the output open for as long as it runs.
      const closed = once(launcher, 'close');
      if (event.includes('removed')) await bench.copy.remove();
      else (event.includes('launcher') ? launcher : watcher).kill('SIGKILL');
      await closed;
      await eventually(async () => expect(await processesIn(bench.copy)).toBe(0));
    },
  );
});
