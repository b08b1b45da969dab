import { figure, percent, type Row, table } from '../support/report.ts';
import { bisection, evenSampling, halving, leavingOneOut } from '../work/blame-baselines.ts';
import {
  type Method,
  plantedSection,
  plantedStep,
  type Score,
  sectionSearch,
  simulate,
  stepSearch,
} from '../work/blame-simulation.ts';

interface Case {
  size: number;
  high: number;
  low: number;
  invalid?: number;
  /** The least share that must be right, and the most trials on average. */
  target?: [right: number, trials: number];
}

const MAX_WRONG = 0.02;

const STEPS: Case[] = [
  { size: 50, high: 0.9, low: 0.05, target: [0.98, 55] },
  { size: 50, high: 0.6, low: 0.1, target: [0.8, 110] },
  { size: 50, high: 0.3, low: 0, target: [0.78, 140] },
  { size: 12, high: 0.9, low: 0.05, target: [0.98, 45] },
  { size: 3, high: 0.9, low: 0.05 },
  { size: 50, high: 0.73, low: 0.21 },
  { size: 12, high: 0.42, low: 0.015 },
  { size: 50, high: 0.9, low: 0.05, invalid: 0.2 },
  { size: 12, high: 0.6, low: 0.1, invalid: 0.2 },
];

const SECTIONS: Case[] = [
  { size: 40, high: 0.9, low: 0.05, target: [0.95, 30] },
  { size: 40, high: 0.6, low: 0.1, target: [0.95, 70] },
  { size: 40, high: 0.3, low: 0, target: [0.95, 90] },
  { size: 40, high: 0.73, low: 0.12, invalid: 0.2 },
];

const nameOf = ({ size, high, low, invalid }: Case, noun: string): string =>
  `${size} ${noun}, ${high} to ${low}${invalid ? `, ${100 * invalid}% invalid` : ''}`;

/** Seeded simulated agents. Each other method gets as many trials as the search took on average. */
export const blame: Row = async ({ quick }) => {
  const agents = quick ? 20 : 500;
  const verdicts: string[] = [];
  const judge = (isMet: boolean, what: string): number => verdicts.push(`${isMet ? 'MET ' : 'MISS'} ${what}`);
  const judgeWrong = (name: string, { confirmedWrong }: Score): number =>
    judge(
      confirmedWrong <= MAX_WRONG,
      `${name}: confirmed and wrong in ${percent(confirmedWrong)} (target: at most 2%)`,
    );

  const rowOf = (item: Case, noun: 'steps' | 'sections'): string[] => {
    const { size, high, low, invalid, target } = item;
    const ofSteps = noun === 'steps';
    const simulation = { planting: (ofSteps ? plantedStep : plantedSection)(size, high, low), agents, invalid };
    const score = simulate(ofSteps ? stepSearch : sectionSearch, simulation);
    const right = ofSteps ? score.confirmedRight : score.rightBeforeConfirmation;
    const trials = ofSteps ? score.meanTrials : score.meanTrialsBeforeConfirmation;
    const others = ofSteps ? [evenSampling, bisection((high + low) / 2)] : [leavingOneOut, halving((high + low) / 2)];
    const name = nameOf(item, noun);
    if (target) {
      const wanted = `target: ${percent(target[0])} within ${target[1]}`;
      judge(
        right >= target[0] && trials <= target[1],
        `${name}: ${percent(right)} in ${figure(trials)} trials (${wanted})`,
      );
    }
    judgeWrong(name, score);
    const rightOf = (method: Method): string =>
      percent(simulate(method, { ...simulation, budget: Math.round(trials) }).right);
    return [name, percent(right), percent(score.confirmedWrong), figure(trials), ...others.map(rightOf)];
  };

  console.log(`${agents} simulated agents a row, and a budget of 200 trials.`);
  table(
    [
      'Planted',
      'Confirmed and right',
      'Confirmed and wrong',
      'Mean trials',
      'Even sampling is right',
      'Bisection is right',
    ],
    STEPS.map((item) => rowOf(item, 'steps')),
  );
  table(
    [
      'Planted',
      'Right before confirmation',
      'Confirmed and wrong',
      'Mean trials until then',
      'Leaving one out',
      'Halving',
    ],
    SECTIONS.map((item) => rowOf(item, 'sections')),
  );
  console.log(verdicts.join('\n'));
};
