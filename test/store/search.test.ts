import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RunWriter } from '../../src/recording/run-writer.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { inherit, noise } from './helpers.ts';

const matched = (hit) => hit.snippet.slice(hit.matchStart, hit.matchStart + hit.matchLength);
const say = (hooks, runId, text, facts = {}) => recordTurn(hooks, { runId, prompt: '-', steps: [{ text }], ...facts });

describe.each(['before', 'after'])('a search %s the index has caught up', (when) => {
  async function searchable() {
    const scratch = await scratchStore();
    const find = async (text, query = {}) => {
      if (when === 'after') await scratch.store.textSearch.indexed();
      return scratch.store.textSearch.search({ text, limit: 1000, ...query });
    };
    return { ...scratch, find };
  }

  it('finds prompts, replies, arguments and results, once a checkpoint and in any case', async () => {
    const { hooks, find, logger } = await searchable();
    recordTurn(hooks, { runId: 'r1' });
    const hits = await find('EVENU', { first: 'oldest' });

    expect(hits.map((hit) => [hit.field, matched(hit)])).toEqual([
      ['prompt', 'evenu'],
      ['args', 'evenu'],
      ['reply', 'evenu'],
    ]);
    expect(await find('was busy')).toMatchObject([{ runId: 'r1', field: 'result', snippet: 'Q3 was busy.' }]);
    expect(await find('/notes/q3')).toMatchObject([{ field: 'args' }]);
    expect(await find('revenue report')).toEqual([]);
    expect(await find('')).toEqual([]);
    expect(logger.lines).toEqual([]);
  });

  it.each(['收入', '入', '季度收入为', '零', '为零', 'ΟΔΟΣ', 'İz', '😀', 'zq', 'Ж'])('finds %s', async (text) => {
    const { hooks, find, logger } = await searchable();
    say(hooks, 'other', 'nothing of the kind');
    say(hooks, 'r1', 'İİ izmir οδοσήμανση 😀 zq ж 第三季度收入为零');

    const hits = await find(text);
    expect(hits.map((hit) => hit.runId)).toEqual(['r1']);
    expect(matched(hits[0])).toHaveLength(text.length);
    expect(await find('支出')).toEqual([]);
    expect(logger.lines).toEqual([]);
  });

  it.each([
    '"',
    '""',
    'a OR b',
    'NEAR(x y)',
    'x*',
    '%_',
    "'; DROP TABLE runs;--",
    'C:\\tmp\\"a"',
    'a\0b',
    '^.$',
    ' \n ',
  ])('takes %j as text', async (text) => {
    const { hooks, find, logger } = await searchable();
    say(hooks, 'other', 'a b x y xyz');
    recordTurn(hooks, { runId: 'r1', steps: [{ calls: [{ tool: 't', args: { value: `<${text}>` } }] }] });

    expect((await find(text)).map((hit) => [hit.runId, matched(hit)])).toEqual([['r1', text]]);
    expect(logger.lines).toEqual([]);
  });

  it('finds a text wherever it lies in a long result', async () => {
    const { hooks, find } = await searchable();
    const needle = `NEEDLE-${'0123456789'.repeat(10)}`;
    const offsets = [0, 16_300, 16_380, 16_384, 262_100, 300_000];
    for (const at of offsets) say(hooks, `at${at}`, noise(at, at) + needle);

    const hits = await find(needle, { first: 'oldest' });
    expect(hits.map((hit) => [hit.runId, matched(hit)])).toEqual(offsets.map((at) => [`at${at}`, needle]));
  });

  it('pages from either end, across what is indexed and what is not, and obeys the filter', async () => {
    const { hooks, find, store } = await searchable();
    const ids = Array.from({ length: 260 }, (_, n) => `r${n}`);
    for (const [n, runId] of ids.entries()) {
      if (n === 230) await find('warm');
      say(hooks, runId, `common ${n}`, { agentId: n % 100 === 0 ? 'rare' : 'main' });
    }
    for (const [first, cursor, expected] of [
      ['oldest', 'newerThan', ids],
      ['newest', 'olderThan', ids.toReversed()],
    ]) {
      const hits = [];
      for (let page = 0; page < 3; page += 1) {
        hits.push(
          ...(await store.textSearch.search({ text: 'common', first, limit: 110, [cursor]: hits.at(-1)?.seq })),
        );
      }
      expect(hits.map((hit) => hit.runId)).toEqual(expected);
    }
    expect((await find('co', { filter: { agentId: 'rare' } })).map((hit) => hit.runId)).toEqual(['r200', 'r100', 'r0']);
  });

  it('shows an inherited step in the fork only when its source is not searched', async () => {
    const { hooks, find, store } = await searchable();
    say(hooks, 'source', 'heirloom');
    await inherit(store, 'source', 'fork');
    const runsOf = async (query) => (await find('heirloom', query)).map((hit) => hit.runId);

    expect(await runsOf({})).toEqual(['source']);
    expect(await runsOf({ filter: { runId: 'fork' } })).toEqual(['fork']);
    expect(await runsOf({ filter: { mode: 'fork' } })).toEqual(['fork']);
    await store.upkeep.deleteRun('source');
    expect(await runsOf({})).toEqual(['fork']);
  });

  it('shows a replayed step in the fork only if its text is not in the source', async () => {
    const { hooks, find, store } = await searchable();
    say(hooks, 'source', 'heirloom');
    const recorded = await store.getCheckpoints('source');
    const run = { runId: 'fork', mode: 'fork', status: 'running', startedAt: Date.now(), parentRunId: 'source' };
    const writer = new RunWriter(store.writer, run);
    for (const checkpoint of recorded) writer.copy(checkpoint, { origin: 'REPLAYED' }, true);
    writer.toolCall({ toolCallId: 'c', toolName: 'read', args: { path: 'heirlooms.md' }, origin: 'REPLAYED' });

    expect((await find('heirloom')).map(({ runId, field }) => [runId, field])).toEqual([
      ['fork', 'args'],
      ['source', expect.any(String)],
    ]);
  });

  it('agrees with a plain scan for any text', async () => {
    const { hooks, find, logger } = await searchable();
    const text = (maxLength) => fc.string({ unit: fc.constantFrom(...'aAbB "*收入😀\n'), minLength: 1, maxLength });
    const replies = await fc.sample(text(20), { seed: 6, numRuns: 40 });
    for (const [n, reply] of replies.entries()) say(hooks, `r${n}`, reply);

    const agrees = fc.property(text(4), async (query) => {
      const expected = replies.flatMap((reply, n) =>
        reply.toLowerCase().includes(query.toLowerCase()) ? [`r${n}`] : [],
      );
      const hits = (await find(query, { first: 'oldest' })).filter((hit) => hit.field !== 'systemPrompt');
      expect(hits.map((hit) => hit.runId)).toEqual(expected);
    });
    await fc.assert(agrees, { seed: 6, numRuns: 200 });
    expect(logger.lines).toEqual([]);
  });
});

describe('the search index', () => {
  it.each([
    ['deleted', (path) => rmSync(path)],
    ['damaged', (path) => writeFileSync(path, noise(1, 20_000))],
  ])('is built again when it was %s', async (_, spoil) => {
    const first = await scratchStore();
    recordTurn(first.hooks, { runId: 'r1' });
    await first.store.textSearch.indexed();
    await first.close();
    spoil(join(first.storeDir, '.store', 'search.db'));

    const { store } = await scratchStore({ storeDir: first.storeDir });
    expect(await store.textSearch.search({ text: 'busy', limit: 5 })).toHaveLength(1);
    await store.textSearch.indexed();
    expect(await store.textSearch.search({ text: 'busy', limit: 5 })).toHaveLength(1);
    expect((await store.upkeep.status()).bytes.search).toBeGreaterThan(20_000);
  });

  it('fills by itself, in the background', async () => {
    const { store, hooks } = await scratchStore();
    say(hooks, 'r1', noise(1, 200_000));
    await expect
      .poll(async () => (await store.upkeep.status()).bytes.search, { timeout: 20_000 })
      .toBeGreaterThan(100_000);
  });
});
