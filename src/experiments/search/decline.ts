import { sizeOf, sum, type Tally } from '../statistics.ts';
import { logLikelihood, logMean, normalised, RATE_PAIRS } from './rates.ts';

/** How well "the pass rate falls at every step" fits the trials, and the rates that it implies. */
export interface Decline {
  logLikelihood: number;
  rateAt(forkPoint: number): number;
}

/** The pass rate at a share of the way through the run. Each step takes off the same amount, the same fraction, or more than the one before. */
const CURVES: ((share: number) => number)[] = RATE_PAIRS.flatMap(({ high, low }) => [
  (share) => high - (high - low) * share,
  (share) => high - (high - low) * share ** 2,
  (share) => high * (low / high) ** share,
]);

/** The rival of every guilty step. Without it, one stair of a short decline passes for a cause. */
export function declineOf(tallies: readonly Tally[]): Decline {
  const last = tallies.length - 1;
  const tried = [...tallies.entries()].filter(([, tally]) => sizeOf(tally) > 0);
  const logs = CURVES.map((curve) =>
    sum(tried.map(([forkPoint, { passed, failed }]) => logLikelihood(curve(forkPoint / last), passed, failed))),
  );
  const chances = normalised(logs);
  return {
    logLikelihood: logMean(logs),
    rateAt: (forkPoint) => sum(CURVES.map((curve, at) => curve(forkPoint / last) * (chances[at] ?? 0))),
  };
}
