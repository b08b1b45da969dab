import { expect, it, onTestFinished, vi } from 'vitest';
import { startRetention } from '../../src/store/retention.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { idsIn, patiently } from './fleet.ts';

it('retention warns an hour before it drops a run that the mirror has not copied', async () => {
  const { store, hooks, logger } = await scratchStore();
  recordTurn(hooks, { runId: 'copied', at: 1 });
  await store.current();
  const cursor = await store.changes.latestSeq();
  recordTurn(hooks, { runId: 'waiting', at: 2 });
  await store.current();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(startRetention(store, { maxAgeDays: 1 }, logger, () => cursor));

  vi.advanceTimersByTime(5000);
  await vi.waitFor(() => expect(logger.lines[0]).toContain('retention will drop 1 runs'), patiently);
  expect(await idsIn(store)).toEqual(['waiting']);
  vi.advanceTimersByTime(60 * 60 * 1000);
  await vi.waitFor(() => expect(logger.lines[2]).toContain('dropped 1 runs that the mirror had not'), patiently);
  expect(await idsIn(store)).toEqual([]);
});
