import { expect, it, onTestFinished } from 'vitest';
import { CursorFile, Follower } from '../../src/followers/follower.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';

const patiently = { timeout: 20_000 };

it('delivers each change once, across a failure and a restart, and says what holds it up', async () => {
  const { store, storeDir, hooks, logger } = await scratchStore();
  const file = new CursorFile(storeDir, 'test');
  const delivered = [];
  let isDown = true;
  const destination = {
    resume: async () => file.read() ?? 0,
    advance: async (cursor) => {
      if (isDown) throw new Error('it is down');
      const { items, scannedTo } = await store.changes.checkpointsAfter(cursor, {}, 5);
      delivered.push(...items.map(({ item }) => item));
      file.write(scannedTo);
      return scannedTo;
    },
  };
  const follow = () => {
    const follower = new Follower({ name: 'The test', changes: store.changes, destination, logger });
    onTestFinished(() => follower.close());
    return follower;
  };

  const first = follow();
  recordTurn(hooks, { runId: 'r1' });
  await expect.poll(() => first.status(), patiently).toMatchObject({ error: 'it is down' });
  expect((await first.status()).behind).toBe(await store.changes.latestSeq());
  isDown = false;
  await expect.poll(() => first.status(), patiently).toEqual({ behind: 0, lagMs: 0, error: undefined });
  await first.close();
  recordTurn(hooks, { runId: 'r2' });
  await store.current();
  const second = follow();
  await expect.poll(() => second.status(), patiently).toMatchObject({ behind: 0 });

  expect(delivered).toEqual((await store.reader.headers(['r1', 'r2'])).flat());
  expect(logger.lines).toEqual(['The test is held up, and will try again: it is down', 'The test is working again.']);
});
