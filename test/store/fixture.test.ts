// The fixture was written by version 0.1.0. Never write it again: users have stores like it, and they must keep opening.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { readWhole } from './helpers.ts';

const LIVE = 'live/季度';
const OPENING = ['第三季度的收入是多少？'.repeat(30), 'Let me find out.', 'Report the revenue', 'Looking it up.'];
const conversation = (saved) => [...OPENING, '[{"sum":0}]', 'Q3 was busy.', '', saved, 'Revenue was 0.'];

describe.each([
  ['as it was left', []],
  ['without its indexes', ['index.db', 'search.db']],
])('a store of format version 1, %s,', (_, removed) => {
  async function openFixture() {
    const storeDir = scratchDir();
    cpSync(join(import.meta.dirname, '..', 'fixtures', 'store-v1'), storeDir, { recursive: true });
    for (const name of removed) rmSync(join(storeDir, '.store', name));
    const scratch = await scratchStore({ storeDir });
    const [fork, live, imported] = await scratch.store.listRuns();
    return { ...scratch, fork, live, imported };
  }

  it('gives its live run, its fork and its import whole', async () => {
    const { store, fork, live, imported, logger } = await openFixture();
    const lastContext = async ({ runId }) => (await readWhole(store, runId)).contexts.at(-1);

    expect(live).toMatchObject({
      runId: LIVE,
      mode: 'live',
      status: 'completed',
      pinned: true,
      totals: { checkpoints: 14 },
    });
    expect(fork).toMatchObject({ mode: 'fork', status: 'completed', parentRunId: LIVE });
    expect(imported).toMatchObject({ mode: 'import', startedAt: Date.UTC(2026, 0, 1) });
    expect((await lastContext(live)).systemPrompt).toBe('You are an analyst.\n'.repeat(1000));
    expect((await lastContext(live)).messages.map(textOf)).toEqual(conversation('saved'));
    expect((await lastContext(fork)).messages.map(textOf)).toEqual(conversation('mocked save'));
    expect((await lastContext(imported)).messages.map(textOf)).toEqual(['What is the capital of Peru?', 'Lima.']);
    expect(await store.getToolLedger(fork.runId)).toMatchObject([
      { toolName: 'read_notes', origin: 'INHERITED', args: { path: '/notes/q3.md' } },
      { toolName: 'execute_sql', origin: 'INHERITED' },
      { toolName: 'save_report', origin: 'MOCKED' },
    ]);
    expect(logger.lines).toEqual([]);
  });

  it('can be searched, added to and deleted from', async () => {
    const { store, hooks, fork, imported } = await openFixture();
    expect(await store.textSearch.search({ text: 'peru', limit: 5 })).toMatchObject([{ runId: imported.runId }]);
    const whole = await readWhole(store, fork.runId);

    recordTurn(hooks, { runId: 'new', prompt: 'Something else', steps: [{ text: 'Yes.' }] });
    await store.updateRun(LIVE, { pinned: false });
    await store.upkeep.deleteRun(LIVE);
    expect(await readWhole(store, fork.runId)).toEqual(whole);
    expect(await store.listRuns()).toHaveLength(3);
  });

  it('is raised to version 3, and then frees all that is deleted', async () => {
    const { store, storeDir, live, fork, imported } = await openFixture();
    const { checkpoints } = await readWhole(store, LIVE);
    await store.upkeep.deleteRuns([imported.runId, fork.runId]);

    expect(JSON.parse(readFileSync(join(storeDir, '.store', 'format.json'), 'utf8'))).toEqual({ version: 3 });
    expect((await readWhole(store, LIVE)).checkpoints).toEqual(checkpoints);
    expect(await store.reader.contents([imported.reply.ref])).toEqual([undefined]);
    await store.updateRun(LIVE, { pinned: false });
    await store.upkeep.deleteRuns([LIVE]);
    expect(await store.reader.contents([live.prompt.ref, live.reply.ref])).toEqual([undefined, undefined]);
  });
});
