import { describe, expect, it } from 'vitest';
import { fork, idsOf, type OpenBackend, record } from './support.ts';

export function searching(open: OpenBackend): void {
  describe.each(['just after the writes', 'after a restart'])('%s', (when) => {
    async function searchable(fill) {
      const opened = await open();
      await fill(opened.backend);
      const backend = when === 'after a restart' ? await opened.reopen() : opened.backend;
      return { backend, find: (text, query) => backend.textSearch.search({ text, limit: 999, ...query }) };
    }

    it('finds any part of a prompt, a reply, arguments or a result, in any case, newest first', async () => {
      const calls = [{ tool: 'read', args: { path: 'C:\\Peru' }, result: 'Lima, PERU' }];
      const { find } = await searchable((backend) =>
        record(backend, 'r', { prompt: 'peru?', reply: '秘鲁 Peru', calls }),
      );
      const hits = await find('erU');

      expect(hits.map(({ field }) => field)).toEqual(['reply', 'result', 'args', 'prompt']);
      expect(hits[1]).toMatchObject({ runId: 'r', snippet: 'Lima, PERU', matchStart: 7, matchLength: 3 });
      for (const text of ['鲁', 'c:\\p']) expect(await find(text)).toHaveLength(1);
      for (const text of ['', 'p%u', 'peru OR lima']) expect(await find(text)).toEqual([]);
    });

    it.each([
      ['one text', () => 'needle'],
      ['many texts', (n) => `needle ${n}`],
    ])('pages through %s from either end', async (_, resultOf) => {
      const calls = Array.from({ length: 450 }, (_, n) => ({ tool: 't', result: n % 9 ? resultOf(n) : `hay ${n}` }));
      const { find } = await searchable((backend) => record(backend, 'r', { calls }));
      const all = await find('needle');

      expect(all).toHaveLength(400);
      expect(await find('needle', { first: 'oldest' })).toEqual(all.toReversed());
      expect(await find('needle', { olderThan: all[9].seq, limit: 250 })).toEqual(all.slice(10, 260));
      expect(await find('needle', { newerThan: all[9].seq })).toEqual(all.slice(0, 9));
    });

    it('shows an inherited step in the fork only when its source is not searched', async () => {
      const { backend, find } = await searchable(async (filling) => {
        await record(filling, 'source', { reply: 'heirloom' });
        await fork(filling, 'source', 'fork');
        await fork(filling, 'source', 'trial', { experimentId: 'e' });
      });
      const runsOf = async (filter) => idsOf(await find('heirloom', { filter }));

      expect(await runsOf({})).toEqual(['source']);
      expect(await runsOf({ mode: 'fork' })).toEqual(['fork']);
      expect(await runsOf({ runId: 'trial' })).toEqual(['trial']);
      await backend.upkeep.deleteRun('source');
      expect(await runsOf({})).toEqual(['fork']);
      expect(await runsOf({ includeTrials: true })).toEqual(['trial', 'fork']);
    });

    it('finds errors, and runs by their id or its start', async () => {
      const { find } = await searchable(async (backend) => {
        await record(backend, 'nightly-report-1', { prompt: 'go', reply: 'no', failure: 'Rate limit: "429"\0' });
        await record(backend, 'nightly-report-2', { prompt: 'go', reply: 'see nightly-report-1' });
        await record(backend, 'r', { prompt: 'go', reply: 'no' });
      });
      const found = async (text, query) => (await find(text, query)).map(({ runId, field }) => `${runId} ${field}`);

      expect(await found('limit: "429')).toEqual(['nightly-report-1 error']);
      expect(await found('nightly-')).toEqual([
        'nightly-report-2 reply',
        'nightly-report-2 runId',
        'nightly-report-1 runId',
      ]);
      expect(await found('nightly-', { first: 'oldest', limit: 1 })).toEqual(['nightly-report-1 runId']);
      expect(await found('nightly')).toEqual(['nightly-report-2 reply']);
      expect(await found('r', { limit: 1 })).toEqual(['r runId']);
    });

    it('finds each distinct system prompt once, where a searched run first used it', async () => {
      const { backend, find } = await searchable(async (filling) => {
        const prompts = { r1: 'Be terse.', r2: 'Be terse.', r3: 'Be very terse.', r4: 'Be terse.', r5: 'Chat.' };
        for (const [runId, system] of Object.entries(prompts)) await record(filling, runId, { system, agentId: runId });
        await fork(filling, 'r1', 'fork');
      });
      const hits = await find('TERSE');

      expect(hits).toMatchObject([
        { runId: 'r3', field: 'systemPrompt', snippet: 'Be very terse.', matchStart: 8 },
        { runId: 'r1', field: 'systemPrompt' },
      ]);
      expect(await find('terse', { limit: 1 })).toEqual([hits[0]]);
      expect(await find('terse', { olderThan: hits[0].seq })).toEqual([hits[1]]);
      expect(idsOf(await find('terse', { filter: { agentId: 'r4' } }))).toEqual(['r4']);
      await backend.upkeep.deleteRun('r1');
      expect(idsOf(await find('terse'))).toEqual(['r3', 'r2']);
    });

    it('still finds a text that a deleted run shared, or that is recorded again', async () => {
      const { backend, find } = await searchable(async (filling) => {
        for (const runId of ['r1', 'r2', 'r3']) await record(filling, runId, { reply: 'shared' });
      });
      const [hits] = await Promise.all([find('shared'), backend.upkeep.deleteRun('r2')]);

      expect(idsOf(hits).filter((runId) => runId !== 'r2')).toEqual(['r3', 'r1']);
      expect(idsOf(await find('shared'))).toEqual(['r3', 'r1']);
      await backend.upkeep.deleteRuns(['r1', 'r3']);
      await record(backend, 'r1', { reply: 'shared' });
      expect(idsOf(await find('shared'))).toEqual(['r1']);
    });
  });
}
