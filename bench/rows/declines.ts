import { DEFAULT_BUDGET } from '../../src/client/experiments.ts';
import { TRIALS_FOR_GUESSES } from '../../src/experiments/search/cause.ts';
import { figure, percent, type Row, table } from '../support/report.ts';
import {
  geometricDecline,
  gradualDecline,
  noCause,
  type Planting,
  shortDecline,
  simulate,
  steepeningDecline,
  twoDrops,
  wholeSearch,
} from '../work/blame-simulation.ts';

/** Each decline goes from 0.9 to 0.05. */
const NOTHING_TO_FIND: [string, Planting][] = [
  ['12 steps and 40 sections, 0.05 everywhere', noCause(12, 0.05)],
  ['50 steps and 40 sections, 0.1 everywhere', noCause(50, 0.1)],
  ...[50, 12, 8, 5, 3].map((size): [string, Planting] => [
    `${size} steps, an even decline`,
    gradualDecline(size, 0.9, 0.05),
  ]),
  ...[8, 3].map((size): [string, Planting] => [
    `${size} steps, by one fraction at each`,
    geometricDecline(size, 0.9, 0.05),
  ]),
  ...[12, 8, 3].map((size): [string, Planting] => [`${size} steps, as a square`, steepeningDecline(size, 0.9, 0.05)]),
  ...[8, 4].map((size): [string, Planting] => [`${size} steps, as a cube`, steepeningDecline(size, 0.9, 0.05, 3)]),
  ...[2, 3].map((width): [string, Planting] => [
    `${width} steps in a row among 12`,
    shortDecline(12, 0.9, 0.05, width),
  ]),
  ['2 steps anywhere among 12', twoDrops(12, 0.9, 0.05)],
];

/** Seeded simulated agents with no one cause, so that whatever the search confirms is wrong. */
export const declines: Row = async ({ quick }) => {
  const agents = quick ? 20 : 500;
  const budget = DEFAULT_BUDGET.maxTrials + TRIALS_FOR_GUESSES;
  console.log(`${agents} simulated agents a row, eight wrong guesses, and a budget of ${budget} trials.`);
  table(
    ['No one cause', 'Confirmed, so wrong', 'Reported as a decline', 'Mean trials', 'At most 2% wrong'],
    NOTHING_TO_FIND.map(([name, planting]) => {
      const { confirmedWrong, saidToDecline, meanTrials } = simulate(wholeSearch(5, 3), { planting, agents, budget });
      return [
        name,
        percent(confirmedWrong),
        percent(saidToDecline),
        figure(meanTrials),
        confirmedWrong <= 0.02 ? 'MET' : 'MISS',
      ];
    }),
  );
};
