import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createPlugin } from '../../plugin/create-plugin.ts';
import { WriteQueue } from '../../src/recording/write-queue.ts';
import { memoryLogger, scratchDir, scratchStore } from '../support/scratch.ts';
import { assistantMessage, recordTurn } from '../support/turns.ts';
import { finishedRun, noise, readWhole, trashIn } from './helpers.ts';
import { smallDisk, works } from './small-disk.ts';

const patiently = { timeout: 20_000 };

const DISKS = {
  'a full disk': smallDisk,
  'a disk that refuses every write': (skip) => {
    const limit = (bytes) => works('prlimit', `--pid=${process.pid}`, `--fsize=${bytes}:`);
    if (!limit('unlimited')) skip('prlimit is not available here');
    onTestFinished(() => void limit('unlimited'));
    return { storeDir: scratchDir(), fail: () => limit(0), fix: () => limit('unlimited') };
  },
  "a folder in the way of a run's file": () => {
    const storeDir = scratchDir();
    const obstacles = ['open', 'during'].map((runId) => join(storeDir, runId, 'run.json.tmp'));
    return {
      storeDir,
      fail: () => obstacles.map((path) => mkdirSync(path, { recursive: true })),
      fix: () => obstacles.map((path) => rmSync(path, { recursive: true })),
    };
  },
};

describe.each(Object.keys(DISKS))('with %s', (name) => {
  it('turns go on, what is dropped is counted and marked, and recording resumes by itself', async ({ skip }) => {
    const disk = DISKS[name](skip);
    const { store, hooks, logger, monitor } = await scratchStore(disk);
    const step = (text) => {
      hooks.llmInput({ runId: 'open' });
      hooks.llmOutput({ runId: 'open', output: assistantMessage({ text }) });
    };
    const status = () => store.upkeep.status();
    recordTurn(hooks, { runId: 'before' });
    step('first');
    const before = await readWhole(store, 'before');

    step(noise(1, 50_000));
    recordTurn(hooks, { runId: 'during', prompt: noise(2, 50_000) });
    disk.fail();
    await expect.poll(async () => (await status()).droppedCheckpoints, patiently).toBe(16);
    expect(await status()).toMatchObject({ writeError: expect.any(String), backlog: 2 });
    expect((await status()).backlogBytes).toBeLessThan(5000);
    expect(await readWhole(store, 'before')).toEqual(before);
    expect(await store.textSearch.search({ text: 'was busy', limit: 5 })).toHaveLength(1);
    await expect(store.updateRun('open', { pinned: true })).rejects.toThrow();

    disk.fix();
    await expect.poll(status, patiently).toMatchObject({ writeError: undefined, backlog: 0 });
    step('last');
    hooks.agentEnd({ runId: 'open' });
    recordTurn(hooks, { runId: 'after' });
    const open = await readWhole(store, 'open');
    expect(open.run).toMatchObject({ status: 'completed', incomplete: true, totals: { checkpoints: 5 } });
    expect(open.contexts.at(-1).messages.map((message) => message.content[0].text.length)).toEqual([5, 50_000, 4]);
    expect(await store.getRun('during')).toMatchObject({ status: 'completed', incomplete: true });
    expect((await readWhole(store, 'after')).run).not.toHaveProperty('incomplete');
    expect(monitor.faults).toBe(0);
    expect(logger.lines.filter((line) => line.includes('cannot be written'))).toHaveLength(1);
  });
});

describe('a full disk', () => {
  it('lets a store open and be read, and records once there is room', async ({ skip }) => {
    const disk = smallDisk(skip);
    const first = await scratchStore(disk);
    recordTurn(first.hooks, { runId: 'r1' });
    await first.close();
    disk.fail();

    const { store } = await scratchStore(disk);
    expect(await store.listRuns()).toHaveLength(1);
    disk.fix();
    await store.saveRun(finishedRun('r2'));
    expect(await store.listRuns()).toHaveLength(2);
  });

  it('can be given room by deleting runs', async ({ skip }) => {
    const disk = smallDisk(skip);
    const { store, hooks } = await scratchStore(disk);
    const steps = (run) => Array.from({ length: 100 }, (_, n) => ({ text: noise(run * 100 + n, 10_000) }));
    for (const run of [1, 2, 3]) recordTurn(hooks, { runId: `r${run}`, steps: steps(run) });
    await store.textSearch.indexed();
    const kept = await store.getCheckpoints('r2');
    disk.fail();

    await store.upkeep.deleteRun('r1');
    expect(trashIn(disk.storeDir)).toEqual([]);
    await store.saveRun(finishedRun('r4'));
    expect(await store.getCheckpoints('r2')).toEqual(kept);
  });
});

describe('a read-only disk', () => {
  it('is refused at the start, and recorded on once it can be written', async ({ skip }) => {
    const { storeDir } = smallDisk(skip);
    await (await scratchStore({ storeDir })).close();
    execFileSync('mount', ['-o', 'remount,ro', storeDir]);
    const logger = memoryLogger();
    const plugin = createPlugin({ port: 0, storeDir }, { logger });
    onTestFinished(() => plugin.close());

    await expect(plugin._ready).rejects.toThrow(/cannot be opened for writing/);
    recordTurn(plugin.hooks, { runId: 'lost' });
    execFileSync('mount', ['-o', 'remount,rw', storeDir]);
    await expect.poll(() => plugin._server.url, patiently).toBeDefined();
    recordTurn(plugin.hooks, { runId: 'kept' });
    expect(await plugin._store.listRuns()).toMatchObject([{ runId: 'kept' }]);
  });
});

describe('the write queue', () => {
  it('holds a bounded amount however much arrives, and counts the rest', async () => {
    const queue = new WriteQueue(
      (batch) => new Map(batch.map(({ runId }) => [runId, new Error('full')])),
      memoryLogger(),
    );
    for (let n = 0; n < 10_000; n += 1) queue.push({ runId: 'r1', checkpoint: {}, bytes: 2 ** 20 });

    expect(queue.bytes).toBeLessThan(130 * 2 ** 20);
    expect(queue.droppedCheckpoints).toBe(10_000 - 128);
    await queue.close();
  });
});
