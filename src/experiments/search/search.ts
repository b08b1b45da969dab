import type { BlameVerdict, Probe, TrialOutcome } from '../../model/experiment.ts';
import { binomialTest, fisherTest, sizeOf, type Tally, tallyOf } from '../statistics.ts';

export interface Observation {
  probe: Probe;
  outcome: TrialOutcome;
}

/** What the trials so far say about a list of candidates. */
export interface Posterior {
  /** The chance that each candidate is the guilty one. */
  chances: number[];
  /** The chance that none is. */
  none: number;
  /** The trials that would tell most. */
  explore(count: number): Probe[];
}

/** The two trials that differ by a suspect alone. */
export interface Sides {
  withoutCause: Probe;
  /** Left out for the last step, after which there is nothing left to run. */
  withCause?: Probe;
}

/** The fresh trials of a suspect. */
export interface Evidence {
  sides: Sides;
  withoutCause: Tally;
  withCause?: Tally;
  pValue: number;
}

/** The answer so far, and the trials to run next. With none to run, the answer is final. */
export interface Progress {
  verdict: BlameVerdict;
  /** The leading candidate, even where the verdict is inconclusive. Left out once all are cleared. */
  suspect?: number;
  evidence?: Evidence;
  /** The chance that no candidate is guilty. */
  none?: number;
  /** The pass rate falls over several steps, so no one of them is guilty. */
  declines?: boolean;
  next: Probe[];
}

export interface SearchState {
  posterior: Posterior;
  sidesOf(suspect: number): Sides;
  /** This search's own trials. */
  history: readonly Observation[];
  trialsLeft: number;
}

export const BATCH_SIZE = 4;
const MIN_FRESH_TRIALS = 8;
const MAX_FRESH_TRIALS = 30;

/** The fresh trials are tested up to seven times as they grow, so each test is stricter than the 0.05 of them all. */
const SIGNIFICANCE_OF_A_LOOK = 0.012;
/** Even a likely cause needs some support from fresh trials. */
const SIGNIFICANCE_OF_A_HINT = 0.1;
/** A cause divides the pass rate by at least this. Less is one stair of a gradual decline. */
const MIN_DROP = 3;

const SURE = 0.85;
const LIKELY = 0.9;
/** Below this, a suspect's fresh trials have spoken against it, and the search goes on. */
const DOUBTFUL = 0.5;
/** Each suspect that is tested is one more chance to confirm a wrong one. */
const MAX_SUSPECTS = 3;
/** With this few trials left, a fair suspect is tested: later there would be no room to. */
const RESERVE = 40;
/** The last step has no fork point after it. It is guilty if a rerun passes more often than this. */
const SELDOM = 0.15;

const isSameTrial = (a: Probe, b: Probe): boolean =>
  a.forkPoint === b.forkPoint && a.sections.join() === b.sections.join();

export const trialsOfSide = <T extends Observation>(trials: readonly T[], side: Probe): T[] =>
  trials.filter(({ probe }) => probe.confirms !== undefined && isSameTrial(probe, side));

function evidenceOf({ sidesOf, history }: SearchState, suspect: number): Evidence {
  const sides = sidesOf(suspect);
  const fresh = history.filter(({ probe }) => probe.confirms === suspect);
  const withoutCause = tallyOf(trialsOfSide(fresh, sides.withoutCause));
  const withCause = sides.withCause && tallyOf(trialsOfSide(fresh, sides.withCause));
  const pValue = withCause ? fisherTest(withoutCause, withCause) : binomialTest(withoutCause, SELDOM);
  return { sides, withoutCause, withCause, pValue };
}

const smallerSide = ({ withoutCause, withCause = withoutCause }: Evidence): number =>
  Math.min(sizeOf(withoutCause), sizeOf(withCause));

function showsDrop({ withoutCause, withCause, pValue }: Evidence, significance: number): boolean {
  const share = (tally: Tally): number => tally.passed / sizeOf(tally);
  return pValue <= significance && (!withCause || share(withoutCause) >= MIN_DROP * share(withCause));
}

/** Brings both sides up to the size at which they are next tested. They alternate, in case the budget ends between. */
function freshTrials(evidence: Evidence, suspect: number): Probe[] {
  const size = Math.min(MAX_FRESH_TRIALS, Math.max(MIN_FRESH_TRIALS, smallerSide(evidence) + BATCH_SIZE));
  const probes: Probe[] = [];
  for (let made = 0; made < size; made += 1) {
    for (const name of ['withoutCause', 'withCause'] as const) {
      const [side, tally] = [evidence.sides[name], evidence[name]];
      if (side && tally && made >= sizeOf(tally)) probes.push({ ...side, confirms: suspect });
    }
  }
  return probes;
}

function confirm(state: SearchState, suspect: number): Progress {
  const evidence = evidenceOf(state, suspect);
  const standsOut = (state.posterior.chances[suspect] ?? 0) >= LIKELY;
  const size = smallerSide(evidence);
  if (size >= MIN_FRESH_TRIALS && standsOut && showsDrop(evidence, SIGNIFICANCE_OF_A_LOOK)) {
    return { verdict: 'confirmed', suspect, evidence, next: [] };
  }
  if (size >= MAX_FRESH_TRIALS) return { verdict: 'inconclusive', suspect, evidence, next: [] };
  const isLikely = standsOut && showsDrop(evidence, SIGNIFICANCE_OF_A_HINT);
  return { verdict: isLikely ? 'likely' : 'inconclusive', suspect, evidence, next: freshTrials(evidence, suspect) };
}

/**
 * Explores until one candidate stands out, and then tests it with fresh trials. The search chose its own trials to
 * favour its suspect, so only fresh ones can confirm it: a gradual decline often yields a "95% sure" step.
 */
export function advance(state: SearchState): Progress {
  const { posterior, history, trialsLeft } = state;
  const { chances } = posterior;
  const underTest = history.at(-1)?.probe.confirms;
  if (underTest !== undefined && (chances[underTest] ?? 0) >= DOUBTFUL) return confirm(state, underTest);
  if (posterior.none >= LIKELY) return { verdict: 'inconclusive', next: [] };

  const leader = chances.reduce((best, chance, at) => (chance > (chances[best] ?? 0) ? at : best), 0);
  const isLastChance = trialsLeft <= RESERVE && trialsLeft >= 2 * MIN_FRESH_TRIALS;
  if ((chances[leader] ?? 0) < (isLastChance ? DOUBTFUL : SURE)) {
    return { verdict: 'inconclusive', suspect: leader, next: posterior.explore(BATCH_SIZE) };
  }
  const suspects = new Set([leader, ...history.flatMap(({ probe }) => probe.confirms ?? [])]);
  return suspects.size > MAX_SUSPECTS ? { verdict: 'inconclusive', suspect: leader, next: [] } : confirm(state, leader);
}
