import type { Probe } from '../../model/experiment.ts';
import { type Random, seededRandom, sum, tallyOf } from '../statistics.ts';
import { FLAT_RATES, logLikelihood, logMean, normalised, RATE_PAIRS } from './rates.ts';
import { advance, type Observation, type Posterior, type Progress } from './search.ts';

/** A piece of the context that a trial can blank. */
export interface Section {
  /** Its parent's id, a slash, and its position there. */
  id: string;
  /** The first model call that saw it. */
  firstSeen: number;
  /** The chance, before any trial, that the task cannot be done without it. */
  chanceNeeded: number;
  /** The smaller sections that it is made of, or none. */
  parts(): this[];
}

/** The id of the whole, whose parts are the largest sections. */
export const CONTEXT = 'context';

const PRIOR_OF_NONE = 0.1;
/** A section that was blanked in a passing trial is hardly one that the task needs, though the pass may be luck. */
const NEED_AFTER_A_PASS = 0.25;
/** The share of the posterior that a group should hold. */
const GROUP_MASS = 0.5;
/** A group stops growing before the chance that it spares every needed section falls below this. */
const MIN_CHANCE_INTACT = 0.6;

/** A trial that counted, with the positions of the sections that it blanked. */
interface Test {
  group: number[];
  passed: boolean;
}

function testsOf(sections: readonly Section[], history: readonly Observation[]): Test[] {
  const positions = new Map(sections.map(({ id }, at) => [id, at]));
  return history
    .filter(({ outcome }) => outcome !== 'invalid')
    .map(({ probe, outcome }) => ({
      group: probe.sections.flatMap((id) => positions.get(id) ?? []),
      passed: outcome === 'pass',
    }));
}

function needsOf(sections: readonly Section[], tests: readonly Test[]): number[] {
  const needs = sections.map(({ chanceNeeded }) => chanceNeeded);
  for (const { group, passed } of tests) {
    if (passed) for (const at of group) needs[at] = (needs[at] ?? 0) * NEED_AFTER_A_PASS;
  }
  return needs;
}

/** A trial passes at the high rate if it blanks the guilty section and no needed one, and otherwise at the low rate. */
function logLikelihoodsOf(tests: readonly Test[], needs: readonly number[]): number[] {
  const passes = tests.filter(({ passed }) => passed).length;
  const atLowRate = RATE_PAIRS.map(({ low }) => logLikelihood(low, passes, tests.length - passes));
  const logs = needs.map(() => [...atLowRate]);
  for (const { group, passed } of tests) {
    const intact = group.reduce((chance, at) => chance * (1 - (needs[at] ?? 0)), 1);
    for (const at of group) {
      const othersIntact = intact / (1 - (needs[at] ?? 0));
      const ofSection = logs[at] ?? [];
      RATE_PAIRS.forEach(({ high, low }, pair) => {
        const rate = low + (high - low) * othersIntact;
        ofSection[pair] = (ofSection[pair] ?? 0) + Math.log(passed ? rate / low : (1 - rate) / (1 - low));
      });
    }
  }
  return logs.map(logMean);
}

/**
 * Draws likely sections first, until the group holds about half of the posterior or would probably break the task.
 * Its sections share their first model call, because a fork can only blank what stands at its fork point.
 */
function drawGroup(sections: readonly Section[], chances: number[], needs: number[], random: Random): Section[] {
  const wanted = GROUP_MASS * sum(chances);
  const drawn = chances
    .map((chance, at) => ({ at, chance, turn: -Math.log(1 - random()) / chance ** 2 }))
    .sort((a, b) => a.turn - b.turn);
  const forkPoint = sections[drawn[0]?.at ?? 0]?.firstSeen;
  const group = new Set<number>();
  let [mass, intact] = [0, 1];
  for (const { at, chance } of drawn.filter(({ at }) => sections[at]?.firstSeen === forkPoint)) {
    const intactWithIt = intact * (1 - (needs[at] ?? 0));
    if (group.size > 0 && (mass + chance / 2 > wanted || intactWithIt < MIN_CHANCE_INTACT)) break;
    group.add(at);
    mass += chance;
    intact = intactWithIt;
  }
  return sections.filter((_, at) => group.has(at));
}

const blanking = (within: string, sections: readonly Section[]): Probe => ({
  forkPoint: sections[0]?.firstSeen ?? 0,
  sections: sections.map(({ id }) => id),
  within,
});

function weighSections(within: string, sections: readonly Section[], history: readonly Observation[]): Posterior {
  const tests = testsOf(sections, history);
  const needs = needsOf(sections, tests);
  const all = tallyOf(history);
  const logOfNone = logMean(FLAT_RATES.map((rate) => logLikelihood(rate, all.passed, all.failed)));
  const weights = normalised([
    ...logLikelihoodsOf(tests, needs).map((log) => log + Math.log((1 - PRIOR_OF_NONE) / sections.length)),
    logOfNone + Math.log(PRIOR_OF_NONE),
  ]);
  const chances = weights.slice(0, -1);
  const explore = (count: number): Probe[] => {
    // Seeded by the history, so that the same verdicts always lead to the same trials.
    const random = seededRandom(history.length);
    return Array.from({ length: count }, () => blanking(within, drawGroup(sections, chances, needs, random)));
  };
  return { chances, none: weights.at(-1) ?? 0, explore };
}

/** Searches the parts of the section `within` for the one whose absence lets the run pass. */
export function searchSections(
  within: string,
  sections: readonly Section[],
  trials: readonly Observation[],
  trialsLeft: number,
): Progress {
  const history = trials.filter(({ probe }) => probe.within === within);
  const posterior = weighSections(within, sections, history);
  const progress = advance({
    posterior,
    sidesOf: (suspect) => {
      const withoutCause = blanking(within, sections.slice(suspect, suspect + 1));
      return { withoutCause, withCause: { ...withoutCause, sections: [] } };
    },
    history,
    trialsLeft,
  });
  return { ...progress, none: posterior.none };
}
