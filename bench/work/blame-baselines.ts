import { sizeOf, type Tally, tallyOf } from '../../src/experiments/statistics.ts';
import type { Probe } from '../../src/model/experiment.ts';
import type { Answer, Method, Trier } from './blame-simulation.ts';

const sample = (run: Trier, probe: Probe, times: number): Tally =>
  tallyOf(Array.from({ length: times }, () => ({ outcome: run(probe) })));

const shareOf = (tally: Tally): number => tally.passed / Math.max(1, sizeOf(tally));
const answer = (suspect: number, trials: number): Answer => ({ suspect, confirmed: false, trials });
const indexOfMost = (values: number[]): number => values.indexOf(Math.max(...values));
const blanking = (sections: number[]): Probe => ({ forkPoint: 0, sections: sections.map(String) });

/** Spreads the budget over `size` places, as evenly as whole numbers allow. */
const shareAt = (at: number, size: number, budget: number): number =>
  Math.floor(((at + 1) * budget) / size) - Math.floor((at * budget) / size);

function bestFit(tallies: Tally[]): number {
  const passed = tallies.reduce((sum, tally) => sum + tally.passed, 0);
  const failed = tallies.reduce((sum, tally) => sum + tally.failed, 0);
  const term = (count: number): number => (count === 0 ? 0 : count * Math.log(count / (passed + failed)));
  return term(passed) + term(failed);
}

/** As many trials from every fork point, and then the drop that fits best. */
export const evenSampling: Method = (size, run, budget) => {
  const tallies = Array.from({ length: size }, (_, forkPoint) =>
    sample(run, { forkPoint, sections: [] }, shareAt(forkPoint, size, budget)),
  );
  const fits = tallies.map((_, step) => bestFit(tallies.slice(0, step + 1)) + bestFit(tallies.slice(step + 1)));
  return answer(indexOfMost(fits), budget);
};

/** It is told the rate halfway between the two true ones, which the search has to find out. */
export const bisection =
  (threshold: number): Method =>
  (size, run, budget) => {
    const times = Math.floor(budget / Math.ceil(Math.log2(size)));
    let [first, last] = [0, size - 1];
    while (first < last) {
      const forkPoint = Math.ceil((first + last) / 2);
      if (shareOf(sample(run, { forkPoint, sections: [] }, times)) > threshold) first = forkPoint;
      else last = forkPoint - 1;
    }
    return answer(first, budget);
  };

/** Even sampling for sections: each is blanked alone. */
export const leavingOneOut: Method = (size, run, budget) => {
  const shares = Array.from({ length: size }, (_, at) =>
    shareOf(sample(run, blanking([at]), shareAt(at, size, budget))),
  );
  return answer(indexOfMost(shares), budget);
};

/** Bisection for sections: it blanks one half of those that are left, and keeps that half if the run then passes. */
export const halving =
  (threshold: number): Method =>
  (size, run, budget) => {
    const times = Math.floor(budget / Math.ceil(Math.log2(size)));
    let left = Array.from({ length: size }, (_, at) => at);
    while (left.length > 1) {
      const half = left.slice(0, Math.ceil(left.length / 2));
      left = shareOf(sample(run, blanking(half), times)) > threshold ? half : left.slice(half.length);
    }
    return answer(left[0] ?? 0, budget);
  };
