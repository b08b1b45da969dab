/** The pass rates that the searches consider: a high one without the cause, and a low one with it. */
const HIGH_RATES = [0.15, 0.25, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98];
const LOW_RATES = [0.005, 0.03, 0.08, 0.15, 0.3, 0.45];

/** Less than this is no drop that a few hundred trials could place. */
const MIN_RATIO = 2;
const MIN_GAP = 0.14;

export interface RatePair {
  high: number;
  low: number;
}

/** All are equally likely beforehand. */
export const RATE_PAIRS: RatePair[] = HIGH_RATES.flatMap((high) =>
  LOW_RATES.filter((low) => high >= low * MIN_RATIO && high - low >= MIN_GAP).map((low) => ({ high, low })),
);

/** Where nothing is guilty, one rate holds throughout. */
export const FLAT_RATES = [0.005, 0.03, 0.08, 0.15];

export const logLikelihood = (rate: number, passed: number, failed: number): number =>
  passed * Math.log(rate) + failed * Math.log(1 - rate);

/** The logarithm of the mean of the numbers whose logarithms are given, without underflow. */
export function logMean(logs: readonly number[]): number {
  const top = Math.max(...logs);
  return top + Math.log(logs.reduce((total, log) => total + Math.exp(log - top), 0) / logs.length);
}

/** Turns the logarithms of weights into chances that add up to 1. */
export function normalised(logs: readonly number[]): number[] {
  const top = logs.reduce((most, log) => Math.max(most, log), Number.NEGATIVE_INFINITY);
  const weights = logs.map((log) => Math.exp(log - top));
  const total = weights.reduce((all, weight) => all + weight, 0);
  return weights.map((weight) => weight / total);
}
