/** Narrows a guilty section down to the fewest of its lines that must go. There can be several, of which each is enough. */
import type { Probe } from '../../model/experiment.ts';
import { sizeOf, type Tally, tallyOf } from '../statistics.ts';
import { judgePairs } from './proof.ts';
import { logLikelihood } from './rates.ts';
import { type Evidence, type Observation, trialsOfSide } from './search.ts';
import type { Section } from './sections.ts';
import { thresholdFor } from './sequential-test.ts';

/** The logarithms of the odds at which a group is cleared, split in two, and, if it cannot be split, found guilty. */
const CLEARED = Math.log(100);
const SPLIT = -Math.log(15);
const GUILTY = -Math.log(400);
const MAX_TRIALS_OF_A_TEST = 24;
/** With more, the cause is the section as a whole. */
const MAX_GUILTY = 4;

export interface Narrowing<U> {
  /** Set once fresh trials have borne the smaller cause out. */
  found?: { sections: U[]; evidence: Evidence };
  next: Probe[];
}

const smoothed = (tally: Tally): number => (tally.passed + 0.5) / (sizeOf(tally) + 1);

/**
 * Reruns pass without the whole of `section`, as `evidence` shows. So its parts are put back, half at a time. A half with
 * which they still pass is innocent, and one with which they fail is split.
 */
export function narrowDown<U extends Section>(
  section: U,
  evidence: Evidence,
  trials: readonly Observation[],
): Narrowing<U> {
  const history = trials.filter(({ probe }) => probe.within === section.id);
  const [high, low] = [smoothed(evidence.withoutCause), smoothed(evidence.withCause ?? { passed: 0, failed: 8 })];
  const blanking = (sections: readonly U[]): Probe => ({
    forkPoint: section.firstSeen,
    sections: sections.map(({ id }) => id),
    within: section.id,
  });
  let blanked = section.parts();
  let guilty = 0;
  let next: Probe[] = [];

  /** Undefined while it takes more trials, or cannot be told. */
  function passesWith(group: U[], isLast: boolean): boolean | undefined {
    const probe = blanking(blanked.filter((each) => !group.includes(each)));
    if (probe.sections.length === 0) return false;
    const own = history.filter(
      (trial) => trial.probe.confirms === undefined && trial.probe.sections.join() === probe.sections.join(),
    );
    const { passed, failed } = tallyOf(own);
    const odds = logLikelihood(high, passed, failed) - logLikelihood(low, passed, failed);
    if (odds >= CLEARED || odds <= (isLast ? GUILTY : SPLIT)) return odds > 0;
    if (own.length < MAX_TRIALS_OF_A_TEST) next = own.length === 0 ? [probe, probe] : [probe];
    return undefined;
  }

  /** Whether the search can go on. A group that is known to hold a guilty part needs no test of its own. */
  function search(group: U[], isKnown: boolean): boolean {
    const [only] = group.length === 1 ? group : [];
    const smaller = only ? only.parts() : group;
    const passes = isKnown && smaller.length > 0 ? false : passesWith(group, smaller.length === 0);
    if (passes === undefined) return false;
    if (passes) blanked = blanked.filter((each) => !group.includes(each));
    else if (smaller.length === 0) guilty += 1;
    if (passes || smaller.length === 0) return guilty <= MAX_GUILTY;
    blanked = blanked.flatMap((each) => (each === only ? smaller : each));
    const half = Math.ceil(smaller.length / 2);
    const guiltyBefore = guilty;
    return search(smaller.slice(0, half), false) && search(smaller.slice(half), guilty === guiltyBefore);
  }

  const parts = blanked;
  if (parts.length === 0 || !search(parts, true)) return { next };
  if (blanked.length === 0 || (blanked.length === parts.length && blanked.every((each) => parts.includes(each))))
    return { next: [] };

  const sides = { withoutCause: blanking(blanked), withCause: { ...blanking([]) } };
  const [fresh, controls] = [trialsOfSide(history, sides.withoutCause), trialsOfSide(trials, sides.withCause)];
  const { state, changed, control, eValue = 1, wanted } = judgePairs(fresh, controls, thresholdFor(1));
  if (state === 'proved') {
    return {
      found: { sections: blanked, evidence: { sides, withoutCause: changed, withCause: control, pValue: 1 / eValue } },
      next: [],
    };
  }
  const more = (side: Probe, count: number): Probe[] => Array.from({ length: count }, () => ({ ...side, confirms: 0 }));
  return { next: [...more(sides.withoutCause, wanted.changed), ...more(sides.withCause, wanted.control)] };
}
