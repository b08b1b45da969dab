/** The whole search, as a pure function from the verdicts so far to the next trials. */
import type { BlameVerdict, Probe } from '../../model/experiment.ts';
import { sizeOf, tallyOf } from '../statistics.ts';
import { narrowDown } from './narrow.ts';
import { type Candidate, isUntestable, type Proof, proveGuesses } from './proof.ts';
import type { Evidence, Observation } from './search.ts';
import { CONTEXT, type Section, searchSections } from './sections.ts';
import { searchSteps } from './steps.ts';

/** The reruns that show whether the failure comes back. They are the first controls too. */
const RERUNS = 4;
/** The shortest search: the reruns, one trial to screen a right guess, and one to pair with each rerun. */
export const MIN_TRIALS = 2 * RERUNS + 1;
/** No more trials than this go into guesses that show no promise. Those that cost nothing leave room for the proposer's. */
const MAX_WASTED = { free: 24, all: 30 };
/** What the reruns and guesses can take, which a search has on top of the usual budget. */
export const TRIALS_FOR_GUESSES = 35;
/** The share of reruns in which a failure must come back for a change to be tested against it. */
const COMMON = 0.4;
/** A blind search that thinks it this likely that nothing is guilty is not worth more budget. */
const HOPELESS = 0.5;

/** So many trials from this step. */
export interface Trials {
  step: number;
  times: number;
}

/**
 * What a search takes in simulations, if a guess holds and if none does. Guesses and the search for a text rerun nearly
 * all of the run. The trials of the search for a step lie all over it.
 */
export function expectedTrials(stepCount: number): Record<'ifGuessed' | 'ifNot', Trials[]> {
  return {
    ifGuessed: [{ step: 0, times: 17 }],
    ifNot: [
      { step: 0, times: 100 },
      { step: Math.floor((stepCount - 1) / 2), times: 35 },
    ],
  };
}

/** What the blind search has found, and the trials to run next. With none to run, the answer is final. */
export interface BlindResult<U extends Section> {
  verdict: BlameVerdict;
  /** Reruns seldom pass from any step, so the search went on to the context. */
  failsFromEverywhere: boolean;
  /** The pass rate falls over several steps. */
  declines?: boolean;
  /** Further trials would probably find nothing. */
  isHopeless?: boolean;
  /** The suspect, which an inconclusive verdict can have too. */
  step?: number;
  sections?: U[];
  evidence?: Evidence;
  next: Probe[];
}

export interface SearchResult<U extends Section> extends BlindResult<U> {
  stage: 'reproducing' | 'guessing' | 'searching';
  /** Left out where no guess is tried, as when reruns mostly pass. */
  proof?: Proof;
  /** It has no trial to run until the proposer has been asked. */
  wantsProposals?: boolean;
}

/** What there is to search. */
export interface Suspects<U extends Section> {
  stepCount: number;
  sections: U[];
  guesses: readonly (Candidate & { source?: string })[];
  hasProposed: boolean;
}

function searchContext<U extends Section>(
  sections: U[],
  trials: readonly Observation[],
  trialsLeft: number,
): BlindResult<U> {
  if (sections.length === 0) return { verdict: 'inconclusive', failsFromEverywhere: true, next: [] };
  const { verdict, suspect, evidence, next, none = 0 } = searchSections(CONTEXT, sections, trials, trialsLeft);
  const section = suspect === undefined ? undefined : sections[suspect];
  const result = { verdict, failsFromEverywhere: true, sections: section && [section], evidence, next };
  if (!section || !evidence || verdict !== 'confirmed') return { ...result, isHopeless: none >= HOPELESS };
  // A confirmed section stays the answer until some of its parts are confirmed too.
  const { found, next: toNarrow } = narrowDown(section, evidence, trials);
  return { ...result, ...found, next: toNarrow };
}

/** Looks for a guilty step, and where the run fails from everywhere, for misleading text in its context. */
export function searchBlindly<U extends Section>(
  stepCount: number,
  sections: U[],
  trials: readonly Observation[],
  trialsLeft: number,
): BlindResult<U> {
  if (trials.every(({ probe }) => probe.within === undefined)) {
    const { verdict, suspect, evidence, next, declines } = searchSteps(stepCount, trials, trialsLeft);
    if (suspect !== undefined) return { verdict, failsFromEverywhere: false, declines, step: suspect, evidence, next };
  }
  return searchContext(sections, trials, trialsLeft);
}

export const rerunsIn = <T extends Observation>(trials: readonly T[]): T[] =>
  trials.filter(({ probe }) => probe.role === 'control' && probe.guess === undefined);

/** Whether the failure comes back often enough for a change to be tested against it, or the trials that will tell. */
function reproduce(trials: readonly Observation[]): boolean | Probe[] {
  const reruns = rerunsIn(trials);
  const tally = tallyOf(reruns);
  if (isUntestable(reruns) || (reruns.length >= RERUNS && sizeOf(tally) === 0)) return false;
  const wanted = sizeOf(tally) >= RERUNS && Math.min(tally.passed, tally.failed) > 1 ? 2 * RERUNS : RERUNS;
  if (sizeOf(tally) >= wanted) return tally.failed >= tally.passed;
  return Array.from({ length: wanted - sizeOf(tally) }, () => ({ forkPoint: 0, sections: [], role: 'control' }));
}

/** The guesses' turn. Undefined once all have failed. */
function tryGuesses(proof: Proof, hasProposed: boolean): SearchResult<never> | undefined {
  const guessing = {
    verdict: 'inconclusive',
    failsFromEverywhere: false,
    stage: 'guessing',
    proof,
    next: proof.next,
  } as const;
  if (proof.proved !== undefined) return { ...guessing, verdict: 'confirmed' };
  if (proof.next.length > 0) return guessing;
  return hasProposed ? undefined : { ...guessing, wantsProposals: true };
}

/** Reproduces the failure, tries the guesses, and if none holds, searches blindly with what their controls have shown. */
export function searchForCause<U extends Section>(
  { stepCount, sections, guesses, hasProposed }: Suspects<U>,
  trials: readonly Observation[],
  trialsLeft: number,
): SearchResult<U> {
  const firstBlind = trials.findIndex(({ probe }) => probe.role === undefined);
  const comesBack = reproduce(trials);
  if (Array.isArray(comesBack) && firstBlind < 0) {
    return { verdict: 'inconclusive', failsFromEverywhere: false, stage: 'reproducing', next: comesBack };
  }
  const candidates = guesses.map((guess) => ({
    ...guess,
    giveUpAfter: MAX_WASTED[guess.source === 'proposer' ? 'all' : 'free'],
  }));
  let proof = comesBack === true ? proveGuesses(candidates, trials) : undefined;
  const guessed = proof && firstBlind < 0 ? tryGuesses(proof, hasProposed) : undefined;
  if (guessed) return guessed;

  const usable = trials.filter(
    ({ probe }, at) =>
      probe.role === undefined ||
      (probe.role === 'control' && probe.forkPoint < stepCount && (firstBlind < 0 || at < firstBlind)),
  );
  const blind = searchBlindly(stepCount, sections, usable, trialsLeft);
  // A lucky start can make a common failure look rare. The last step then gets the blame, though a change may cure it.
  const { passed, failed } = tallyOf(usable);
  if (
    comesBack === false &&
    blind.step === stepCount - 1 &&
    blind.next.length === 0 &&
    failed >= COMMON * (passed + failed)
  ) {
    proof = proveGuesses(candidates, trials);
    const late = tryGuesses(proof, hasProposed);
    if (late && (late.verdict === 'confirmed' || trialsLeft > 0)) return late;
  }
  return { ...blind, stage: 'searching', proof };
}
