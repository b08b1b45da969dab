import { entropy, sizeOf, sum, type Tally, tallyOf } from '../statistics.ts';
import { declineOf, weighDrop } from './decline.ts';
import { isUntestable } from './proof.ts';
import { FLAT_RATES, logLikelihood, logMean, normalised, RATE_PAIRS } from './rates.ts';
import { advance, BATCH_SIZE, type Observation, type Posterior, type Progress } from './search.ts';

const PRIOR_OF_NONE = 0.2;
/** The odds, against one guilty step, that every step does a little of the harm. */
const ODDS_OF_DECLINE = 0.1;
/** In a shorter run, a decline cannot be told from a drop. */
const MIN_STEPS_OF_DECLINE = 3;
/** Once a decline is this likely, more trials would be money spent on a step that is not there. */
const SURE_OF_DECLINE = 0.95;
/** Some runs pass only from their middle on, because a rerun of the early steps seldom gets that far. */
const PRIOR_OF_LATE_START = 0.3;
/** These two keep the work for a batch in line with the length of the run. */
const MAX_STARTS = 25;
const MAX_FORK_POINTS_WEIGHED = 64;
/** An early fork point costs more model calls. Trials are scarce too, so that weighs only a little. */
const COST_EXPONENT = 0.1;
/** After this many trials, and one for each step, even odds are enough for "it fails from everywhere". */
const PATIENCE = 30;
/** The most trials that go into telling a drop from a decline. */
const MAX_WEIGHING = 80;
/** An answer less likely than this plays no part in choosing a fork point. */
const NEGLIGIBLE = 1e-5;

/** How well "reruns pass often inside a window of fork points, and seldom outside" fits, and the rates that it implies. */
interface Fit {
  logLikelihood: number;
  high: number;
  low: number;
}

/** The high rate holds from the fork point `start` to the guilty step. */
interface Window {
  start: number;
  guilty: number;
  fit: Fit;
  logWeight: number;
}

function fitOf(inside: Tally, all: Tally): Fit {
  const logs = RATE_PAIRS.map(
    ({ high, low }) =>
      logLikelihood(high, inside.passed, inside.failed) +
      logLikelihood(low, all.passed - inside.passed, all.failed - inside.failed),
  );
  const chances = normalised(logs);
  return {
    logLikelihood: logMean(logs),
    high: sum(RATE_PAIRS.map(({ high }, at) => high * (chances[at] ?? 0))),
    low: sum(RATE_PAIRS.map(({ low }, at) => low * (chances[at] ?? 0))),
  };
}

function windowsOf(tallies: readonly Tally[], all: Tally): Window[] {
  const before: Tally[] = [];
  const running = { passed: 0, failed: 0 };
  // Most fork points have no trials, so most windows hold the same counts as another.
  const fits = new Map<number, Fit>();
  const stride = Math.ceil(tallies.length / MAX_STARTS);
  const windows: Window[] = [];
  for (const [guilty, tally] of tallies.entries()) {
    before.push({ ...running });
    running.passed += tally.passed;
    running.failed += tally.failed;
    const lateStarts = Math.floor(guilty / stride);
    const logOfFirst = Math.log((lateStarts > 0 ? 1 - PRIOR_OF_LATE_START : 1) / tallies.length);
    const logOfLate = Math.log(PRIOR_OF_LATE_START / lateStarts / tallies.length);
    for (let start = 0; start <= guilty; start += stride) {
      const passed = running.passed - (before[start]?.passed ?? 0);
      const failed = running.failed - (before[start]?.failed ?? 0);
      const key = passed * (all.failed + 1) + failed;
      const fit = fits.get(key) ?? fitOf({ passed, failed }, all);
      fits.set(key, fit);
      windows.push({ start, guilty, fit, logWeight: fit.logLikelihood + (start === 0 ? logOfFirst : logOfLate) });
    }
  }
  return windows;
}

/** One answer to "which step?", with its chance and the pass rate that it expects at a fork point. */
interface Answer {
  chance: number;
  rateAt(forkPoint: number): number;
}

function answerOf(windows: readonly Window[], weights: readonly number[]): Answer {
  const chance = sum(weights);
  const rateAt = (forkPoint: number): number =>
    windows.reduce(
      (total, { start, guilty, fit }, at) =>
        total + (weights[at] ?? 0) * (start <= forkPoint && forkPoint <= guilty ? fit.high : fit.low),
      0,
    ) / chance;
  return { chance, rateAt };
}

/** The mutual information between the answer and one trial's outcome. */
function informationAt(forkPoint: number, answers: readonly Answer[]): number {
  let [mass, meanRate, meanEntropy] = [0, 0, 0];
  for (const { chance, rateAt } of answers) {
    const rate = rateAt(forkPoint);
    mass += chance;
    meanRate += chance * rate;
    meanEntropy += chance * entropy(rate);
  }
  return entropy(meanRate / mass) - meanEntropy / mass;
}

/** Every fork point of a short run. Of a long one, those at even shares of the posterior, each with the next. */
function forkPointsToWeigh(chances: readonly number[]): number[] {
  if (chances.length <= MAX_FORK_POINTS_WEIGHED) return [...chances.keys()];
  const share = (2 * sum(chances)) / MAX_FORK_POINTS_WEIGHED;
  const forkPoints = new Set([0]);
  let gathered = 0;
  for (const [forkPoint, chance] of chances.entries()) {
    gathered += chance;
    if (gathered < share) continue;
    gathered = 0;
    forkPoints.add(forkPoint).add(Math.min(forkPoint + 1, chances.length - 1));
  }
  return [...forkPoints];
}

function talliesOf(stepCount: number, history: readonly Observation[]): Tally[] {
  const byForkPoint = Map.groupBy(history, ({ probe }) => probe.forkPoint);
  return Array.from({ length: stepCount }, (_, forkPoint) => tallyOf(byForkPoint.get(forkPoint) ?? []));
}

function weighSteps(stepCount: number, history: readonly Observation[]): Posterior & { decline: number } {
  const byForkPoint = Map.groupBy(history, ({ probe }) => probe.forkPoint);
  const tallies = talliesOf(stepCount, history);
  const all = tallyOf(history);
  const windows = windowsOf(tallies, all);
  const flatLogs = FLAT_RATES.map((rate) => logLikelihood(rate, all.passed, all.failed));
  const logOfNone = logMean(flatLogs) + Math.log(PRIOR_OF_NONE / (1 - PRIOR_OF_NONE));
  const decline = stepCount >= MIN_STEPS_OF_DECLINE ? declineOf(tallies) : undefined;
  const logOfDecline = decline ? decline.logLikelihood + Math.log(ODDS_OF_DECLINE) : Number.NEGATIVE_INFINITY;
  const weights = normalised([...windows.map(({ logWeight }) => logWeight), logOfNone, logOfDecline]);
  const [none = 0, chanceOfDecline = 0] = weights.slice(windows.length);
  const steps: Answer[] = [];
  for (let first = 0, end = 1; end <= windows.length; end += 1) {
    if (windows[end]?.guilty === windows[first]?.guilty) continue;
    steps.push(answerOf(windows.slice(first, end), weights.slice(first, end)));
    first = end;
  }
  const chances = steps.map(({ chance }) => chance);

  const bestForkPoint = (): number => {
    const flatRate = sum(normalised(flatLogs).map((chance, at) => chance * (FLAT_RATES[at] ?? 0)));
    const rivals: Answer[] = [{ chance: none, rateAt: () => flatRate }];
    if (decline) rivals.push({ chance: chanceOfDecline, rateAt: decline.rateAt });
    const answers = [...steps, ...rivals].filter(({ chance }) => chance > NEGLIGIBLE);
    const tried = [...byForkPoint.keys()].sort((a, b) => a - b);
    const worthOf = (forkPoint: number): number => {
      // Where a fork point's trials are invalid, those of the untried fork points before it probably are too.
      const trials = byForkPoint.get(tried.find((other) => other >= forkPoint) ?? forkPoint) ?? [];
      const shareThatCounts = (trials.filter(({ outcome }) => outcome !== 'invalid').length + 1) / (trials.length + 1);
      return (informationAt(forkPoint, answers) * shareThatCounts) / (stepCount - forkPoint) ** COST_EXPONENT;
    };
    const weighed = forkPointsToWeigh(chances).map((forkPoint) => ({ forkPoint, worth: worthOf(forkPoint) }));
    return weighed.reduce((best, next) => (next.worth > best.worth ? next : best)).forkPoint;
  };
  // A batch shares one fork point, so that the provider's cache serves all but its first call.
  const explore: Posterior['explore'] = (count) => {
    const forkPoint = bestForkPoint();
    return Array.from({ length: count }, () => ({ forkPoint, sections: [] }));
  };
  return { chances, none, decline: chanceOfDecline, explore };
}

function searchForDrop(stepCount: number, history: readonly Observation[], trialsLeft: number): Progress {
  const posterior = weighSteps(stepCount, history);
  // A rate that is low everywhere is hard to tell from a slight drop at the very end, and the context needs trials too.
  const isOutOfPatience = sizeOf(tallyOf(history)) >= PATIENCE + Math.min(stepCount, MAX_FORK_POINTS_WEIGHED);
  if (isOutOfPatience && posterior.none >= 0.5) return { verdict: 'inconclusive', next: [] };
  const progress = advance({
    posterior,
    sidesOf: (step) => ({
      withoutCause: { forkPoint: step, sections: [] },
      withCause: step + 1 < stepCount ? { forkPoint: step + 1, sections: [] } : undefined,
    }),
    history,
    trialsLeft,
  });
  // The suspect stays: a run that declines does not fail from everywhere, so its context is not searched.
  return posterior.decline >= SURE_OF_DECLINE
    ? { ...progress, verdict: 'inconclusive', declines: true, next: [] }
    : progress;
}

/**
 * Searches for the guilty step: the last from which a rerun still often passes. A drop that fresh trials confirm is named
 * only once further ones have shown that it is not one stair of a decline.
 */
export function searchSteps(stepCount: number, history: readonly Observation[], trialsLeft: number): Progress {
  const progress = searchForDrop(
    stepCount,
    history.filter(({ probe }) => !probe.weighsDrop),
    trialsLeft,
  );
  const { verdict, suspect, next } = progress;
  if (suspect === undefined || next.length > 0 || progress.declines) return progress;
  const drop = weighDrop(suspect, talliesOf(stepCount, history));
  if (drop === 'stair') return { ...progress, verdict: 'inconclusive', declines: true };
  if (drop === 'whole' || verdict !== 'confirmed') return progress;
  const weighing = history.filter(({ probe }) => probe.weighsDrop);
  if (weighing.length >= MAX_WEIGHING || isUntestable(weighing)) return { ...progress, verdict: 'likely' };
  const probes = Array.from({ length: BATCH_SIZE }, () => ({ forkPoint: drop, sections: [], weighsDrop: true }));
  return { ...progress, verdict: 'likely', next: probes };
}
