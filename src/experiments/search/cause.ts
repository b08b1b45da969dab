import type { BlameVerdict, Probe } from '../../model/experiment.ts';
import { BATCH_SIZE, type Evidence, MIN_FRESH_TRIALS, type Observation } from './search.ts';
import { type Section, searchSections } from './sections.ts';
import { searchSteps } from './steps.ts';

/** One batch to pick a suspect, and the fresh trials on both its sides. */
export const MIN_TRIALS = BATCH_SIZE + 2 * MIN_FRESH_TRIALS;

export const CONTEXT = 'context';

/** A cause can be spread over several parts. The search for one part then gets this many times its parent's trials. */
const PATIENCE_WITH_PARTS = 1.5;

/** The answer so far, and the trials to run next. With none to run, the answer is final. */
export interface SearchResult<U extends Section> {
  verdict: BlameVerdict;
  /** Reruns seldom pass from any step, so the search went on to the context. */
  failsFromEverywhere: boolean;
  /** The suspect, which an inconclusive verdict can have too. */
  step?: number;
  section?: U;
  evidence?: Evidence;
  next: Probe[];
}

function searchContext<U extends Section>(
  sections: U[],
  trials: readonly Observation[],
  trialsLeft: number,
): SearchResult<U> {
  const trialsWithin = (id: string): number => trials.filter(({ probe }) => probe.within === id).length;
  let found: SearchResult<U> | undefined;
  let patience = Number.POSITIVE_INFINITY;
  for (let within = CONTEXT, parts = sections; parts.length > 0; ) {
    const { verdict, suspect, evidence, next } = searchSections(within, parts, trials, trialsLeft);
    const section = suspect === undefined ? undefined : parts[suspect];
    const result = { verdict, failsFromEverywhere: true, section, evidence, next };
    if (!section || verdict !== 'confirmed') {
      // A confirmed section stays the answer until one of its parts is confirmed too.
      const givesUp = !evidence && trialsWithin(within) >= patience;
      return found ? { ...found, next: givesUp ? [] : next } : result;
    }
    found = result;
    patience = PATIENCE_WITH_PARTS * Math.max(trialsWithin(CONTEXT), MIN_TRIALS);
    within = section.id;
    parts = section.parts();
  }
  return found ?? { verdict: 'inconclusive', failsFromEverywhere: true, next: [] };
}

/**
 * The whole search, as a pure function from the verdicts so far to the next trials. It looks for a guilty step, and
 * where the run fails from everywhere, for a misleading section of context, and then for the smallest part of that.
 */
export function searchForCause<U extends Section>(
  stepCount: number,
  sections: U[],
  trials: readonly Observation[],
  trialsLeft: number,
): SearchResult<U> {
  if (trials.every(({ probe }) => probe.within === undefined)) {
    const { verdict, suspect, evidence, next } = searchSteps(stepCount, trials, trialsLeft);
    if (suspect !== undefined) return { verdict, failsFromEverywhere: false, step: suspect, evidence, next };
  }
  return searchContext(sections, trials, trialsLeft);
}
