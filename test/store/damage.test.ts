import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, it } from 'vitest';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { contentsOf, noise, readWhole } from './helpers.ts';

/** A closed store with the runs r1 and r2. */
async function closedStore() {
  const { store, storeDir, hooks, close } = await scratchStore();
  for (const at of [1, 2]) recordTurn(hooks, { runId: `r${at}`, at });
  const whole = { r1: await readWhole(store, 'r1'), r2: await readWhole(store, 'r2') };
  const lastSeq = await store.changes.latestSeq();
  await close();
  const path = (name) => join(storeDir, name);
  return { storeDir, whole, lastSeq, path, reopen: () => scratchStore({ storeDir }) };
}

const edit = (path, change) => writeFileSync(path, change(readFileSync(path)));

describe('damage', () => {
  it('to the last line costs that checkpoint alone, with a warning, and not the next one written', async () => {
    const { path, reopen, whole } = await closedStore();
    edit(path('r1/checkpoints.jsonl'), (bytes) => bytes.subarray(0, -20));
    const first = await reopen();
    await first.store.appendCheckpoint({ runId: 'r1', checkpointId: 'ckp-next', boundary: 'agent_end' });
    await first.close();

    const { store, logger } = await reopen();
    expect(await store.getCheckpoints('r1')).toMatchObject([
      ...whole.r1.checkpoints.slice(0, -1),
      { checkpointId: 'ckp-next' },
    ]);
    expect(logger.lines).toEqual([expect.stringMatching(/Line 14 of .*checkpoints.jsonl is damaged/)]);
    expect((await store.upkeep.status()).warnings).toEqual(logger.lines);
  });

  it.each(['', '{"runId":"r2"', 'null', '\0\0\0'])(
    'to run.json (%j) costs that run alone, with a warning',
    async (text) => {
      const { path, reopen, whole } = await closedStore();
      writeFileSync(path('r2/run.json'), text);
      const { store, logger, hooks } = await reopen();

      expect(await store.listRuns(1)).toEqual([whole.r1.run]);
      expect(await store.getRun('r2')).toBeUndefined();
      expect(logger.lines).toEqual([expect.stringMatching(/run.json is damaged/)]);
      recordTurn(hooks, { runId: 'r2' });
      expect(await store.getCheckpoints('r2~2')).toHaveLength(14);
      expect(readFileSync(path('r2/run.json'), 'utf8')).toBe(text);
    },
  );

  it.each([
    ['deleted', (path) => rmSync(path)],
    ['emptied', (path) => truncateSync(path)],
    ['cut short', (path) => truncateSync(path, 10_000)],
    ['overwritten', (path) => writeFileSync(path, noise(1, 50_000))],
    ['overwritten past its header', (path) => edit(path, (bytes) => bytes.fill(7, 4096))],
    ['overwritten in its later tables', (path) => edit(path, (bytes) => bytes.fill(7, 20 * 4096, 25 * 4096))],
  ])('to the index (%s) is mended by building it again, and cursors still hold', async (_, spoil) => {
    const { path, reopen, whole, lastSeq } = await closedStore();
    spoil(path('.store/index.db'));
    appendFileSync(path('stray file'), 'not a run');
    const { store, hooks } = await reopen();
    recordTurn(hooks, { runId: 'r3' });

    expect((await store.listRuns()).map((run) => run.runId)).toEqual(['r3', 'r2', 'r1']);
    expect(await readWhole(store, 'r1')).toEqual(whole.r1);
    expect(await store.reader.count([{}, { tool: 'save_report' }])).toEqual([3, 3]);
    const { items } = await store.changes.checkpointsAfter(lastSeq, {}, 99);
    expect(items.map(({ item }) => item.runId)).toEqual(Array(14).fill('r3'));
  });

  it('to one compressed message costs that message alone', async () => {
    const first = await scratchStore();
    const texts = [1, 2, 3].map((n) => noise(n, 1000));
    recordTurn(first.hooks, { runId: 'r1', prompt: 'go', steps: texts.map((text) => ({ text })) });
    const outputsOf = async (store) => (await store.getCheckpoints('r1')).filter((step) => step.refs?.output);
    const [, second] = await outputsOf(first.store);
    await first.close();
    const db = new DatabaseSync(join(first.storeDir, '.store', 'content.db'));
    db.prepare('UPDATE blobs SET data = substr(data, 1, 300) WHERE hash = ?').run(second.refs.output);
    db.close();

    const outputs = await outputsOf((await scratchStore({ storeDir: first.storeDir })).store);
    expect(outputs.map((step) => step.lossy ?? step.output.content[0].text)).toEqual([texts[0], ['output'], texts[2]]);
  });

  it('to a stored value is reported, never passed on as content', async () => {
    const { path, reopen, whole } = await closedStore();
    edit(path('.store/content.db'), (bytes) =>
      bytes.fill('!', bytes.indexOf('Q3 was busy'), bytes.indexOf('Q3 was busy') + 2),
    );
    const { store } = await reopen();

    const checkpoints = await store.getCheckpoints('r1');
    expect(JSON.stringify(checkpoints.map((checkpoint) => checkpoint.result))).not.toContain('!!');
    expect(checkpoints.slice(0, 5)).toEqual(whole.r1.checkpoints.slice(0, 5));
    const losses = [...checkpoints, ...(await store.getCheckpoints('r2'))].filter((checkpoint) => checkpoint.lossy);
    expect(losses[0].lossy).toEqual(['result']);
    await expect(store.getContext(losses[0].checkpointId)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  it('from a power cut, which kept lines and lost their content, spares earlier runs and later ones', async () => {
    const { path, reopen, whole } = await closedStore();
    cpSync(path('.store/content.db'), path('.before'));
    const lost = await reopen();
    recordTurn(lost.hooks, { runId: 'r3', prompt: 'lost' });
    await lost.close();
    cpSync(path('.before'), path('.store/content.db'));

    const { store, hooks } = await reopen();
    const [, call] = await store.getCheckpoints('r3');
    expect(call.lossy).toEqual(['prompt']);
    expect(await readWhole(store, 'r1')).toEqual(whole.r1);
    recordTurn(hooks, { runId: 'r4', prompt: 'lost' });
    expect((await readWhole(store, 'r4')).checkpoints[0].seq).toBeGreaterThan(call.seq + 12);
  });

  it('to the content database is refused with its name and a way out', async () => {
    const { path, storeDir } = await closedStore();
    writeFileSync(path('.store/content.db'), noise(1, 9000));
    await expect(new CheckpointStore({ storeDir }).init()).rejects.toThrow(/content.db is damaged. Restore it/);
  });
});

describe('a store that is deleted while it is open', () => {
  it('says so, instead of writing lines whose content is lost', async () => {
    const { store, storeDir, hooks } = await scratchStore();
    rmSync(storeDir, { recursive: true });
    recordTurn(hooks, { runId: 'r1' });

    expect((await store.current().then(() => store.upkeep.status())).writeError).toMatch(/content.db was deleted/);
    expect(existsSync(storeDir)).toBe(false);
  });
});

describe('a store from a newer version', () => {
  it('is refused untouched', async () => {
    const { path, storeDir } = await closedStore();
    writeFileSync(path('.store/format.json'), '{"version":4}');
    const before = contentsOf(storeDir);

    await expect(new CheckpointStore({ storeDir }).init()).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('format version 4'),
    });
    expect(contentsOf(storeDir)).toEqual(before);
  });
});
