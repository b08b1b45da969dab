import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { RunCache } from '../../src/store/disk/runs/run-cache.ts';
import { RunFiles } from '../../src/store/disk/runs/run-files.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { recordTurn, userMessage } from '../support/turns.ts';
import { bytesIn, finishedRun, noise, readWhole } from './helpers.ts';

const linesOf = (path) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const step = (checkpointId, fields = {}) => ({ checkpointId, runId: 'r1', boundary: 'before_model_call', ...fields });

describe('CheckpointStore', () => {
  it('saves, updates and lists runs, newest first', async () => {
    const { store } = await scratchStore();
    for (const startedAt of [2, 3, 1]) await store.saveRun(finishedRun(`r${startedAt}`, { startedAt, note: 'kept' }));
    await store.updateRun('r2', { status: 'failed', endedAt: 9, runId: 'other' });

    expect(await store.getRun('r2')).toEqual(
      finishedRun('r2', { startedAt: 2, status: 'failed', endedAt: 9, note: 'kept' }),
    );
    expect((await store.listRuns()).map((run) => run.runId)).toEqual(['r3', 'r2', 'r1']);
    expect((await store.listRuns(2)).map((run) => run.runId)).toEqual(['r3', 'r2']);
    expect(await store.getRun('nope')).toBeUndefined();
    expect(await store.getCheckpoints('nope')).toEqual([]);
    expect(await store.getContext('ckp-nope')).toBeUndefined();
  });

  it('takes a context in plain or by reference, and loses no field across a restart', async () => {
    const first = await scratchStore();
    const context = { systemPrompt: 'Be brief.', tools: [{ name: 't' }], messages: [userMessage('hi')] };
    const own = {
      output: { role: 'assistant' },
      args: null,
      result: 0,
      runtimeContext: { a: [1] },
      custom: { deep: true },
    };
    await first.store.saveRun(finishedRun('r1'));
    await first.store.appendCheckpoint(step('ckp-1', { ...context, ...own }));
    const [stored] = await first.store.getCheckpoints('r1');
    await first.store.appendCheckpoint(step('ckp-2', { context: stored.context }));
    await first.close();

    const { store } = await scratchStore({ storeDir: first.storeDir });
    const checkpoints = await store.getCheckpoints('r1');
    expect(checkpoints).toMatchObject([step('ckp-1', own), step('ckp-2')]);
    expect(checkpoints[0]).not.toHaveProperty('messages');
    expect([await store.getContext('ckp-1'), await store.getContext('ckp-2')]).toEqual([context, context]);
  });

  it('shares nothing with its caller, in either direction', async () => {
    const { store } = await scratchStore();
    const run = finishedRun('r1', { notices: ['one'] });
    const saving = store.saveRun(run);
    run.notices.push('two');
    await saving;
    await store.appendCheckpoint(step('ckp-1', { edits: ['one'] }));
    (await store.getRun('r1')).notices.push('three');
    (await store.getCheckpoints('r1'))[0].edits.push('two');

    expect((await store.getRun('r1')).notices).toEqual(['one']);
    expect((await store.getCheckpoints('r1'))[0].edits).toEqual(['one']);
  });

  it('names the fault in bad input, and goes on working', async () => {
    const { store } = await scratchStore();
    const refused = (promise, code, field) => expect(promise).rejects.toMatchObject({ code, field });
    await refused(store.saveRun(finishedRun('r1', { status: 'odd' })), 'INVALID_INPUT', 'status');
    await refused(store.appendCheckpoint(step('c', { boundary: 'odd' })), 'INVALID_INPUT', 'boundary');
    await refused(store.listRuns(-1), 'INVALID_INPUT', undefined);
    await refused(new CheckpointStore({ storeDir: scratchDir() }).getRun('r1'), 'UNAVAILABLE', undefined);
    await Promise.all([
      refused(store.updateRun('r1', { pinned: true }), 'NOT_FOUND', 'runId'),
      refused(store.appendCheckpoint(step('c')), 'NOT_FOUND', 'runId'),
      store.saveRun(finishedRun('r1', { agentId: {}, import: { bytes: [] }, totals: { usage: { input: {} } } })),
    ]);
    await store.saveRun(finishedRun('r2'));
    expect(await store.listRuns()).toHaveLength(2);
  });

  it('holds maxRuns runs in memory, the oldest leaving first, and still lists and reads them all', async () => {
    const { store, storeDir, hooks } = await scratchStore({ maxRuns: 2 });
    for (const at of [3, 1, 4, 2]) recordTurn(hooks, { runId: `r${at}`, at });
    expect(await store.listRuns()).toHaveLength(4);
    for (const runId of ['r1', 'r2', 'r3', 'r4']) expect(await store.getCheckpoints(runId)).toHaveLength(14);

    const cache = new RunCache(new RunFiles(storeDir, expect.unreachable), 2);
    for (const runId of ['r3', 'r1', 'r4']) cache.run(runId);
    expect(cache.runIds).toEqual(['r3', 'r4']);
  });

  it('writes three files a run, only ever appends to two of them, and lets only the owner in', async () => {
    const { store, hooks, storeDir } = await scratchStore({ storeDir: join(scratchDir(), 'new', 'runs') });
    const file = (name) => join(storeDir, 'r1', name);
    recordTurn(hooks, { runId: 'r1', end: false });
    await store.current();
    const earlier = readFileSync(file('checkpoints.jsonl'), 'utf8');
    hooks.agentEnd({ runId: 'r1' });
    await store.textSearch.indexed();

    expect(readdirSync(join(storeDir, 'r1')).sort()).toEqual(['checkpoints.jsonl', 'run.json', 'tool-ledger.jsonl']);
    expect(readFileSync(file('checkpoints.jsonl'), 'utf8').startsWith(earlier)).toBe(true);
    expect(linesOf(file('checkpoints.jsonl'))).toHaveLength(14);
    expect(linesOf(file('tool-ledger.jsonl')).map((call) => call.toolName)).toEqual([
      'read_notes',
      'execute_sql',
      'save_report',
    ]);
    expect(linesOf(file('run.json'))).toMatchObject([{ v: 3, runId: 'r1', status: 'completed' }]);
    expect(linesOf(file('run.json'))[0]).not.toHaveProperty('checkpoints');
    const names = ['', ...readdirSync(storeDir, { recursive: true })];
    expect(names.filter((name) => statSync(join(storeDir, name)).mode & 0o077)).toEqual([]);
  });

  it('stores a history once, however many runs repeat it', async () => {
    const { hooks, storeDir, close } = await scratchStore();
    const history = Array.from({ length: 50 }, (_, n) => userMessage(noise(n, 20_000)));
    for (let n = 0; n < 20; n += 1) recordTurn(hooks, { runId: `r${n}`, history });
    await close();
    expect(bytesIn(storeDir)).toBeLessThan(1.5 * 50 * 20_000);
  });

  it('writes everything that waits when it is closed', async () => {
    const first = await scratchStore();
    for (let n = 0; n < 200; n += 1) recordTurn(first.hooks, { runId: `r${n}`, prompt: noise(n, 2000) });
    await first.close();

    const { store } = await scratchStore({ storeDir: first.storeDir });
    expect((await store.listRuns()).map((run) => run.totals.checkpoints)).toEqual(Array(200).fill(14));
  });

  it('lets two stores in one process share a folder, even while one is closing', async () => {
    const first = await scratchStore();
    for (let n = 0; n < 20; n += 1) recordTurn(first.hooks, { runId: `r${n}` });
    const closing = first.close();
    const { store } = await scratchStore({ storeDir: first.storeDir });
    await closing;
    await store.saveRun(finishedRun('late'));
    expect(await store.listRuns()).toHaveLength(21);
  });
});

describe('awkward values', () => {
  async function resultAfterRestart(result, fields = {}) {
    const first = await scratchStore();
    first.hooks.llmInput({ runId: 'r1', prompt: 'go', ...fields });
    first.hooks.afterToolCall({ runId: 'r1', toolCallId: 'c', toolName: 't', args: result, result, ...fields });
    first.hooks.agentEnd({ runId: 'r1' });
    await first.close();
    expect(first.logger.lines.filter((line) => !line.includes('had a bad value'))).toEqual([]);
    const { store } = await scratchStore({ storeDir: first.storeDir });
    const { run, checkpoints, contexts } = await readWhole(store, 'r1');
    expect(run.status).toBe('completed');
    expect(contexts.at(-1).messages.at(-1)).toEqual(checkpoints[2].result);
    return checkpoints[2];
  }

  it.each([
    ['a 20 MB tool result', () => [{ type: 'text', text: noise(1, 20_000_000) }]],
    [
      'an image',
      () => [{ type: 'image', mimeType: 'image/png', data: Buffer.from(noise(2, 500_000)).toString('base64') }],
    ],
    ['lone surrogates and NULs', () => [{ type: 'text', text: `\ud83d a\0b \udc00${'\ud800'.repeat(400)}` }]],
  ])('%s is read back exactly', async (_, blocks) => {
    const content = blocks();
    const { result } = await resultAfterRestart({ content });
    expect(JSON.stringify(result.content) === JSON.stringify(content)).toBe(true);
  });

  it('cycles and BigInts are marked in their place', async () => {
    const value = { big: 10n ** 20n, kept: 1 };
    value.self = value;
    const { args } = await resultAfterRestart(value);
    expect(args).toEqual({ big: '[BigInt 100000000000000000000]', kept: 1, self: '[Circular]' });
  });

  it('nonsense in the small fields does not stop the recording', async () => {
    const checkpoint = await resultAfterRestart('ok', { at: Number.NaN, durationMs: 5n, toolName: { odd: true } });
    expect(checkpoint).toMatchObject({ createdAt: expect.any(Number), durationMs: expect.any(Number) });
  });
});
