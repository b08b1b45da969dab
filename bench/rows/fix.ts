import { defaultBudgetFor } from '../../src/experiments/running/request.ts';
import { BUDGETS } from '../../src/experiments/strategies/fix.ts';
import { figure, type Row, table } from '../support/report.ts';
import { CALM, UNRULY, USUAL } from '../work/check-simulation.ts';
import { type FixSimulation, simulateFixes } from '../work/fix-simulation.ts';

const TARGETS = { good: 0.9, breaking: 0.05, useless: 0.02 };
/** What the search for the cause takes of the budget, where no earlier one is reused. */
const TRIALS_FOR_THE_CAUSE = 30;

const CLEAR: FixSimulation['rates'] = [0.9, 0.05];

const CASES: [string, keyof typeof TARGETS, Pick<FixSimulation, 'rates' | 'noise' | 'breaks'>][] = [
  ['0.05 to 0.9', 'good', { rates: CLEAR, noise: USUAL }],
  ['0.05 to 0.9, in a calm agent', 'good', { rates: CLEAR, noise: CALM }],
  ['0.05 to 0.9, in an unruly agent', 'good', { rates: CLEAR, noise: UNRULY }],
  ['0.1 to 0.6', 'good', { rates: [0.6, 0.1], noise: USUAL }],
  ['0.05 to 0.9, and always breaks one run', 'breaking', { rates: CLEAR, noise: USUAL, breaks: 1 }],
  ['the same, in an unruly agent', 'breaking', { rates: CLEAR, noise: UNRULY, breaks: 1 }],
  ['0.05 to 0.9, and breaks one four times in five', 'breaking', { rates: CLEAR, noise: USUAL, breaks: 0.8 }],
  ['0.05 to 0.9, and breaks one every other time', 'breaking', { rates: CLEAR, noise: USUAL, breaks: 0.5 }],
  ['0.3 to 0.3', 'useless', { rates: [0.3, 0.3], noise: USUAL }],
];

/** Seeded simulated agents, each with one edit and ten good runs, on the default budget. */
export const fix: Row = async ({ quick }) => {
  const agents = quick ? 5 : 200;
  const maxTrials = defaultBudgetFor(BUDGETS).maxTrials - TRIALS_FOR_THE_CAUSE;
  const rows: string[][] = [];
  for (const [name, kind, simulation] of CASES) {
    const { proved, meanTrials } = await simulateFixes({ ...simulation, agents, maxTrials });
    const isMet = kind === 'good' ? proved >= TARGETS.good : proved <= TARGETS[kind];
    rows.push([name, `${(100 * proved).toFixed(1)}%`, figure(meanTrials), isMet ? 'MET' : 'MISS']);
  }
  console.log(
    `${agents} simulated agents a row. Targets: 90% of good fixes proved, 5% of breaking ones, 2% of useless ones.`,
  );
  table(['The edit takes the pass rate from', 'Proved', 'Mean trials', 'Target'], rows);
};
