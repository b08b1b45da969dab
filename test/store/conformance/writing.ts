import { expect, it } from 'vitest';
import { Content } from '../../../src/recording/content.ts';
import { fork, type OpenBackend, readWhole, record, saveRun, write } from './support.ts';

const step = (runId, checkpointId, fields = {}) => ({
  runId,
  checkpoint: { runId, checkpointId, boundary: 'agent_end', origin: 'LIVE', createdAt: 1, ...fields },
});

export function writing(open: OpenBackend): void {
  it('keeps a run, its totals, its steps and its text exactly, across a restart', async () => {
    const { backend, reopen } = await open();
    const prompt = '季度 \ud83d a\0b';
    await record(backend, 'live/季度', { prompt, agentId: 'main', calls: [{ tool: 'read', args: { path: 'a' } }] });
    const whole = await readWhole(backend, 'live/季度');

    expect(whole.run).toMatchObject({ status: 'completed', totals: { checkpoints: 7, modelCalls: 2, toolCalls: 1 } });
    expect(whole.checkpoints.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4, 5, 6]);
    expect(whole.checkpoints[2].args).toEqual({ path: 'a' });
    expect(whole.context.messages[0].content).toBe(prompt);
    expect(whole.context.systemPrompt).toBe('You are an analyst.');
    expect(await readWhole(await reopen(), 'live/季度')).toEqual(whole);
  });

  it('takes an id as soon as its run is queued, and makes queued writes before it closes', async () => {
    const { backend, reopen } = await open();
    backend.writer.write({ runId: 'r', run: { runId: 'r', mode: 'live', status: 'completed', startedAt: 1 } });
    expect([backend.writer.has('r'), backend.writer.has('other')]).toEqual([true, false]);
    expect(backend.writer.failureOf('r')).toBeUndefined();
    expect(await (await reopen()).reader.runs(['r'])).toMatchObject([{ runId: 'r' }]);
    await expect(saveRun(backend, 'late')).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  it('merges a patch, keeps fields that it does not know, and refuses an unknown run', async () => {
    const { backend, reopen } = await open();
    await saveRun(backend, 'r', { agentId: 'a', custom: { n: 1 } });
    await write(backend, { runId: 'r', patch: { pinned: true } });
    await write(backend, step('r', 'c', { custom: [2] }));
    await expect(write(backend, { runId: 'nope', patch: {} })).rejects.toMatchObject({ code: 'NOT_FOUND' });

    expect(await readWhole(await reopen(), 'r')).toMatchObject({
      run: { agentId: 'a', pinned: true, custom: { n: 1 } },
      checkpoints: [{ custom: [2] }],
    });
  });

  it('refuses a checkpoint whose id the run already has, written or queued', async () => {
    const { backend } = await open();
    await saveRun(backend, 'r');
    const tries = await Promise.allSettled(['a', 'a', 'b'].map((id) => write(backend, step('r', id))));

    expect(tries.map(({ reason }) => reason?.code)).toEqual([undefined, 'CONFLICT', undefined]);
    await expect(write(backend, step('r', 'a'))).rejects.toMatchObject({ code: 'CONFLICT', field: 'checkpointId' });
    expect((await readWhole(backend, 'r')).checkpoints).toMatchObject([{ checkpointId: 'a' }, { checkpointId: 'b' }]);
  });

  it('stores content that is written ahead of its checkpoint', async () => {
    const { backend } = await open();
    const content = Content.of({ early: true });
    await saveRun(backend, 'r');
    await write(backend, { runId: 'r', contents: [content] });
    expect(await backend.reader.contents([content.hash, 'nothing'])).toEqual(['{"early":true}', undefined]);
  });

  it.each([2, 100])('reads a fork of %i calls as its source, under ids of its own', async (length) => {
    const { backend, reopen } = await open();
    await record(backend, 'source', { calls: Array.from({ length }, (_, n) => ({ tool: 'read', args: { n } })) });
    await fork(backend, 'source', 'fork');
    const before = await readWhole(backend, 'fork');
    const reopened = await reopen();
    const middle = before.checkpoints[length];
    expect(await reopened.reader.contextRefs([middle.checkpointId])).toEqual([middle.context]);

    const source = await readWhole(reopened, 'source');
    expect(await readWhole(reopened, 'fork')).toEqual(before);
    expect(before.checkpoints.slice(0, -2)).toEqual(
      source.checkpoints.map((checkpoint) => ({
        ...checkpoint,
        runId: 'fork',
        origin: 'INHERITED',
        checkpointId: expect.not.stringMatching(checkpoint.checkpointId),
        seq: expect.any(Number),
        createdAt: expect.any(Number),
      })),
    );
  });
}
