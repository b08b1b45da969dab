import { setImmediate } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createPacer } from '../src/util/pacer.ts';

it('work that shares a pacer gets one slice of each turn, in the order in which it asked', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const pace = createPacer();
  expect(pace()).toBeUndefined();
  now += 6;
  const done = [];
  for (let job = 0; job < 5; job += 1) {
    void pace().then(() => {
      done.push(job);
      now += 3;
    });
  }

  const afterEachTurn = [];
  for (let turn = 0; turn < 3; turn += 1) afterEachTurn.push(await setImmediate().then(() => done.join('')));
  expect(afterEachTurn).toEqual(['01', '0123', '01234']);
});
