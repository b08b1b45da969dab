import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { fork, idsOf, type OpenBackend, record, saveRun, write } from './support.ts';

const pick = fc.constantFrom;
const LABELS = {
  status: pick('completed', 'failed'),
  mode: pick('live', 'fork', 'import'),
  agentId: pick('a', 'b'),
  sessionKey: pick('s', "s'%"),
  trigger: pick('user', 'heartbeat'),
  channel: pick('x', 'y'),
  parentRunId: pick('p', 'q'),
  spawnedByRunId: pick('p', 'q'),
  experimentId: pick(undefined, undefined, 'e', 'f'),
  pinned: fc.boolean(),
  background: fc.boolean(),
};
const FIELDS = {
  ...LABELS,
  model: pick('m', 'one/m', 'two/m', 'two/n'),
  startedAt: fc.nat(9),
  findingKinds: fc.subarray(['loop', 'retry', 'idle_heartbeat']),
};
const CONDITIONS = {
  ...LABELS,
  model: pick('m', 'two/m', 'none'),
  isFork: fc.boolean(),
  hasParent: fc.boolean(),
  hideHeartbeats: fc.boolean(),
  includeTrials: fc.boolean(),
  finding: pick('loop', 'none'),
  anyFinding: fc.boolean(),
  startedAfter: fc.nat(9),
  startedBefore: fc.nat(9),
  idPrefix: pick('r1', 'r%'),
  runId: pick('r7', 'nope'),
};
const HOLDS = {
  pinned: (run, value) => (run.pinned ?? false) === value,
  background: (run, value) => (run.background ?? false) === value,
  model: (run, value) => run.model === value || run.model?.endsWith(`/${value}`),
  isFork: (run, value) => (run.mode === 'fork') === value,
  hasParent: (run, value) => (run.parentRunId !== undefined) === value,
  hideHeartbeats: (run, value) =>
    !value || run.mode === 'fork' || `${run.trigger} ${run.status}` !== 'heartbeat completed',
  includeTrials: () => true,
  finding: (run, value) => run.findingKinds?.includes(value),
  anyFinding: (run, value) => (run.findingKinds ?? []).some((kind) => kind !== 'idle_heartbeat') === value,
  startedAfter: (run, value) => run.startedAt >= value,
  startedBefore: (run, value) => run.startedAt < value,
  idPrefix: (run, value) => run.runId.startsWith(value),
};

function fits(run, filter) {
  const showsTrials = filter.includeTrials || filter.experimentId || filter.runId || filter.idPrefix;
  const holds = ([key, value]) => value === undefined || (HOLDS[key] ? HOLDS[key](run, value) : run[key] === value);
  return (showsTrials || !run.experimentId) && Object.entries(filter).every(holds);
}

export function reading(open: OpenBackend): void {
  it('filters, pages and counts as a plain scan does, after updates and deletions', async () => {
    const { backend } = await open();
    const { reader } = backend;
    const samples = await fc.sample(fc.record(FIELDS, { requiredKeys: [] }), { seed: 6, numRuns: 160 });
    for (const [n, sample] of samples.entries()) {
      if (n < 120) await saveRun(backend, `r${n}`, sample);
      else await write(backend, { runId: `r${n - 120}`, patch: sample });
    }
    await backend.upkeep.deleteRuns(['r1', 'r50', 'r51', 'r52', 'r119']);
    const all = (await reader.runs(samples.map((_, n) => `r${n}`)))
      .filter(Boolean)
      .sort((a, b) => a.startedAt - b.startedAt || (a.runId < b.runId ? -1 : 1));
    const condition = fc.oneof(...Object.entries(CONDITIONS).map(([key, value]) => fc.tuple(fc.constant(key), value)));

    const agrees = fc.property(fc.array(condition, { maxLength: 3 }).map(Object.fromEntries), async (filter) => {
      const expected = all.filter((run) => fits(run, filter));
      const middle = expected[2] ?? { startedAt: 1e9, runId: '' };
      const pages = await reader.query([
        { filter },
        { filter, first: 'oldest', newerThan: middle, limit: 4 },
        { filter, olderThan: middle },
      ]);
      expect(pages.map(idsOf)).toEqual(
        [expected.toReversed(), expected.slice(3, 7), expected.slice(0, 2).reverse()].map(idsOf),
      );
      expect(await reader.count([filter])).toEqual([expected.length]);
      expect((await reader.stats(filter)).runs).toBe(expected.length);
    });
    await fc.assert(agrees, { seed: 6, numRuns: 300 });
  });

  it('finds runs by a tool that is rare or common, that failed, or that never returned', async () => {
    const { backend } = await open();
    const many = Array.from({ length: 250 }, () => ({ tool: 'common', exitCode: 0 }));
    await record(backend, 'r1', { calls: [...many, { tool: 'rare' }] });
    await record(backend, 'r2', { calls: [{ tool: 'common', isError: true }] });
    await record(backend, 'r3', { calls: [{ tool: 'rare', unanswered: true }] });
    await record(backend, 'r4', { calls: [{ tool: 'exec', exitCode: 2 }] });
    await record(backend, 'trial', { experimentId: 'e', calls: [{ tool: 'common', isError: true }] });
    const expected = new Map([
      [{ tool: 'common' }, ['r2', 'r1']],
      [{ tool: 'rare' }, ['r3', 'r1']],
      [{ failedTool: 'common' }, ['r2']],
      [{ failedTool: 'rare' }, []],
      [{ failedTool: 'exec' }, ['r4']],
      [{ anyToolFailed: true }, ['r4', 'r2']],
      [{ anyToolFailed: false }, ['r3', 'r1']],
    ]);
    const filters = [...expected.keys()];

    for (const deleted of [[], ['r1'], ['r1', 'r2']]) {
      await backend.upkeep.deleteRuns(deleted);
      const left = [...expected.values()].map((ids) => ids.filter((id) => !deleted.includes(id)));
      expect((await backend.reader.query(filters.map((filter) => ({ filter })))).map(idsOf)).toEqual(left);
      for (const more of [{}, { mode: 'live' }]) {
        const counts = await backend.reader.count(filters.map((filter) => ({ ...filter, ...more })));
        expect(counts).toEqual(left.map((ids) => ids.length));
      }
    }
  });

  it("gives a session's turns in the order of writing, whatever the clock said", async () => {
    const { backend, reopen } = await open();
    for (const [runId, startedAt] of Object.entries({ one: 500, two: 900, three: 100 })) {
      await record(backend, runId, { startedAt, sessionKey: 's' });
    }
    await write(backend, { runId: 'one', patch: { pinned: true } });
    const turns = { filter: { sessionKey: 's' }, order: 'written' };
    const pages = await (await reopen()).reader.query([
      turns,
      { ...turns, olderThan: { runId: 'three', startedAt: 100 }, limit: 1 },
      { ...turns, newerThan: { runId: 'two', startedAt: 900 }, first: 'oldest' },
      { order: 'written', limit: 1 },
    ]);
    expect(pages.map(idsOf)).toEqual([['three', 'two', 'one'], ['two'], ['three'], ['three']]);
  });

  it('lists sessions, the latest first, without forks', async () => {
    const { backend } = await open();
    await saveRun(backend, 'a1', { sessionKey: 'a', startedAt: 1, status: 'failed' });
    await saveRun(backend, 'a2', { sessionKey: 'a', startedAt: 5 });
    await saveRun(backend, 'b', { sessionId: 'b', mode: 'import', startedAt: 7 });
    await saveRun(backend, 'fork', { sessionKey: 'a', mode: 'fork', startedAt: 9 });
    await saveRun(backend, 'none');
    const a = { key: 'a', mode: 'live', lastStartedAt: 5 };
    const sessions = (query) => backend.reader.sessions({ limit: 9, ...query });

    expect(await sessions({})).toEqual([{ key: 'b', mode: 'import', lastStartedAt: 7 }, a]);
    expect(await sessions({ offset: 1 })).toEqual([a]);
    expect(await sessions({ filter: { sessionKey: 'a' } })).toEqual([a]);
    expect(await sessions({ filter: { status: 'failed' } })).toEqual([{ ...a, lastStartedAt: 1 }]);
    expect(await backend.reader.countSessions({})).toBe(2);
  });

  it('adds up tokens and tool calls only where they really happened, and counts findings', async () => {
    const { backend } = await open();
    await record(backend, 'r1', {
      calls: [{ tool: 'save' }, { tool: 'read', exitCode: 3 }],
      findingKinds: ['loop', 'retry'],
    });
    await record(backend, 'r2', { calls: [{ tool: 'save', isError: true }], failure: 'boom', findingKinds: ['retry'] });
    await record(backend, 'trial', { experimentId: 'e', calls: [{ tool: 'save' }] });
    await fork(backend, 'r1', 'fork');

    expect(await backend.reader.stats({})).toEqual({
      runs: 3,
      failures: 1,
      usage: { input: 400, output: 40, cacheRead: 0, cacheWrite: 0, total: 440 },
      tools: [
        { name: 'save', calls: 2, errors: 1, p50Ms: 7, p95Ms: 7 },
        { name: 'read', calls: 1, errors: 1, p50Ms: 7, p95Ms: 7 },
      ],
      findings: [
        { kind: 'retry', runs: 2 },
        { kind: 'loop', runs: 1 },
      ],
    });
  });

  it('answers a batch in its order, with gaps for what it does not have', async () => {
    const { backend } = await open();
    const { reader } = backend;
    await record(backend, 'r', { experimentId: 'e' });
    const [none, headers] = await reader.headers(['nope', 'r']);
    const { checkpointId, context, refs } = headers[3];

    expect(none).toEqual([]);
    expect(await reader.runs(['nope', 'r'])).toMatchObject([undefined, { runId: 'r' }]);
    expect(await reader.locate([checkpointId, 'nope'])).toEqual(['r', undefined]);
    expect(await reader.contextRefs(['nope', checkpointId])).toEqual([undefined, context]);
    expect(await reader.checkpointIdsStartingWith(checkpointId.slice(0, -1), 5)).toEqual([checkpointId]);
    expect(await reader.revisions(['r', 'nope'])).toEqual([await backend.changes.latestSeq(), undefined]);
    expect(await reader.messageHashes(context, 1, 3)).toEqual([headers[1].refs.output, refs.output]);
  });

  it('shows a run with a status or a time that makes no sense as well as it can', async () => {
    const { backend } = await open();
    await saveRun(backend, 'r', { status: 'success', startedAt: 1.7e18, endedAt: 'soon' });
    const [runs] = await backend.reader.query([{ filter: { status: 'completed' } }]);
    expect(runs).toEqual([{ runId: 'r', mode: 'live', status: 'completed', startedAt: 1.7e12 }]);
  });

  it('stops a read whose caller has left', async () => {
    const { backend } = await open();
    const { reader } = backend;
    await record(backend, 'r');
    const [run] = await reader.runs(['r']);
    const leaving = new AbortController();
    const { signal } = leaving;
    const reads = Promise.allSettled([
      reader.runs(['r', 'r'], signal),
      reader.headers(['r', 'r'], signal),
      reader.contents([run.prompt.ref], signal),
      reader.values([run.prompt.ref], signal),
      reader.query([{}], signal),
      reader.count([{}], signal),
      reader.stats({}, signal),
      backend.textSearch.search({ text: 'prompt', limit: 5, signal }),
    ]);
    leaving.abort('left');
    expect((await reads).map(({ reason }) => reason)).toEqual(Array(8).fill('left'));
    expect((await backend.upkeep.status()).warnings).toEqual([]);
  });
}
