import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { finishedRun, inherit } from './helpers.ts';

const idsOf = (runs) => runs.map((run) => run.runId);

describe('the queries of the back end', () => {
  it('filter, page and count as a plain scan does, after updates and deletions', async () => {
    const { store } = await scratchStore();
    const pick = fc.constantFrom;
    const labels = {
      status: pick('completed', 'failed'),
      mode: pick('live', 'fork', 'import'),
      agentId: pick('a', 'b'),
      sessionKey: pick('s', "s'%"),
      trigger: pick('user', 'heartbeat'),
      channel: pick('x', 'y'),
      parentRunId: pick('p', 'q'),
      spawnedByRunId: pick('p', 'q'),
      pinned: fc.boolean(),
    };
    const fields = fc.record(
      { ...labels, model: pick('m', 'one/m', 'two/m', 'two/n'), startedAt: fc.nat(9) },
      { requiredKeys: [] },
    );
    const samples = await fc.sample(fields, { seed: 6, numRuns: 160 });
    for (const [n, sample] of samples.entries()) {
      if (n < 120) await store.saveRun(finishedRun(`r${n}`, sample));
      else await store.updateRun(`r${n - 120}`, sample);
    }
    await store.backend.deleteRuns(['r1', 'r50', 'r51', 'r52', 'r119']);
    const all = (await store.listRuns()).sort((a, b) => a.startedAt - b.startedAt || (a.runId < b.runId ? -1 : 1));
    const holds = {
      pinned: (run, value) => (run.pinned ?? false) === value,
      model: (run, value) => run.model === value || run.model?.endsWith(`/${value}`),
      isFork: (run, value) => (run.mode === 'fork') === value,
      hideHeartbeats: (run, value) =>
        !value || run.mode === 'fork' || `${run.trigger} ${run.status}` !== 'heartbeat completed',
      startedAfter: (run, value) => run.startedAt >= value,
      startedBefore: (run, value) => run.startedAt < value,
      idPrefix: (run, value) => run.runId.startsWith(value),
    };
    const conditions = {
      ...labels,
      ...{ model: pick('m', 'two/m', 'none'), isFork: fc.boolean(), hideHeartbeats: fc.boolean() },
      ...{ startedAfter: fc.nat(9), startedBefore: fc.nat(9), idPrefix: pick('r1', 'r%'), runId: pick('r7', 'nope') },
    };
    const condition = fc.oneof(...Object.entries(conditions).map(([key, value]) => fc.tuple(fc.constant(key), value)));

    const agrees = fc.property(fc.array(condition, { maxLength: 3 }).map(Object.fromEntries), async (filter) => {
      const expected = all.filter((run) =>
        Object.entries(filter).every(([key, value]) => (holds[key] ? holds[key](run, value) : run[key] === value)),
      );
      const middle = expected[2] ?? { startedAt: 1e9, runId: '' };
      const pages = await store.backend.query([
        { filter },
        { filter, first: 'oldest', newerThan: middle, limit: 4 },
        { filter, olderThan: middle },
      ]);
      expect(pages).toEqual([expected.toReversed(), expected.slice(3, 7), expected.slice(0, 2).reverse()]);
      expect(await store.backend.count([filter])).toEqual([expected.length]);
      expect((await store.backend.stats(filter)).runs).toBe(expected.length);
    });
    await fc.assert(agrees, { seed: 6, numRuns: 300 });
  });

  it('find runs by a tool that is rare or common, that failed, or that never returned', async () => {
    const { store, hooks } = await scratchStore();
    const many = Array.from({ length: 250 }, () => ({ tool: 'common' }));
    recordTurn(hooks, { runId: 'r1', at: 1, steps: [{ calls: [...many, { tool: 'rare' }] }] });
    recordTurn(hooks, { runId: 'r2', at: 2, steps: [{ calls: [{ tool: 'common', isError: true }] }] });
    hooks.beforeToolCall({ runId: 'r3', at: 3, toolCallId: 'c', toolName: 'rare' });
    const filters = [{ tool: 'common' }, { tool: 'rare' }, { failedTool: 'common' }, { failedTool: 'rare' }];
    const backend = await store.current();

    const pages = await backend.query(filters.map((filter) => ({ filter })));
    expect(pages.map(idsOf)).toEqual([['r2', 'r1'], ['r3', 'r1'], ['r2'], []]);
    expect(await backend.count(filters)).toEqual([2, 2, 1, 0]);
    expect(await backend.count(filters.map((filter) => ({ ...filter, mode: 'live' })))).toEqual([2, 2, 1, 0]);
    await backend.deleteRun('r1');
    expect(await backend.count(filters)).toEqual([1, 1, 1, 0]);
    await backend.deleteRun('r2');
    expect(await backend.count(filters)).toEqual([0, 1, 0, 0]);
  });

  it('add up tokens and tool calls only where they really happened', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1' });
    recordTurn(hooks, { runId: 'r2', steps: [{ calls: [{ tool: 'save_report', isError: true }] }, { error: 'boom' }] });
    await inherit(store, 'r1', 'fork');

    expect(await (await store.current()).stats({})).toEqual({
      ...{ runs: 3, failures: 1, usage: { input: 500, output: 50, cacheRead: 25, cacheWrite: 0, total: 575 } },
      findings: [],
      tools: [
        { name: 'save_report', calls: 2, errors: 1, p50Ms: 7, p95Ms: 7 },
        { name: 'execute_sql', calls: 1, errors: 0, p50Ms: 7, p95Ms: 7 },
        { name: 'read_notes', calls: 1, errors: 0, p50Ms: 7, p95Ms: 7 },
      ],
    });
  });

  it('give every change after a cursor once, in order, whatever another listener does', async () => {
    const { store, hooks } = await scratchStore();
    let told = 0;
    store.backend.onChange(() => JSON.parse('{'));
    store.backend.onChange(() => told++);
    for (const runId of ['r1', 'r2']) recordTurn(hooks, { runId });
    await store.updateRun('r1', { pinned: true });
    const { backend } = store;

    const seen = [];
    for (let cursor = 0; cursor < backend.lastSeq; ) {
      const { items, scannedTo } = await backend.checkpointsAfter(cursor, {}, 5);
      seen.push(...items.map(({ item }) => item));
      cursor = scannedTo;
    }
    expect(seen).toEqual((await backend.headers(['r1', 'r2'])).flat());
    expect((await backend.checkpointsAfter(0, { runId: 'r2' }, 99)).items).toHaveLength(14);
    expect((await backend.runsChangedAfter(0, {}, 9)).items.map(({ item }) => item.runId)).toEqual(['r2', 'r1']);
    expect(await backend.revisions(['r1', 'nope'])).toEqual([backend.lastSeq, undefined]);
    expect(await backend.locate([seen[20].checkpointId, 'nope'])).toEqual(['r2', undefined]);
    expect(await backend.checkpointIdsStartingWith(seen[3].checkpointId.slice(0, -1), 5)).toEqual([
      seen[3].checkpointId,
    ]);
    expect(told).toBeGreaterThan(0);
  });
});
