import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Background } from '../../src/store/disk/background.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** The seconds at which the job starts, when it is asked for once a second for a while. */
function startsOf(seconds, longestMs) {
  const background = new Background();
  const begin = Date.now();
  const starts = [];
  for (let n = 0; n < seconds; n += 1) {
    background.later(2500, () => starts.push((Date.now() - begin) / 1000), longestMs);
    vi.advanceTimersByTime(1000);
  }
  vi.runAllTimers();
  return starts;
}

test('a job waits for a pause in the asking, but no longer than its limit', () => {
  expect(startsOf(5, 10_000)).toEqual([6.5]);
  expect(startsOf(12, 10_000)).toEqual([9.5, 13.5]);
  expect(startsOf(5, undefined)).toEqual([2.5, 5.5]);
});
