import { figure, type Row, table } from '../support/report.ts';
import { CALM, type Regression, type Simulation, simulateChecks, UNRULY, USUAL } from '../work/check-simulation.ts';

const TARGETS = { found: 0.95, falseAlarms: 0.02, unchanged: 0.9 };
const JUDGE_ERRORS = 0.05;

const REGRESSIONS: [Regression, string][] = [
  ['argument', 'an argument'],
  ['fact', "a reply's fact"],
  ['skill', "a skill's step"],
];

const usual = { noise: USUAL, judgeErrors: JUDGE_ERRORS };
const unruly = { noise: UNRULY, judgeErrors: JUDGE_ERRORS };

const CASES: [string, Omit<Simulation, 'agents'>][] = [
  ...REGRESSIONS.flatMap(([regression, name]): typeof CASES => [
    [`${name}, always`, { ...usual, planted: [regression, 1] }],
    [`${name}, four times in five`, { ...usual, planted: [regression, 0.8] }],
    [`${name}, always, in an unruly agent`, { ...unruly, planted: [regression, 1] }],
  ]),
  ["a reply's fact, always, with no judge", { noise: USUAL, planted: ['fact', 1] }],
  ['an argument, every other time', { ...usual, planted: ['argument', 0.5] }],
  ['nothing, in a calm agent', { ...usual, noise: CALM }],
  ['nothing', usual],
  ['nothing, with no judge', { noise: USUAL }],
  ['nothing, with a judge that guesses', { noise: USUAL, judgeErrors: 0.5 }],
  ['nothing, in an unruly agent', unruly],
];

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** Seeded simulated agents, each checked once with the default settings. */
export const check: Row = async ({ quick }) => {
  const agents = quick ? 20 : 500;
  const rows: string[][] = [];
  for (const [name, simulation] of CASES) {
    const { changed, unchanged, undecided, meanTrials } = await simulateChecks({ ...simulation, agents });
    const isMet = simulation.planted
      ? changed >= TARGETS.found
      : changed <= TARGETS.falseAlarms && unchanged >= TARGETS.unchanged;
    rows.push([
      name,
      percent(changed),
      percent(unchanged),
      percent(undecided),
      figure(meanTrials),
      isMet ? 'MET' : 'MISS',
    ]);
  }
  console.log(
    `${agents} simulated agents a row. Targets: 95% found; with nothing planted, at most 2% changed and 90% unchanged.`,
  );
  table(['Planted', 'Changed', 'Unchanged', 'Cannot tell, or an error', 'Mean trials', 'Target'], rows);
};
