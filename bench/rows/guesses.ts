import { DEFAULT_BUDGET } from '../../src/client/experiments.ts';
import { expectedTrials, TRIALS_FOR_GUESSES, type Trials } from '../../src/experiments/search/cause.ts';
import { figure, percent, type Row, sum, table } from '../support/report.ts';
import {
  noCause,
  type Planting,
  plantedGuess,
  plantedStep,
  type Score,
  sectionInRun,
  simulate,
  stepSearch,
  wholeSearch,
} from '../work/blame-simulation.ts';

/** As many guesses as a search ever has: five that cost nothing, and three from the proposer. */
const SEARCH = wholeSearch(5, 3);
const budget = DEFAULT_BUDGET.maxTrials + TRIALS_FOR_GUESSES;

interface Case {
  name: string;
  steps: number;
  planting: Planting;
  invalid?: number;
  /** The most trials on average, with 98% confirmed. */
  target?: number;
}

const guessed = (name: string, position: number, high: number, low: number, more: Partial<Case> = {}): Case => ({
  name: `${name}, ${high} to ${low}`,
  steps: 3,
  planting: plantedGuess(3, high, low, position),
  ...more,
});

const GUESSED = [
  guessed('The first', 0, 0.9, 0.05, { target: 22 }),
  guessed('The first, with 20% of trials invalid', 0, 0.9, 0.05, { invalid: 0.2, target: 30 }),
  guessed('The third', 2, 0.9, 0.05),
  guessed("The sixth, which is the proposer's", 5, 0.9, 0.05),
  guessed('The first', 0, 0.6, 0.1),
];

const UNGUESSED: Case[] = [
  { name: 'A section in a run of 3 steps, 0.9 to 0.05', steps: 3, planting: sectionInRun(3, 0.9, 0.05) },
  { name: 'A section in a run of 12 steps, 0.9 to 0.05', steps: 12, planting: sectionInRun(12, 0.9, 0.05) },
  { name: 'A section in a run of 3 steps, 0.6 to 0.1', steps: 3, planting: sectionInRun(3, 0.6, 0.1) },
  { name: 'A step among 12, 0.9 to 0.05', steps: 12, planting: plantedStep(12, 0.9, 0.05) },
  { name: 'A step among 12, 0.6 to 0.1', steps: 12, planting: plantedStep(12, 0.6, 0.1) },
  { name: 'A step among 12, 0.3 to 0', steps: 12, planting: plantedStep(12, 0.3, 0) },
  { name: 'Nothing, 0.05 everywhere', steps: 3, planting: noCause(3, 0.05) },
];

/** The share of the searches that ended so and spent between half and twice the model calls of their estimate. */
function withinEstimate({ steps }: Case, { spends }: Score, ending: 'ifGuessed' | 'ifNot'): number | undefined {
  const callsOf = (trials: Trials[]): number => sum(trials.map(({ step, times }) => times * (steps - step)));
  const estimate = callsOf(expectedTrials(steps)[ending]);
  const alike = spends.filter((spend) => spend.ending === ending);
  if (alike.length < spends.length / 4) return undefined;
  return alike.filter(({ calls }) => calls >= estimate / 2 && calls <= 2 * estimate).length / alike.length;
}

/** Seeded simulated agents, searched as the service does it: guesses first. */
export const guesses: Row = async ({ quick }) => {
  const agents = quick ? 20 : 500;
  const verdicts: string[] = [];
  const judge = (isMet: boolean, what: string): number => verdicts.push(`${isMet ? 'MET ' : 'MISS'} ${what}`);
  const cellsOf = (item: Case, score: Score, ending: 'ifGuessed' | 'ifNot'): string[] => {
    const { confirmedRight, confirmedWrong, meanTrials } = score;
    const within = withinEstimate(item, score, ending);
    judge(
      confirmedWrong <= 0.02,
      `${item.name}: confirmed and wrong in ${percent(confirmedWrong)} (target: at most 2%)`,
    );
    if (within !== undefined)
      judge(within >= 0.9, `${item.name}: ${percent(within)} within 2x of the estimate (target: 90%)`);
    return [
      item.name,
      percent(confirmedRight),
      percent(confirmedWrong),
      figure(meanTrials),
      within === undefined ? '' : percent(within),
    ];
  };
  const head = ['Confirmed and right', 'Confirmed and wrong', 'Mean trials', 'Within 2x of the estimate'];

  console.log(`${agents} simulated agents a row, and a budget of ${budget} trials.`);
  table(
    ['The right guess', ...head],
    GUESSED.map((item) => {
      const score = simulate(SEARCH, { ...item, agents, budget });
      const { confirmedRight, meanTrials } = score;
      const found = `${percent(confirmedRight)} in ${figure(meanTrials)} trials (target: 98% within ${item.target})`;
      if (item.target) judge(confirmedRight >= 0.98 && meanTrials <= item.target, `${item.name}: ${found}`);
      return cellsOf(item, score, 'ifGuessed');
    }),
  );
  table(
    ['Every guess is wrong', ...head, 'The blind search alone is right', 'in trials'],
    UNGUESSED.map((item) => {
      const [score, alone] = [simulate(SEARCH, { ...item, agents, budget }), simulate(stepSearch, { ...item, agents })];
      const more = score.meanTrials - alone.meanTrials;
      const lost = alone.confirmedRight - score.confirmedRight;
      judge(
        more <= 35 && lost <= 0.02,
        `${item.name}: ${figure(more)} trials more, and ${percent(lost)} less often right (target: 35, and none)`,
      );
      return [...cellsOf(item, score, 'ifNot'), percent(alone.confirmedRight), figure(alone.meanTrials)];
    }),
  );
  console.log(verdicts.join('\n'));
};
