import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { DAY_MS } from '../../../src/client/amounts.ts';
import { HARMS } from '../../../src/model/finding.ts';
import { harmOf, problemIdOf, problemsOf } from '../../../src/model/problem.ts';
import { idsOf, type OpenBackend, saveRun, write } from './support.ts';

const pick = fc.constantFrom;
const cause = (kind, key, wasted?) => ({ kind, cause: key, title: key, wasted });
const spent = (total, cost?) => ({ usage: { input: total, output: 0, cacheRead: 0, cacheWrite: 0, total, cost } });
const CAUSES = [
  cause('loop', 'read'),
  cause('loop', 'exec'),
  cause('false_success', 'backup'),
  cause('idle_heartbeat', '', { tokens: 7, cost: 0.25 }),
];
const RUN = fc.record(
  {
    status: pick('completed', 'failed', 'running'),
    error: pick('429 after 12 ms, request req_81', '429 after 907 ms, request req_2', 'no key'),
    mode: pick('live', 'live', 'import', 'fork'),
    agentId: pick('a', 'b'),
    startedAt: fc.nat(9).map((half) => (half * DAY_MS) / 2),
    endedAt: pick(5 * DAY_MS, 6 * DAY_MS),
    causes: fc.subarray(CAUSES),
    totals: pick(spent(10), spent(20, 0.5), spent(40, 0.125)),
  },
  { requiredKeys: [] },
);
const sum = (amounts) => amounts.reduce((total, amount) => total + (amount ?? 0), 0);

/** Runs that were written, changed and deleted, and those of them that are left, oldest first. */
async function churned(open: OpenBackend) {
  const { backend, reopen } = await open();
  const samples = await fc.sample(RUN, { seed: 24, numRuns: 120 });
  for (const [n, sample] of samples.entries()) {
    if (n < 80) await saveRun(backend, `r${n}`, sample);
    else await write(backend, { runId: `r${n - 80}`, patch: sample });
  }
  await backend.upkeep.deleteRuns(['r1', 'r2', 'r50', 'r51', 'r79']);
  const runs = (await backend.reader.runs(samples.map((_, n) => `r${n}`)))
    .filter(Boolean)
    .sort((a, b) => a.startedAt - b.startedAt || (a.runId < b.runId ? -1 : 1));
  return { backend, reopen, runs };
}

export function problems(open: OpenBackend): void {
  it('ranks and adds up as a plain scan does, after updates and deletions, with and without a filter', async () => {
    const { backend, runs } = await churned(open);
    for (const filter of [{}, { agentId: 'a' }]) {
      const occurrences = runs
        .filter((run) => !filter.agentId || run.agentId === filter.agentId)
        .flatMap((run) => problemsOf(run).map((problem) => ({ ...problem, run })));
      const groups = Map.groupBy(occurrences, ({ problemId }) => problemId);
      const expected = [...groups]
        .map(([problemId, all]) => ({
          problemId,
          kind: all[0].kind,
          runs: all.length,
          tokens: sum(all.map(({ wasted, run }) => wasted?.tokens ?? run.totals?.usage.total)),
          cost: sum(all.map(({ wasted, run }) => (wasted ?? run.totals?.usage)?.cost)) || undefined,
        }))
        .sort(
          (a, b) =>
            HARMS.indexOf(harmOf(a.kind)) - HARMS.indexOf(harmOf(b.kind)) ||
            b.runs - a.runs ||
            (b.cost ?? 0) - (a.cost ?? 0) ||
            b.tokens - a.tokens ||
            (a.problemId < b.problemId ? -1 : 1),
        );
      expect(expected.length).toBeGreaterThan(5);
      expect(await backend.problems.ranked({ filter, limit: 99 })).toEqual(expected);
      const [first, second] = expected.map(({ problemId }) => problemId);
      const rest = { filter, except: [first] };
      expect(await backend.problems.ranked({ ...rest, offset: 1, limit: 2 })).toEqual(expected.slice(2, 4));
      const counts = [rest, { filter, only: [second, 'none'] }, { filter, only: [] }, { idPrefix: first.slice(0, -1) }];
      expect(await Promise.all(counts.map((query) => backend.problems.count(query)))).toEqual([
        expected.length - 1,
        1,
        0,
        1,
      ]);

      for (const [problem, all] of groups) {
        const its = all.map(({ run }) => run);
        const ofProblem = { ...filter, problem };
        const pages = await backend.reader.query([
          { filter: ofProblem },
          { filter: ofProblem, first: 'oldest', newerThan: its[0], limit: 3 },
        ]);
        expect(pages.map(idsOf)).toEqual([its.toReversed(), its.slice(1, 4)].map(idsOf));
        expect(await backend.reader.count([ofProblem])).toEqual([its.length]);
        const days = [...Map.groupBy(its, (run) => Math.floor(run.startedAt / DAY_MS))];
        expect(await backend.problems.days(problem, 1, filter)).toEqual(
          days.filter(([day]) => day >= 1).map(([day, same]) => ({ day, runs: same.length })),
        );
        const places = [...Map.groupBy(its, (run) => run.agentId)].map(([agentId, same]) => ({
          problemId: problem,
          agentId,
          runs: same.length,
          lastSeenAt: same.at(-1).startedAt,
        }));
        expect(new Set(await backend.problems.places([problem], filter))).toEqual(new Set(places));
      }
    }
  });

  it('forgets a problem with its last run, and keeps the notes on it', async () => {
    const { backend, reopen } = await open();
    const problemId = problemIdOf(CAUSES[0]);
    await saveRun(backend, 'r', { causes: [CAUSES[0]], totals: spent(1e300, 1e300) });
    await backend.problems.saveNote({ problemId, key: 'a', action: 'fixed', at: 1 });
    await backend.problems.saveNote({ problemId, key: 'a', action: 'dismissed', at: 2 });
    await backend.problems.saveNote({ problemId, key: 'b', action: 'fixed', at: 3 });
    await backend.problems.deleteNote(problemId, 'b');
    expect(await backend.problems.count({})).toBe(1);
    await backend.upkeep.deleteRun('r');

    const again = (await reopen()).problems;
    expect([await again.count({}), await again.places([problemId]), await again.days(problemId, 0)]).toEqual([
      0,
      [],
      [],
    ]);
    expect(await again.notes()).toEqual([{ problemId, key: 'a', action: 'dismissed', at: 2 }]);
  });

  it.for([
    ['cost', (run) => run.totals?.usage.cost ?? 0],
    ['tokens', (run) => run.totals?.usage.total ?? 0],
    ['duration', (run) => (run.endedAt ?? run.startedAt) - run.startedAt],
  ])('pages runs by %s, running ones among them', async ([order, measureOf]) => {
    const { backend, runs } = await churned(open);
    const problem = problemIdOf(CAUSES[0]);
    const filters = new Map([
      [{}, () => true],
      [{ agentId: 'a' }, (run) => run.agentId === 'a'],
      [{ problem }, (run) => problemsOf(run).some(({ problemId }) => problemId === problem)],
    ]);
    for (const [filter, fits] of filters) {
      const rising = runs.filter(fits).sort((a, b) => measureOf(a) - measureOf(b));
      const middle = { ...rising[9], measure: measureOf(rising[9]) };
      const pages = await backend.reader.query([
        { filter, order },
        { filter, order, olderThan: middle, limit: 5 },
        { filter, order, newerThan: middle, first: 'oldest', limit: 5 },
      ]);
      expect(pages.map(idsOf)).toEqual(
        [rising.toReversed(), rising.slice(4, 9).reverse(), rising.slice(10, 15)].map(idsOf),
      );
    }
  });

  it('adds up groups, waste and reviews', async () => {
    const { backend } = await open();
    const { reader } = backend;
    const review = (at) => ({ model: 'm', at, state: 'read', ...spent(5, 0.125) });
    await saveRun(backend, 'a', { agentId: 'a', status: 'failed', totals: spent(10, 1), review: review(50) });
    await saveRun(backend, 'fork', { agentId: 'a', mode: 'fork', totals: spent(100, 2), causes: [CAUSES[3]] });
    await saveRun(backend, 'idle', { startedAt: 1_000_000, totals: spent(7), causes: [CAUSES[3]], review: review(70) });

    const byAgent = await reader.groups({}, 'agent');
    expect(byAgent.sort((a, b) => b.runs - a.runs)).toMatchObject([
      { key: 'a', runs: 2, failures: 1, usage: { total: 110, cost: 3 }, agentUsage: { total: 10, cost: 1 } },
      { key: undefined, runs: 1, failures: 0, usage: { total: 7 } },
    ]);
    expect(new Set((await reader.groups({}, 'quarterHour')).map(({ key }) => key))).toEqual(new Set([0, 900_000]));
    expect(await reader.groups({ mode: 'live' }, 'gateway')).toMatchObject([{ key: undefined, runs: 2 }]);
    expect(await reader.waste({})).toEqual({
      idleHeartbeats: { runs: 1, tokens: 7, cost: 0.25 },
      rewrittenCaches: { runs: 0, tokens: 0 },
    });
    const filters = [{}, { startedAfter: 60 }, { startedBefore: 60, agentId: 'a' }, { agentId: 'b' }];
    expect(await Promise.all(filters.map((filter) => reader.reviewSpend(filter)))).toEqual([
      { tokens: 10, cost: 0.25 },
      { tokens: 5, cost: 0.125 },
      { tokens: 5, cost: 0.125 },
      { tokens: 0 },
    ]);
  });
}
