import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Content } from '../../src/recording/content.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { inherit, readWhole } from './helpers.ts';

/** A copy of an open store's files, which is what a kill at this moment would leave. */
function asIfKilled(storeDir) {
  const copy = scratchDir();
  cpSync(storeDir, copy, { recursive: true });
  return { storeDir: copy };
}

describe('after a kill', () => {
  it('the latest cursor does not fall back, even if the interrupted run is deleted before another kill', async () => {
    const first = await scratchStore();
    recordTurn(first.hooks, { runId: 'open', end: false });
    await first.store.current();
    const second = await scratchStore(asIfKilled(first.storeDir));
    await second.store.upkeep.deleteRun('open');
    const cursor = await second.store.changes.latestSeq();

    expect(cursor).toBeGreaterThan(await first.store.changes.latestSeq());
    expect(await (await scratchStore(asIfKilled(second.storeDir))).store.changes.latestSeq()).toBe(cursor);
  });

  it('content that was written ahead of a run that never came is freed', async () => {
    const first = await scratchStore();
    const content = Content.of('ahead');
    first.store.writer.write({ runId: 'never', contents: [content] });
    await first.store.current();

    const { store } = await scratchStore(asIfKilled(first.storeDir));
    await store.upkeep.deleteRuns([]);
    expect(await store.reader.contents([content.hash])).toEqual([undefined]);
  });

  it('at any point of the upgrade from version 1, what is kept is whole and what was deleted is freed', async () => {
    const first = await scratchStore(asIfKilled(join(import.meta.dirname, '..', 'fixtures', 'store-v1')));
    const states = [asIfKilled(first.storeDir)];
    const [fork, , imported] = await first.store.listRuns();
    const whole = await readWhole(first.store, fork.runId);
    let done = false;
    const deleting = first.store.upkeep.deleteRuns([imported.runId]).finally(() => {
      done = true;
    });
    for (; !done && states.length < 12; await setImmediate()) states.push(asIfKilled(first.storeDir));
    await deleting;

    for (const state of states) {
      const { store, logger, close } = await scratchStore(state);
      await store.updateRun(fork.parentRunId, { pinned: false });
      await store.upkeep.deleteRuns([imported.runId, fork.parentRunId]);
      expect(await readWhole(store, fork.runId)).toEqual(whole);
      expect(await store.reader.contents([imported.reply.ref])).toEqual([undefined]);
      expect(logger.lines).toEqual([]);
      await close();
    }
  });
});

describe("a long fork's content stays when its source is deleted", () => {
  const calls = Array.from({ length: 60 }, (_, n) => ({ tool: 'read', args: { n } }));

  it('even if all uses have to be found again in its packed lines', async () => {
    const first = await scratchStore();
    recordTurn(first.hooks, { runId: 'source', steps: [{ calls }, { text: 'Done.' }] });
    await inherit(first.store, 'source', 'fork');
    const whole = await readWhole(first.store, 'fork');
    await first.close();
    expect(readFileSync(join(first.storeDir, 'fork', 'checkpoints.jsonl'), 'utf8')).toContain('"pack":');
    const db = new DatabaseSync(join(first.storeDir, '.store', 'content.db'));
    db.exec('DELETE FROM blob_uses; DELETE FROM link_uses');
    db.close();
    rmSync(join(first.storeDir, '.store', 'index.db'));

    const { store } = await scratchStore(first);
    await store.upkeep.deleteRuns(['source']);
    expect(await readWhole(store, 'fork')).toEqual(whole);
  });
});

it('a power cut that took the note of a use does not let that content be freed', async () => {
  const first = await scratchStore();
  recordTurn(first.hooks, { runId: 'r1' });
  await first.close();
  const path = join(first.storeDir, '.store', 'content.db');
  const earlier = readFileSync(path);
  const second = await scratchStore(first);
  await inherit(second.store, 'r1', 'fork', 7);
  const inherited = (await second.store.getCheckpoints('fork')).slice(0, 7);
  await second.close();
  writeFileSync(path, earlier);

  const { store } = await scratchStore(first);
  await store.upkeep.deleteRuns(['r1']);
  expect((await store.getCheckpoints('fork')).slice(0, 7)).toEqual(inherited);
});

it('a run that an earlier version stored with odd values is listed, and a review is known as background work', async () => {
  const first = await scratchStore();
  for (const runId of ['odd', 'review']) recordTurn(first.hooks, { runId });
  await first.close();
  const change = (runId, fields) => {
    const path = join(first.storeDir, runId, 'run.json');
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...fields, v: 1 }));
  };
  change('odd', { status: 'success', startedAt: 1.7e18, endedAt: 1.7e18, agentId: { id: 1 } });
  change('review', { sessionKey: 'agent:main:subagent:1', background: undefined });
  rmSync(join(first.storeDir, '.store', 'index.db'));

  const { store } = await scratchStore(first);
  expect(await store.reader.query([{ filter: { background: false } }, { filter: { background: true } }])).toMatchObject(
    [
      [{ runId: 'odd', status: 'completed', startedAt: 1.7e12, endedAt: 1.7e12, agentId: '{"id":1}' }],
      [{ runId: 'review' }],
    ],
  );
});
