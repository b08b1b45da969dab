/** Turner and Grünwald's e-value for two proportions: a test that may be looked at after every pair of trials. */
import type { Tally } from '../statistics.ts';
import { logLikelihood } from './rates.ts';

/** The chance that a change which does nothing is confirmed, over all that one experiment tests. */
const FALSE_CAUSE = 0.02;

/** The pass rates, with and without a change, that the test bets on. Most causes are stark, so those weigh most. */
const BETS = [
  { high: 0.97, low: 0.02, weight: 0.3 },
  { high: 0.88, low: 0.06, weight: 0.3 },
  { high: 0.9, low: 0.35, weight: 0.1 },
  { high: 0.65, low: 0.08, weight: 0.2 },
  { high: 0.35, low: 0.01, weight: 0.1 },
];

const logOf = (rate: number, { passed, failed }: Tally): number => logLikelihood(rate, passed, failed);

/**
 * The evidence that `changed` passes more often than `control`, which must have as many trials. If it does not, the
 * value ever reaches `x` with a chance of at most `1 / x`, however long the trials go on.
 */
export const eValue = (changed: Tally, control: Tally): number =>
  BETS.reduce((total, { high, low, weight }) => {
    const same = (high + low) / 2;
    const logRatio = logOf(high, changed) + logOf(low, control) - logOf(same, changed) - logOf(same, control);
    return total + weight * Math.exp(logRatio);
  }, 0);

/** What the `nth` change to be tested must reach, counted from 1. Their shares of the 2% are 1/2, 1/6, 1/12 and so on. */
export const thresholdFor = (nth: number): number => (nth * (nth + 1)) / FALSE_CAUSE;

/** The fewest further pairs that could bring the e-value to `threshold`. */
export function pairsToReach(threshold: number, changed: Tally, control: Tally): number {
  const after = (pairs: number): number =>
    eValue({ ...changed, passed: changed.passed + pairs }, { ...control, failed: control.failed + pairs });
  let pairs = 0;
  while (after(pairs) < threshold) pairs += 1;
  return pairs;
}

const SAME_RATES = [0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.9];

/** The odds that the change helps, against one rate on both sides. It proves nothing, and only says when to give up. */
export function oddsOfHelping(changed: Tally, control: Tally): number {
  const likelihood = (high: number, low: number): number => Math.exp(logOf(high, changed) + logOf(low, control));
  // A change that still mostly fails is no cure, and to hope for one would keep every lucky guess alive.
  const cures = BETS.filter(({ high }) => high > 0.5);
  const helps = cures.reduce((total, { high, low, weight }) => total + weight * likelihood(high, low), 0);
  return helps / (SAME_RATES.reduce((total, rate) => total + likelihood(rate, rate), 0) / SAME_RATES.length);
}
