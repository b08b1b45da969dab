import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { prune, startRetention } from '../../src/store/retention.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn, userMessage } from '../support/turns.ts';
import { bytesIn, contentsOf, inherit, noise, readWhole, trashIn } from './helpers.ts';

const DAY = 24 * 60 * 60 * 1000;
const MIB = 1024 * 1024;
const patiently = { timeout: 20_000 };
const idsIn = async (store) => (await store.listRuns()).map((run) => run.runId).sort();
const replyOf = async (store, runId) => (await store.getRun(runId)).reply.ref;

describe('deleting a run', () => {
  it('gives the space back, and leaves no trace of its text in any file', async () => {
    const { store, hooks, storeDir, close } = await scratchStore();
    recordTurn(hooks, { runId: 'kept' });
    const steps = Array.from({ length: 100 }, (_, n) => ({ text: noise(n, 20_000) }));
    recordTurn(hooks, { runId: 'gone', prompt: '机密口令', steps });
    await store.textSearch.indexed();
    const kept = await readWhole(store, 'kept');
    expect(bytesIn(storeDir)).toBeGreaterThan(2 * MIB);

    await store.upkeep.deleteRun('gone');
    expect(bytesIn(storeDir)).toBeLessThan(0.3 * MIB);
    expect(await idsIn(store)).toEqual(['kept']);
    expect(await store.textSearch.search({ text: '机密', limit: 5 })).toEqual([]);
    expect(await store.textSearch.search({ text: 'busy', limit: 5 })).toHaveLength(1);
    expect(await readWhole(store, 'kept')).toEqual(kept);
    await close();
    const traces = Object.entries(contentsOf(storeDir)).filter(([, bytes]) => /机密|密口|口令/.test(bytes.toString()));
    expect(traces.map(([path]) => path)).toEqual([]);
  });

  it.each([
    ['cut out of a large search index', 700],
    ['merged out of a small one', 20],
  ])('leaves no trace of a text that is %s, which goes on working', async (_, kept) => {
    const { store, hooks, storeDir, close, logger } = await scratchStore();
    recordTurn(hooks, { runId: 'kept', steps: Array.from({ length: kept }, (_, n) => ({ text: `line ${n} 口袋` })) });
    recordTurn(hooks, { runId: 'gone', prompt: '机密口令', steps: [{ text: 'line 7 is secret' }] });
    await store.textSearch.indexed();

    await store.upkeep.deleteRuns(['gone']);
    expect((await store.upkeep.status()).bytes.search).toBeGreaterThan(0);
    expect(await store.textSearch.search({ text: 'line 7 ', limit: 5 })).toMatchObject([{ runId: 'kept' }]);
    await close();
    const traces = Object.entries(contentsOf(storeDir)).filter(([, bytes]) => /机密|密口|口令/.test(bytes.toString()));
    expect(traces.map(([path]) => path)).toEqual([]);
    expect(logger.lines).toEqual([]);
  });

  it('refuses a run that is unknown, running, pinned or retained', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'running', end: false });
    for (const runId of ['pinned', 'retained']) recordTurn(hooks, { runId });
    await store.updateRun('pinned', { pinned: true });
    const release = store.upkeep.hold('retained');

    for (const runId of ['nope', '..', '.store', '']) {
      await expect(store.upkeep.deleteRun(runId)).rejects.toMatchObject({ code: 'NOT_FOUND' });
    }
    for (const runId of ['running', 'pinned', 'retained']) {
      await expect(store.upkeep.deleteRun(runId)).rejects.toMatchObject({ code: 'CONFLICT' });
    }
    release();
    await store.upkeep.deleteRun('retained');
    expect(await idsIn(store)).toEqual(['pinned', 'running']);
  });

  it('leaves its fork whole, and frees what came after the fork point', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'source' });
    await inherit(store, 'source', 'fork', 7);
    const fork = await readWhole(store, 'fork');
    const reply = await replyOf(store, 'source');

    await store.upkeep.deleteRun('source');
    expect(await readWhole(store, 'fork')).toEqual(fork);
    expect(await store.reader.contents([reply])).toEqual([undefined]);
  });

  it('frees a run that is being read only afterwards, and any other at once', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1' });
    const reply = await replyOf(store, 'r1');
    const release = store.upkeep.holdContent('r1');
    await store.upkeep.deleteRun('r1');

    expect(await store.reader.contents([reply])).toEqual([expect.stringContaining('Revenue was 0.')]);
    release();
    await expect.poll(() => store.reader.contents([reply]), patiently).toEqual([undefined]);
  });

  it('during a read leaves that read whole', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1' });
    const whole = await store.getCheckpoints('r1');
    const values = store.reader.values.bind(store.reader);
    vi.spyOn(store.reader, 'values').mockImplementationOnce(async (hashes) => {
      await store.upkeep.deleteRuns(['r1']);
      return values(hashes);
    });

    expect(await store.getCheckpoints('r1')).toEqual(whole);
    expect(await store.getCheckpoints('r1')).toEqual([]);
  });

  it('finishes the freeing at the next start if the store stopped first', async () => {
    const first = await scratchStore();
    recordTurn(first.hooks, { runId: 'r1' });
    const reply = await replyOf(first.store, 'r1');
    first.store.upkeep.holdContent('r1');
    await first.store.upkeep.deleteRun('r1');
    await first.close();

    const { store, storeDir } = await scratchStore({ storeDir: first.storeDir });
    await expect.poll(() => trashIn(storeDir), patiently).toEqual([]);
    await expect.poll(() => store.reader.contents([reply]), patiently).toEqual([undefined]);
  });

  it('keeps the prompt of a run that has no checkpoint, and the content of one whose run.json is damaged', async () => {
    const first = await scratchStore();
    first.hooks.beforeAgentRun({ runId: 'bare', prompt: 'only in run.json' });
    recordTurn(first.hooks, { runId: 'damaged' });
    recordTurn(first.hooks, { runId: 'gone', steps: [{ text: 'bye' }] });
    const whole = await readWhole(first.store, 'damaged');
    await first.close();
    const path = join(first.storeDir, 'damaged', 'run.json');
    const intact = readFileSync(path);
    writeFileSync(path, '{"runId":');

    const { store } = await scratchStore({ storeDir: first.storeDir });
    await store.upkeep.deleteRun('gone');
    writeFileSync(path, intact);
    expect(await readWhole(store, 'damaged')).toEqual(whole);
    expect(await store.reader.contents([(await store.getRun('bare')).prompt.ref])).toEqual(['"only in run.json"']);
  });

  it('keeps what is recorded again while it is being freed', async () => {
    const { store, hooks } = await scratchStore();
    const historyOf = (n) => Array.from({ length: 60 }, (_, at) => userMessage(`history ${n} ${at}`));
    const ids = Array.from({ length: 60 }, (_, n) => `old${n}`);
    for (const [n, runId] of ids.entries()) recordTurn(hooks, { runId, history: historyOf(n) });
    await store.current();

    const deleting = store.upkeep.deleteRuns(ids);
    for (const n of ids.keys()) {
      recordTurn(hooks, { runId: `new${n}`, history: historyOf(n) });
      await (n % 2 ? store.current() : setImmediate());
    }
    expect(await deleting).toEqual(ids);
    for (const n of ids.keys()) {
      const { contexts } = await readWhole(store, `new${n}`);
      expect(contexts.at(-1).messages.slice(0, 60)).toEqual(historyOf(n));
    }
  });
});

describe('pruning', () => {
  async function tenDays() {
    const scratch = await scratchStore();
    for (let age = 9; age >= 0; age -= 1) {
      const steps = [{ text: noise(age, 300_000) }];
      const turn = { runId: `d${age}`, at: Date.now() - (age + 0.5) * DAY, systemPrompt: noise(99, 300_000), steps };
      recordTurn(scratch.hooks, { ...turn, end: age === 7 ? false : {} });
    }
    await scratch.store.updateRun('d8', { pinned: true });
    return scratch;
  }

  it('deletes nothing without a limit', async () => {
    const { store } = await tenDays();
    expect(await prune(store, {})).toEqual({ runIds: [], freedBytes: 0 });
    await expect(prune(store, { maxAgeDays: -1 })).rejects.toMatchObject({
      code: 'INVALID_INPUT',
      field: 'maxAgeDays',
    });
    expect(await idsIn(store)).toHaveLength(10);
  });

  it('deletes by age, oldest first, and spares pinned and running runs', async () => {
    const { store } = await tenDays();
    expect((await prune(store, { maxAgeDays: 5 })).runIds).toEqual(['d9', 'd6', 'd5']);
    expect((await prune(store, { maxSizeMb: 0 })).runIds).toEqual(['d4', 'd3', 'd2', 'd1', 'd0']);
    expect(await idsIn(store)).toEqual(['d7', 'd8']);
  });

  it('deletes by size no more than it must, and a dry run names the same runs', async () => {
    const { store, storeDir } = await tenDays();
    const planned = await prune(store, { maxSizeMb: 3, dryRun: true });
    expect(planned.runIds.slice(0, 2)).toEqual(['d9', 'd6']);
    expect(await idsIn(store)).toHaveLength(10);

    expect(await prune(store, { maxSizeMb: 3 })).toEqual(planned);
    expect(bytesIn(storeDir)).toBeLessThan(3.1 * MIB);
    expect(bytesIn(storeDir)).toBeGreaterThan(2.3 * MIB);
  });

  it('applies configured limits soon after start, and again each hour', async () => {
    const { store, storeDir, logger, hooks } = await tenDays();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const stop = startRetention(store, { maxAgeDays: 9 }, logger);

    vi.advanceTimersByTime(5000);
    await vi.waitFor(() => expect(logger.lines).toEqual([expect.stringContaining('deleted 1 run')]), patiently);
    recordTurn(hooks, { runId: 'late', at: 1 });
    await store.current();
    expect(existsSync(join(storeDir, 'late'))).toBe(true);
    vi.advanceTimersByTime(60 * 60 * 1000);
    await vi.waitFor(() => expect(logger.lines).toHaveLength(2), patiently);
    stop();
    expect(await idsIn(store)).toHaveLength(9);
  });
});
