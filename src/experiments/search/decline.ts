import { sizeOf, sum, type Tally } from '../statistics.ts';
import { logLikelihood, logMean, normalised, RATE_PAIRS, type RatePair } from './rates.ts';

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

/** The pass rates between which a decline is looked for once a step is suspected. A slighter one cannot be told from a drop. */
const FALLS = [0.88, 0.97].flatMap((high) => [0.005, 0.03, 0.08, 0.15].map((low) => ({ high, low })));
/** A step that takes more of the fall than this is the cause, whatever the others add. */
const MAX_SHARE_OF_A_STEP = 0.85;
/** The logarithms of the odds at which one drop is taken to beat every decline, or to lose to one. */
const BEATS = Math.log(25);
const LOSES = -Math.log(100);
const COST_OF_LATE_START = Math.log(3);

/** How much of the fall is still to come at a fork point, from 1 down to 0. */
type Shape = (forkPoint: number) => number;

/** Smooth declines over the whole run, and those in which `step` takes half of the fall and another step the rest. */
function shapesAround(step: number, tried: readonly number[], last: number): Shape[] {
  const smooth = [
    ...[1, 2, 3].map(
      (power): Shape =>
        (at) =>
          1 - (at / last) ** power,
    ),
    ((at) => (0.055 ** (at / last) - 0.055) / 0.945) as Shape,
  ].filter((shape) => shape(step) - shape(step + 1) <= MAX_SHARE_OF_A_STEP);
  const inTwo =
    (first: number, second: number): Shape =>
    (at) =>
      at <= first ? 1 : at <= second ? 0.5 : 0;
  const others = [...new Set([0, ...tried, step - 1, step + 1, last - 1])].filter(
    (at) => at >= 0 && at < last && at !== step,
  );
  return [...smooth, ...others.map((other) => inTwo(Math.min(step, other), Math.max(step, other)))];
}

/** Its fit to the trials, and the pass rate that it then expects. */
function fitOf(shape: Shape, pairs: readonly RatePair[], tried: readonly [number, Tally][]): Decline {
  const rateOf = ({ high, low }: RatePair, at: number): number => low + (high - low) * shape(at);
  const logs = pairs.map((pair) =>
    sum(tried.map(([at, { passed, failed }]) => logLikelihood(rateOf(pair, at), passed, failed))),
  );
  const chances = normalised(logs);
  return {
    logLikelihood: logMean(logs),
    rateAt: (at) => sum(pairs.map((pair, nth) => rateOf(pair, at) * (chances[nth] ?? 0))),
  };
}

const best = (fits: Decline[]): Decline => fits.reduce((a, b) => (b.logLikelihood > a.logLikelihood ? b : a));

/**
 * Fresh trials have shown a drop at `step`. Is it the whole fall, or one stair of several? Gives the fork point whose
 * trials would tell, while that is open.
 */
export function weighDrop(step: number, tallies: readonly Tally[]): 'whole' | 'stair' | number {
  const last = tallies.length - 1;
  if (last < 2) return 'whole';
  const tried = [...tallies.entries()].filter(([, tally]) => sizeOf(tally) > 0);
  const forkPoints = tried.map(([at]) => at);
  const dropAt = (guilty: number): Decline =>
    best(
      [...new Set([0, ...forkPoints])]
        .filter((start) => start <= guilty)
        .map((start) => {
          const fit = fitOf((at) => Number(start <= at && at <= guilty), RATE_PAIRS, tried);
          return { ...fit, logLikelihood: fit.logLikelihood - (start > 0 ? COST_OF_LATE_START : 0) };
        }),
    );
  const drop = dropAt(step);
  // After the last step comes the recorded ending, which fails.
  const shapes = shapesAround(step, forkPoints, Math.max(last, step + 1));
  const rival = best(shapes.map((shape) => fitOf(shape, FALLS, tried)));
  const odds = drop.logLikelihood - rival.logLikelihood;
  if (odds >= BEATS) return 'whole';
  const beatsAt = (other: number): boolean => dropAt(other).logLikelihood - rival.logLikelihood <= LOSES;
  if (odds <= LOSES && forkPoints.every(beatsAt)) return 'stair';
  const divergenceAt = (at: number): number => {
    const [a, b] = [drop.rateAt(at), rival.rateAt(at)];
    return (a - b) * Math.log((a * (1 - b)) / (b * (1 - a)));
  };
  const choices = [...new Set([step, step + 1, step - 1, step + 2, 0, last, ...forkPoints])].filter(
    (at) => at >= 0 && at <= last,
  );
  return choices.reduce((a, b) => (divergenceAt(b) > divergenceAt(a) ? b : a));
}
