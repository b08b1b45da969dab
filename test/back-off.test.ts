import { expect, it } from 'vitest';
import { backOffMs, parseRetryAfter } from '../src/util/back-off.ts';

const limits = { firstMs: 1000, maxMs: 5000 };

it.each([
  [1, 1000],
  [3, 4000],
  [5000, 5000],
])('after %i failures the wait is up to a quarter less than %i ms', (failures, fullMs) => {
  expect(backOffMs(failures, limits)).toSatisfy((ms) => ms >= 0.75 * fullMs && ms <= fullMs);
});

it('waits as long as it is asked to, even past its own limit', () => {
  expect(backOffMs(1, limits, parseRetryAfter('30'))).toBe(30_000);
});

it('reads Retry-After as seconds or a date', () => {
  expect(['1.5', '0', '-5', 'soon', null].map(parseRetryAfter)).toEqual([1500, ...Array(4).fill(undefined)]);
  expect(parseRetryAfter(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3_000_000);
});
