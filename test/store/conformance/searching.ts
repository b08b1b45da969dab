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
