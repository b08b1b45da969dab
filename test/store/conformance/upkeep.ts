import { expect, it } from 'vitest';
import { Content } from '../../../src/recording/content.ts';
import { noise } from '../helpers.ts';
import { fork, idsOf, type OpenBackend, readWhole, record, saveRun, write } from './support.ts';

const replyOf = async (backend, runId) => (await backend.reader.runs([runId]))[0].reply.ref;
const isStored = async (backend, hash) => (await backend.reader.contents([hash]))[0] !== undefined;

export function upkeep(open: OpenBackend): void {
  it('refuses to delete a run that is unknown, running, pinned or held', async () => {
    const { backend } = await open();
    await record(backend, 'running', { end: false });
    await record(backend, 'pinned', { pinned: true });
    const [first, second] = [backend.upkeep.hold('held'), backend.upkeep.hold('held')];
    await record(backend, 'held');
    first();
    first();

    await expect(backend.upkeep.deleteRun('nope')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    for (const runId of ['running', 'pinned', 'held']) {
      await expect(backend.upkeep.deleteRun(runId)).rejects.toMatchObject({ code: 'CONFLICT' });
    }
    second();
    expect(await backend.upkeep.deleteRuns(['nope', 'running', 'pinned', 'held'])).toEqual(['held']);
  });

  it.each([2, 100])('leaves a fork of %i calls whole, and frees what came after its cut', async (length) => {
    const { backend, reopen } = await open();
    await record(backend, 'source', { calls: Array.from({ length }, (_, n) => ({ tool: 'read', args: { n } })) });
    await fork(backend, 'source', 'fork', { count: 2 * length });
    const [whole, reply] = [await readWhole(backend, 'fork'), await replyOf(backend, 'source')];

    await backend.upkeep.deleteRun('source');
    expect(await isStored(backend, reply)).toBe(false);
    const reopened = await reopen();
    expect(await readWhole(reopened, 'fork')).toEqual(whole);
    await reopened.upkeep.deleteRun('fork');
    const hashes = whole.checkpoints.flatMap(({ refs = {}, context }) => [...Object.values(refs), context.system]);
    expect((await reopened.reader.contents(hashes)).filter(Boolean)).toEqual([]);
  });

  it('lets only the content that is in use wait to be freed', async () => {
    const { backend } = await open();
    for (const runId of ['exported', 'read', 'idle']) await record(backend, runId);
    const [read, idle] = [await replyOf(backend, 'read'), await replyOf(backend, 'idle')];
    backend.upkeep.hold('exported');
    const release = backend.upkeep.holdContent('read');

    expect(await backend.upkeep.deleteRuns(['read', 'idle'])).toEqual(['read', 'idle']);
    expect([await isStored(backend, read), await isStored(backend, idle)]).toEqual([true, false]);
    expect(await backend.upkeep.unfreed()).toEqual(['read']);
    release();
    await expect.poll(() => backend.upkeep.unfreed(), { timeout: 20_000 }).toEqual([]);
    expect(await isStored(backend, read)).toBe(false);
  });

  it('keeps content that another run wrote ahead of a checkpoint, or names without its text', async () => {
    const { backend } = await open();
    await record(backend, 'gone');
    const [{ prompt, reply }] = await backend.reader.runs(['gone']);
    await saveRun(backend, 'kept');
    await write(backend, { runId: 'kept', contents: [Content.stored(prompt.ref)] });

    const deleting = backend.upkeep.deleteRun('gone');
    backend.writer.write({ runId: 'kept', patch: { reply } });
    await deleting;
    expect([await isStored(backend, prompt.ref), await isStored(backend, reply.ref)]).toEqual([true, true]);
  });

  it("keeps a new run whole that takes a deleted one's id before that is freed", async () => {
    const { backend } = await open();
    await record(backend, 'r', { reply: 'old' });
    const old = await replyOf(backend, 'r');
    const release = backend.upkeep.holdContent('r');
    await backend.upkeep.deleteRun('r');
    await record(backend, 'r', { reply: 'new' });
    const whole = await readWhole(backend, 'r');
    await backend.upkeep.footprint();

    release();
    await expect.poll(() => isStored(backend, old), { timeout: 20_000 }).toBe(false);
    expect(await readWhole(backend, 'r')).toEqual(whole);
    expect(await backend.textSearch.search({ text: 'prompt of r', limit: 9 })).toHaveLength(1);
  });

  it('offers the expired first, then forks and trials, then recordings, and counts shared content once', async () => {
    const { backend } = await open();
    const reply = noise(1, 200_000);
    await record(backend, 'expired', { startedAt: 1 });
    await record(backend, 'old', { startedAt: 10, reply });
    await record(backend, 'new', { startedAt: 20, reply });
    await record(backend, 'pinned', { startedAt: 1, pinned: true });
    await record(backend, 'read', { startedAt: 1 });
    await fork(backend, 'old', 'fork', { startedAt: 30 });
    await fork(backend, 'old', 'trial', { startedAt: 40, experimentId: 'e' });
    backend.upkeep.holdContent('read');

    const { deletable } = await backend.upkeep.footprint(5);
    expect(idsOf(deletable)).toEqual(['expired', 'fork', 'trial', 'old', 'new']);
    expect(idsOf(deletable.filter(({ bytes }) => bytes > 100_000))).toEqual(['new']);
  });

  it('counts what forks and trials add, and not what they share', async () => {
    const { backend } = await open();
    const forkBytes = async () => (await backend.upkeep.status()).forkBytes;
    await record(backend, 'source', { reply: noise(1, 200_000) });
    expect(await forkBytes()).toBe(0);
    await fork(backend, 'source', 'small');
    const small = await forkBytes();
    await record(backend, 'large', { mode: 'fork', experimentId: 'e', reply: noise(2, 400_000) });

    expect(small).toBeGreaterThan(0);
    expect(small).toBeLessThan(50_000);
    expect(await forkBytes()).toBeGreaterThan(300_000);
    await backend.upkeep.deleteRun('large');
    expect(await forkBytes()).toBe(small);
  });
}
