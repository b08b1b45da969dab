import { invalidInput } from '../../model/errors.ts';
import type { Budget } from '../../model/experiment.ts';
import { rerunCaveat } from '../../model/runtimes.ts';
import { addUsage, NO_USAGE, type Usage } from '../../model/usage.ts';
import { confinementObstacle } from '../../workspace/confinement/self-test.ts';
import { jobCheckRequest } from '../expectations/job-check.ts';
import { judgeRequest } from '../expectations/rubric.ts';
import type { Step } from '../recording.ts';
import type { Batch, Forecast } from '../strategies/strategy.ts';
import type { Lab } from './lab.ts';
import { bytesOf, costOf, type MeteredModel, uncached } from './meter.ts';
import type { Source } from './source.ts';

export interface Expense {
  trials: number;
  modelCalls: number;
  tokens: number;
  /** Left out where a model's prices are not known. */
  cost?: number;
}

/** Its own figures hold if all goes well, and each trial goes as the source did from its fork point. */
export interface Estimate extends Expense {
  /** If the answer is hard to reach, trials run longer and no cache serves them. It is within the budget. */
  upTo: Expense;
  budget: Budget;
  /** Whether file tools and the shell run in private copies. Otherwise every result is reused. */
  isolated: boolean;
  /** The tools that trials may really call for look-ups, and those that look read-only but are not allowed. */
  lookups: string[];
  lookupCandidates: string[];
  /** Left out where the trials are of several agents. */
  agentId?: string;
  notes: string[];
  refusals: NonNullable<Forecast['refusals']>;
}

const BYTES_PER_TOKEN = 4;
const JUDGE_OUTPUT_TOKENS = 100;
/** How much longer than their source trials are taken to run, at the upper end. */
const OVERRUN = 1.5;

const guessedUsage = (bytes: number, output = 0): Usage => {
  const input = bytes / BYTES_PER_TOKEN;
  return { ...NO_USAGE, input, output, total: input + output };
};

/** The steps that a trial from this fork point makes again. One from the very end, with a new message, makes about one. */
function stepsFrom({ steps, checkpoints }: Source, checkpointId: string): Step[] {
  const forkPoint = checkpoints.findIndex((checkpoint) => checkpoint.checkpointId === checkpointId);
  const remaining = steps.filter(({ before }) => before.index >= forkPoint);
  return remaining.length > 0 ? remaining : steps.slice(-1);
}

/** At the prices of the model that will be called. The recorded cost tells only of the recorded model. */
function priceOf(usage: Usage, { prices, isRecorded, sample }: MeteredModel, isUpper: boolean): number | undefined {
  const perToken = sample?.usage.cost && sample.usage.cost / sample.usage.total;
  const recorded = isRecorded ? (usage.cost ?? (perToken && perToken * usage.total)) : undefined;
  if (!prices) return recorded;
  return isUpper ? Math.max(recorded ?? 0, costOf(uncached(usage), prices)) : costOf(usage, prices);
}

async function expenseOf(
  batches: readonly Batch[],
  lab: Lab,
  isUpper = false,
  overrun = 1,
): Promise<Expense & { longestMs: number }> {
  const all = { trials: 0, modelCalls: 0, tokens: 0, cost: 0 as number | undefined, longestMs: 0 };
  for (const { job, times, judgeCalls = 0 } of batches.filter(({ times }) => times > 0)) {
    const source = await lab.source(job.sourceRunId);
    const add = async (calls: Usage[], ref: string | undefined, scale = 1): Promise<void> => {
      const usage = calls.reduce(addUsage, NO_USAGE);
      const cost = priceOf(usage, await lab.model(source, job.settings.agentId, ref), isUpper);
      all.modelCalls += times * scale * calls.length;
      all.tokens += times * scale * usage.total;
      all.cost = cost === undefined || all.cost === undefined ? undefined : all.cost + times * scale * cost;
    };
    const steps = stepsFrom(source, job.checkpointId);
    const guess = guessedUsage(bytesOf(source.opening));
    const calls = steps.map(({ after }) => (after?.usage?.total ? after.usage : guess));
    await add(calls, job.settings.modelOverride?.ref, overrun);
    for (const { rubric, judge } of job.expect) {
      if (rubric === undefined) continue;
      await add(
        [
          guessedUsage(
            bytesOf({ ...judgeRequest(rubric, source, source.opening.messages), tools: [] }),
            JUDGE_OUTPUT_TOKENS,
          ),
        ],
        judge,
      );
    }
    if (job.mustDoJob)
      await add(
        [guessedUsage(bytesOf({ ...jobCheckRequest(source, source), tools: [] }), JUDGE_OUTPUT_TOKENS)],
        undefined,
      );
    // Two replies that have the same words need no judge.
    if (isUpper && judgeCalls > 0) {
      const bytes = Buffer.byteLength(source.prompt + source.reply + source.reply);
      await add([guessedUsage(bytes, 3 * JUDGE_OUTPUT_TOKENS)], undefined, judgeCalls);
    }
    all.trials += times;
    all.longestMs = Math.max(
      all.longestMs,
      steps.reduce((ms, { after }) => ms + (after?.durationMs ?? 0), 0),
    );
  }
  return {
    ...all,
    modelCalls: Math.round(all.modelCalls),
    tokens: Math.round(all.tokens),
    cost: all.cost || undefined,
  };
}

const exceeds = ({ trials, tokens, cost = 0 }: Expense, budget: Budget): boolean =>
  trials > budget.maxTrials || tokens > budget.maxTokens || cost > budget.maxCost;

export async function estimateOf({ refusals = [], ...forecast }: Forecast, lab: Lab): Promise<Estimate> {
  const { budget, isolates } = lab;
  const { longestMs: _, ...from } = await expenseOf(forecast.from, lab);
  const most = await expenseOf(forecast.upTo, lab, true, forecast.overrun ?? OVERRUN);
  const share = Math.min(1, budget.maxTrials / (most.trials || 1));
  const upTo: Expense = {
    trials: Math.max(from.trials, Math.round(share * most.trials)),
    modelCalls: Math.max(from.modelCalls, Math.round(share * most.modelCalls)),
    tokens: Math.max(from.tokens, Math.min(Math.round(share * most.tokens), budget.maxTokens)),
    cost: most.cost && Math.max(from.cost ?? 0, Math.min(share * most.cost, budget.maxCost)),
  };
  const obstacle = isolates ? await confinementObstacle() : undefined;
  const notes = [
    ...forecast.notes,
    ...(await lab.allowances()),
    ...[...lab.rerunFrom].map((runtime) => rerunCaveat('Its trials will run', runtime)),
    from.trials > 0 && from.cost === undefined && "The model's prices are not known, so only the other limits bind.",
    exceeds(from, budget) && 'The budget will probably end it early. It can then be resumed with more.',
    obstacle !== undefined && `The shell cannot be isolated, so its results are reused: ${obstacle}`,
  ].filter((note) => note !== false);
  const { allowed, candidates, agentIds } = lab.lookups;
  const lookups = {
    lookups: [...allowed],
    lookupCandidates: [...candidates].sort(),
    agentId: agentIds.size === 1 ? [...agentIds][0] : undefined,
  };
  return { ...from, upTo, budget, isolated: isolates, ...lookups, notes, refusals };
}

/** Throws for a limit in dollars that one of the models would escape. */
export async function checkPrices({ upTo }: Forecast, lab: Lab): Promise<void> {
  await expenseOf(upTo, lab, true);
}

/** Throws for a budget that could not decide anything even at best. */
export async function checkBudget({ minimum }: Forecast, lab: Lab): Promise<void> {
  const { trials, tokens, cost = 0, longestMs } = await expenseOf(minimum.batches, lab);
  const needs: [keyof Budget, number, string][] = [
    ['maxTrials', trials, `${trials} trials`],
    ['maxTokens', tokens, `about ${tokens} tokens`],
    ['maxCost', cost, `about $${cost.toPrecision(2)}`],
    // Trials run side by side, so only one must fit in the time.
    ['maxDurationMs', longestMs, `about ${Math.ceil(longestMs)} ms`],
  ];
  for (const [limit, need, inWords] of needs) {
    if (lab.budget[limit] >= need) continue;
    throw invalidInput(
      `budget.${limit}`,
      `${lab.budget[limit]} is too small to decide anything; ${minimum.name} takes ${inWords}`,
    );
  }
}
