import { fisherTest, type Tally } from '../../src/experiments/statistics.ts';
import type { Comparison, CountedChange } from './changes.ts';

/** A round is this many trials of the change, and as many of the control. */
export const ROUND_SIZE = 5;
export const MAX_ROUNDS = 3;

/** A run can differ in many places, each of which is a chance to be fooled. Five against none just meets this. */
const SIGNIFICANCE = 0.006;
/** A lead that is worth another round. */
const PROMISING = 0.25;
/** A change in every trial, the control's too, is no noise either: the model has changed. That takes two rounds. */
const MIN_TO_BE_CONSTANT = 2 * ROUND_SIZE;

export interface Weighing {
  /** Picks the changes that are no noise. */
  isReal(change: CountedChange): boolean;
  /** Whether a real change shows under the recorded prompt as well. */
  alsoInControl: boolean;
  /** Nothing is real yet, but more trials might show that something is. */
  isOpen: boolean;
}

type Name = 'exactly' | 'roughly';

/** How many trials show each change. */
function tallies(trials: readonly Comparison[], name: Name): (key: string) => Tally {
  const seen = Map.groupBy(
    trials.flatMap(({ changes }) => [...new Set(changes.map((change) => change[name]))]),
    (key) => key,
  );
  return (key) => {
    const passed = seen.get(key)?.length ?? 0;
    return { passed, failed: trials.length - passed };
  };
}

/** Tells changes from noise, by how often each shows under the change and under the control. */
export function weighChanges(changed: readonly Comparison[], control: readonly Comparison[]): Weighing {
  const inChanged = { exactly: tallies(changed, 'exactly'), roughly: tallies(changed, 'roughly') };
  const inControl = { exactly: tallies(control, 'exactly'), roughly: tallies(control, 'roughly') };
  const pValueOf = (change: CountedChange): number =>
    Math.min(
      ...(['exactly', 'roughly'] as const).map((name) =>
        fisherTest(inChanged[name](change[name]), inControl[name](change[name])),
      ),
    );
  const isEverywhere = ({ exactly }: CountedChange): boolean =>
    inChanged.exactly(exactly).failed === 0 && inControl.exactly(exactly).failed === 0;
  const isConstant = (change: CountedChange): boolean => isEverywhere(change) && changed.length >= MIN_TO_BE_CONSTANT;
  const isReal = (change: CountedChange): boolean => pValueOf(change) <= SIGNIFICANCE || isConstant(change);
  const all = changed.flatMap(({ changes }) => changes);
  return {
    isReal,
    alsoInControl: control.length > 0 && all.some(isConstant),
    isOpen:
      !all.some(isReal) &&
      (changed.length < ROUND_SIZE || all.some((change) => pValueOf(change) <= PROMISING || isEverywhere(change))),
  };
}
