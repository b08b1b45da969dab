import { type BlindResult, searchBlindly, searchForCause } from '../../src/experiments/search/cause.ts';
import type { Observation, Progress } from '../../src/experiments/search/search.ts';
import { CONTEXT, type Section, searchSections } from '../../src/experiments/search/sections.ts';
import { type Random, seededRandom } from '../../src/experiments/statistics.ts';
import type { Probe, TrialOutcome } from '../../src/model/experiment.ts';

export const BUDGET = 200;
/** Tune the search on other seeds than these, so that the figures are not fitted to them. */
const FIRST_SEED = 2_000_000;

/** A simulated agent: the chance that each trial passes, and the right answer if there is one. */
export interface Agent {
  size: number;
  guilty?: number;
  rateOf(probe: Probe): number;
}

export type Planting = (random: Random) => Agent;
export type Trier = (probe: Probe) => TrialOutcome;

export interface Answer {
  suspect?: number;
  confirmed: boolean;
  trials: number;
  /** It said that the pass rate falls over several steps. */
  declines?: boolean;
  /** The suspect, and the trials spent, when the first fresh trial was asked for or the search ended without one. */
  unconfirmed?: { suspect?: number; trials: number };
}

export type Method = (size: number, run: Trier, budget: number) => Answer;

const below = (size: number, random: Random): number => Math.floor(random() * size);

export const plantedStep =
  (size: number, high: number, low: number, window = size): Planting =>
  (random) => {
    const guilty = below(size, random);
    return {
      size,
      guilty,
      rateOf: ({ forkPoint }) => (forkPoint <= guilty && forkPoint > guilty - window ? high : low),
    };
  };

export const noCause =
  (size: number, rate: number): Planting =>
  () => ({ size, rateOf: () => rate });

export const gradualDecline =
  (size: number, high: number, low: number): Planting =>
  () => ({ size, rateOf: ({ forkPoint }) => high - ((high - low) * forkPoint) / (size - 1) });

export const geometricDecline =
  (size: number, high: number, low: number): Planting =>
  () => ({ size, rateOf: ({ forkPoint }) => high * (low / high) ** (forkPoint / (size - 1)) });

export const steepeningDecline =
  (size: number, high: number, low: number, power = 2): Planting =>
  () => ({ size, rateOf: ({ forkPoint }) => high - (high - low) * (forkPoint / (size - 1)) ** power });

/** The rate falls evenly over `width` steps somewhere in the run. */
export const shortDecline =
  (size: number, high: number, low: number, width: number): Planting =>
  (random) => {
    const start = below(size - width, random);
    return {
      size,
      rateOf: ({ forkPoint }) => high - (high - low) * Math.min(1, Math.max(0, (forkPoint - start) / width)),
    };
  };

/** Two steps, anywhere in the run, each take half of the fall. */
export const twoDrops =
  (size: number, high: number, low: number): Planting =>
  (random) => {
    const first = below(size - 2, random);
    const second = first + 1 + below(size - 2 - first, random);
    return {
      size,
      rateOf: ({ forkPoint }) => (forkPoint <= first ? high : forkPoint <= second ? (high + low) / 2 : low),
    };
  };

/** A suspect that is a guess or a section is numbered from these, so that it is never taken for a step. */
const FIRST = { guess: 10_000, section: 20_000 };

/** The guess at this position makes the run pass. */
export const plantedGuess =
  (size: number, high: number, low: number, position: number): Planting =>
  () => ({
    size,
    guilty: FIRST.guess + position,
    rateOf: ({ guess, role }) => (guess === position && role !== 'control' ? high : low),
  });

/** A run of `size` steps with 40 sections, as `plantedSection` has them. No guess makes a difference. */
export const sectionInRun =
  (size: number, high: number, low: number): Planting =>
  (random) => {
    const { guilty = 0, rateOf } = plantedSection(40, high, low)(random);
    return { size, guilty: FIRST.section + guilty, rateOf };
  };

/** One section misleads, and the task cannot be done without three others. */
export const plantedSection =
  (size: number, high: number, low: number): Planting =>
  (random) => {
    const picked = new Set<number>();
    while (picked.size < 4) picked.add(below(size, random));
    const [guilty, ...needed] = picked;
    const rateOf = ({ sections: blanked }: Probe): number => {
      if (needed.some((section) => blanked.includes(String(section)))) return 0;
      return blanked.includes(String(guilty)) ? high : low;
    };
    return { size, guilty, rateOf };
  };

function follow(search: (history: Observation[], left: number) => Progress, run: Trier, budget: number): Answer {
  const history: Observation[] = [];
  let unconfirmed: Answer['unconfirmed'];
  for (;;) {
    const trials = history.length;
    const { verdict, suspect, next, declines } = search(history, budget - trials);
    const probes = next.slice(0, budget - trials);
    if (probes.length === 0 || probes[0]?.confirms !== undefined) unconfirmed ??= { suspect, trials };
    if (probes.length === 0) return { suspect, confirmed: verdict === 'confirmed', trials, declines, unconfirmed };
    for (const probe of probes) history.push({ probe, outcome: run(probe) });
  }
}

const sectionsOf = (size: number): Section[] =>
  Array.from({ length: size }, (_, at) => ({ id: String(at), firstSeen: 0, chanceNeeded: 0.07, parts: () => [] }));

const suspectOf = ({ step, sections: [section] = [] }: BlindResult<Section>): number | undefined =>
  section ? FIRST.section + Number(section.id) : step;

/** The blind search alone. It can stray into a context in which nothing is guilty. */
export const stepSearch: Method = (size, run, budget) => {
  const sections = sectionsOf(40);
  const search = (history: Observation[], left: number): Progress => {
    const result = searchBlindly(size, sections, history, left);
    return { ...result, suspect: suspectOf(result) };
  };
  return follow(search, run, budget);
};

/** The whole search, as the service runs it, with so many guesses that cost nothing and so many from the proposer. */
export const wholeSearch =
  (free: number, proposed: number): Method =>
  (size, run, budget) => {
    const guesses = Array.from({ length: free + proposed }, (_, at) => ({
      forkPoint: 0,
      source: at < free ? 'free' : 'proposer',
    }));
    const suspects = { stepCount: size, sections: sectionsOf(40), guesses, hasProposed: true };
    const search = (history: Observation[], left: number): Progress => {
      const result = searchForCause(suspects, history, left);
      const proved = result.proof?.proved;
      return { ...result, suspect: proved === undefined ? suspectOf(result) : FIRST.guess + proved };
    };
    return follow(search, run, budget);
  };

export const sectionSearch: Method = (size, run, budget) => {
  const sections = sectionsOf(size);
  return follow((history, left) => searchSections(CONTEXT, sections, history, left), run, budget);
};

export interface Score {
  /** Shares of the simulated agents. */
  right: number;
  confirmedRight: number;
  confirmedWrong: number;
  rightBeforeConfirmation: number;
  meanTrials: number;
  meanTrialsBeforeConfirmation: number;
  saidToDecline: number;
  /** For each agent: how its guesses fared, if any was tried, and its model calls if each trial runs to the end. */
  spends: { ending?: 'ifGuessed' | 'ifNot'; calls: number }[];
}

export interface Simulation {
  planting: Planting;
  agents: number;
  budget?: number;
  /** The share of trials that come back invalid. */
  invalid?: number;
  firstSeed?: number;
}

export function simulate(
  method: Method,
  { planting, agents, budget = BUDGET, invalid = 0, firstSeed = FIRST_SEED }: Simulation,
): Score {
  const results = Array.from({ length: agents }, (_, seed) => {
    const random = seededRandom(firstSeed + seed);
    const { size, guilty, rateOf } = planting(random);
    let [calls, hasGuessed] = [0, false];
    const run: Trier = (probe) => {
      hasGuessed ||= probe.guess !== undefined;
      calls += size - probe.forkPoint;
      if (random() < invalid) return 'invalid';
      return random() < rateOf(probe) ? 'pass' : 'fail';
    };
    return { guilty, ...method(size, run, budget), calls, hasGuessed };
  });
  const mean = (figure: (result: (typeof results)[number]) => number | boolean): number =>
    results.reduce((total, result) => total + Number(figure(result)), 0) / agents;
  return {
    right: mean(({ suspect, guilty }) => suspect === guilty),
    confirmedRight: mean(({ suspect, guilty, confirmed }) => confirmed && suspect === guilty),
    confirmedWrong: mean(({ suspect, guilty, confirmed }) => confirmed && suspect !== guilty),
    rightBeforeConfirmation: mean(({ unconfirmed, guilty }) => unconfirmed?.suspect === guilty),
    saidToDecline: mean(({ declines = false }) => declines),
    spends: results.map(({ suspect = 0, calls, hasGuessed }) => {
      const hasHeld = suspect >= FIRST.guess && suspect < FIRST.section;
      return { calls, ending: hasGuessed ? (hasHeld ? 'ifGuessed' : 'ifNot') : undefined };
    }),
    meanTrials: mean(({ trials }) => trials),
    meanTrialsBeforeConfirmation: mean(({ unconfirmed, trials }) => unconfirmed?.trials ?? trials),
  };
}
