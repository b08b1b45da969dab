import { expect, it } from 'vitest';
import { drain, type OpenBackend, record, write } from './support.ts';

const runIdsOf = (changes) => changes.map(({ item }) => item.runId);

export function changeFeed(open: OpenBackend): void {
  it('gives every checkpoint once and in order, and a cursor holds across a restart', async () => {
    const { backend, reopen } = await open();
    await Promise.all([record(backend, 'r1'), record(backend, 'r2')]);
    const cursor = await backend.changes.latestSeq();
    const reopened = await reopen();
    await record(reopened, 'r3');
    const after = (seq, filter) => drain((from, limit) => reopened.changes.checkpointsAfter(from, filter, limit), seq);

    const headers = (await reopened.reader.headers(['r1', 'r2', 'r3'])).flat();
    expect(await after(0, {})).toEqual(headers.map((item) => ({ seq: item.seq, item })));
    expect(runIdsOf(await after(cursor, {}))).toEqual(Array(5).fill('r3'));
    expect(runIdsOf(await after(0, { runId: 'r2' }))).toEqual(Array(5).fill('r2'));
  });

  it('gives a run that changed several times once, as it is now', async () => {
    const { backend } = await open();
    for (const runId of ['r1', 'r2']) await record(backend, runId);
    await write(backend, { runId: 'r1', patch: { pinned: true } });
    expect(await drain((seq, limit) => backend.changes.runsChangedAfter(seq, {}, limit))).toMatchObject([
      { item: { runId: 'r2' } },
      { item: { runId: 'r1', pinned: true }, seq: await backend.changes.latestSeq() },
    ]);
  });

  it('announces deletions, and its cursor does not fall back with them', async () => {
    const { backend, reopen } = await open();
    const ids = ['r1', 'r2', 'r3', 'r4'];
    for (const runId of ids) await record(backend, runId);
    const cursor = await backend.changes.latestSeq();
    let told = 0;
    backend.changes.onChange(() => told++);
    await backend.upkeep.deleteRuns(ids);
    await expect.poll(() => told).toBeGreaterThan(0);

    const { changes } = await reopen();
    const deletions = await drain((seq, limit) => changes.deletionsAfter(seq, {}, limit), cursor);
    expect(runIdsOf(deletions)).toEqual(ids);
    expect(await changes.latestSeq()).toBe(deletions.at(-1).seq);
    expect(runIdsOf((await changes.deletionsAfter(0, { runId: 'r2' }, 9)).items)).toEqual(['r2']);
    expect(await drain((seq, limit) => changes.checkpointsAfter(seq, {}, limit))).toEqual([]);
  });

  it('leaves trials out unless they are asked for', async () => {
    const { backend } = await open();
    await record(backend, 'trial', { experimentId: 'e' });
    const counts = async (feed) => {
      const filters = [{}, { includeTrials: true }, { runId: 'trial' }];
      const pages = await Promise.all(filters.map((filter) => backend.changes[feed](0, filter, 9)));
      return pages.map(({ items }) => items.length);
    };

    expect(await counts('checkpointsAfter')).toEqual([0, 5, 5]);
    expect(await counts('runsChangedAfter')).toEqual([0, 1, 1]);
    await backend.upkeep.deleteRun('trial');
    expect(await counts('deletionsAfter')).toEqual([0, 1, 1]);
  });

  it('tells each listener until it stops listening, whatever another listener does', async () => {
    const { backend } = await open();
    const told = { staying: 0, leaving: 0 };
    backend.changes.onChange(() => JSON.parse('{'));
    backend.changes.onChange(() => told.staying++);
    backend.changes.onChange(() => told.leaving++)();
    await record(backend, 'r');
    await expect.poll(() => told.staying).toBeGreaterThan(0);
    expect(told.leaving).toBe(0);
  });
}
