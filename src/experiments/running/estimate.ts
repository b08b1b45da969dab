import { usesIsolation } from '../../fork/policies.ts';
import { UserError } from '../../model/errors.ts';
import type { Budget, Experiment } from '../../model/experiment.ts';
import type { Step } from '../recording.ts';
import { MIN_TRIALS } from '../search/cause.ts';
import { sum } from '../statistics.ts';
import { bytesOf } from './meter.ts';
import type { Source } from './source.ts';

/** What some trials take, if each goes as the source did from its cut. */
interface Expense {
  modelCalls: number;
  tokens: number;
  /** Left out where the host knew no price for the source's model. */
  cost?: number;
  durationMs: number;
}

export interface Estimate extends Omit<Expense, 'durationMs'> {
  trials: number;
  budget: Budget;
  /** Whether file tools and the shell run in private copies. Otherwise every result is reused. */
  isolated: boolean;
  notes: string[];
}

export type Planned = Pick<Experiment, 'design' | 'expect' | 'budget'>;

/** What a search for a clear cause takes in simulations. One for a faint cause takes up to three times as many. */
const USUAL_SEARCH_TRIALS = 50;
const BYTES_PER_TOKEN = 4;

function expenseOf(steps: readonly Step[], source: Source, times: number): Expense {
  const guess = bytesOf(source.opening) / BYTES_PER_TOKEN;
  const cost = sum(steps.map(({ after }) => after?.usage?.cost ?? 0));
  return {
    modelCalls: times * steps.length,
    tokens: times * sum(steps.map(({ after }) => after?.usage?.total || guess)),
    cost: cost > 0 ? times * cost : undefined,
    durationMs: times * sum(steps.map(({ after }) => after?.durationMs ?? 0)),
  };
}

/** The steps that a trial from this cut makes again. One from the very end, with a new message, makes about one. */
function stepsFrom({ steps, checkpoints }: Source, checkpointId: string): Step[] {
  const cut = checkpoints.findIndex((checkpoint) => checkpoint.checkpointId === checkpointId);
  const remaining = steps.filter(({ before }) => before.index >= cut);
  return remaining.length > 0 ? remaining : steps.slice(-1);
}

function notesOn({ design, expect, budget }: Planned, expense: Expense, trials: number): string[] {
  const settings = design.kind === 'blame' ? [design.settings] : design.variants.map((variant) => variant.settings);
  const notes: string[] = [];
  if (design.kind === 'blame') notes.push('A faint cause takes more trials than this, up to the budget.');
  if (expense.cost === undefined)
    notes.push("The run has no recorded cost. Without the model's prices, only the other limits bind.");
  if (settings.some(({ modelOverride }) => modelOverride?.ref))
    notes.push("The figures are those of the run's own model.");
  if (expect.some(({ rubric }) => rubric)) notes.push('Each trial also pays for a judge.');
  if (trials > budget.maxTrials || expense.tokens > budget.maxTokens || (expense.cost ?? 0) > budget.maxCost) {
    notes.push('The budget will probably end it early. It can then be resumed with more.');
  }
  return notes;
}

export function estimateOf(planned: Planned, source: Source): Estimate {
  const { design, budget } = planned;
  const isBlame = design.kind === 'blame';
  const trials = isBlame ? Math.min(USUAL_SEARCH_TRIALS, budget.maxTrials) : design.repeat * design.variants.length;
  // A search's cuts lie all over the run, so its average trial is one from the middle.
  const expense = isBlame
    ? expenseOf(source.steps.slice(Math.floor((source.steps.length - 1) / 2)), source, trials)
    : expenseOf(
        design.variants.flatMap(({ checkpointId }) => stepsFrom(source, checkpointId)),
        source,
        design.repeat,
      );
  const settings = isBlame ? [design.settings] : design.variants.map((variant) => variant.settings);
  return {
    trials,
    modelCalls: expense.modelCalls,
    tokens: Math.round(expense.tokens),
    cost: expense.cost,
    budget,
    isolated: settings.some(usesIsolation),
    notes: notesOn(planned, expense, trials),
  };
}

/** Throws for a budget that could not decide anything even at best: one trial of each variant, or the shortest search. */
export function checkBudget({ design, budget }: Planned, source: Source): void {
  const isBlame = design.kind === 'blame';
  const trials = isBlame ? MIN_TRIALS : design.variants.length;
  const steps = isBlame
    ? source.steps.slice(-1)
    : design.variants.flatMap(({ checkpointId }) => stepsFrom(source, checkpointId));
  const { tokens, cost = 0, durationMs } = expenseOf(steps, source, isBlame ? trials : 1);
  const needs: [keyof Budget, number, string][] = [
    ['maxTrials', trials, `${trials} trials`],
    ['maxTokens', tokens, `about ${Math.ceil(tokens)} tokens`],
    ['maxCost', cost, `about $${cost.toPrecision(2)}`],
    // Trials run side by side, so only one must fit in the time.
    ['maxDurationMs', durationMs / trials, `about ${Math.ceil(durationMs / trials)} ms`],
  ];
  for (const [limit, need, inWords] of needs) {
    if (budget[limit] >= need) continue;
    const least = isBlame ? 'the shortest search' : 'one trial of each variant';
    const field = `budget.${limit}`;
    throw new UserError(
      'INVALID_INPUT',
      `${field}: ${budget[limit]} is too small to decide anything; ${least} takes ${inWords}`,
      field,
    );
  }
}
