import {
  cancelExperiment,
  deleteExperiment,
  estimateExperiment,
  evaluateRun,
  resumeExperiment,
  startExperiment,
} from '../../src/app/experiments.ts';
import type { Estimate } from '../../src/experiments/running/estimate.ts';
import type { Experiment } from '../../src/model/experiment.ts';
import { builder } from '../builder.ts';
import { mutate, payloadOf } from '../operations/mutation.ts';
import { UsageRef } from '../types/usage.ts';
import { type Problem, problemOf, UserErrorRef } from '../types/user-error.ts';
import { BudgetRef, ExperimentRef } from './experiment.ts';
import {
  BudgetInput,
  blameRequestOf,
  comparisonRequestOf,
  ExpectationInput,
  expectationsOf,
  experimentPathOf,
  given,
  StartBlameInput,
  StartExperimentInput,
} from './inputs.ts';
import { ExpectationResultRef } from './results.ts';

/** Each reads a whole run, as a fork's plan does. */
const PLAN_COST = { cost: 2000 };

const EstimateRef = builder.objectRef<Estimate>('Estimate').implement({
  description: 'What an experiment would take, if each trial went as the source did from its cut.',
  fields: (t) => ({
    trials: t.exposeInt('trials', { description: 'For a search, what a clear cause usually takes.' }),
    modelCalls: t.expose('modelCalls', { type: 'Long', description: 'Of all those trials.' }),
    tokens: t.expose('tokens', { type: 'Long', description: 'Cached ones included.' }),
    cost: t.exposeFloat('cost', { nullable: true, description: 'In US dollars. Null where the source has no cost.' }),
    budget: t.expose('budget', { type: BudgetRef, description: 'The limits, with the defaults filled in.' }),
    isolated: t.exposeBoolean('isolated', {
      description: 'Whether file tools and the shell run in private copies. Otherwise results are reused.',
    }),
    notes: t.exposeStringList('notes', { description: 'What could make it take more or less.' }),
  }),
});

const PlanRef = builder.objectRef<{ estimate?: Estimate; userErrors: Problem[] }>('ExperimentPlan').implement({
  description: 'What starting an experiment would come to.',
  fields: (t) => ({
    estimate: t.expose('estimate', { type: EstimateRef, nullable: true, description: 'Null if it would be refused.' }),
    userErrors: t.expose('userErrors', { type: [UserErrorRef], description: 'Why it would be refused.' }),
  }),
});

async function planOf(estimate: () => Promise<Estimate>): Promise<{ estimate?: Estimate; userErrors: Problem[] }> {
  try {
    return { estimate: await estimate(), userErrors: [] };
  } catch (error) {
    return { userErrors: [problemOf(error, experimentPathOf)] };
  }
}

builder.queryFields((t) => ({
  experimentPlan: t.field({
    type: PlanRef,
    description: 'Checks and estimates what `startExperiment` would do. It spends nothing.',
    extensions: PLAN_COST,
    args: { input: t.arg({ type: StartExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      planOf(() => estimateExperiment(context, 'comparison', comparisonRequestOf(input))),
  }),
  blamePlan: t.field({
    type: PlanRef,
    description: 'Checks and estimates what `startBlame` would do. It spends nothing, so no rubric is judged.',
    extensions: PLAN_COST,
    args: { input: t.arg({ type: StartBlameInput, required: true, description: 'The search.' }) },
    resolve: (_, { input }, context) => planOf(() => estimateExperiment(context, 'blame', blameRequestOf(input))),
  }),
}));

const experimentPayload = (mutation: string, description: string) =>
  payloadOf<{ experiment: Experiment }>(mutation, (t) => ({
    experiment: t.field({ type: ExperimentRef, nullable: true, description, resolve: ({ experiment }) => experiment }),
  }));

const StartExperimentPayload = experimentPayload('startExperiment', 'The experiment, which is under way.');
const StartBlamePayload = experimentPayload('startBlame', 'The search, which is under way.');
const CancelExperimentPayload = experimentPayload('cancelExperiment', 'The experiment, which has ended.');
const ResumeExperimentPayload = experimentPayload('resumeExperiment', 'The experiment, which is under way again.');

const DeleteExperimentPayload = payloadOf<{ deletedId: string }>('deleteExperiment', (t) => ({
  deletedId: t.id({ nullable: true, description: 'The id that it had.', resolve: ({ deletedId }) => deletedId }),
}));

const EvaluateRunPayload = payloadOf<Awaited<ReturnType<typeof evaluateRun>>>('evaluateRun', (t) => ({
  results: t.field({
    type: [ExpectationResultRef],
    description: 'One for each expectation.',
    resolve: ({ results = [] }) => results,
  }),
  spentUsage: t.field({
    type: UsageRef,
    nullable: true,
    description: 'What judges took.',
    resolve: ({ spent }) => spent,
  }),
}));

const idInput = (name: string, description: string) =>
  builder.inputType(name, { description, fields: (t) => ({ id: t.id({ required: true, description: 'Its id.' }) }) });

const CancelExperimentInput = idInput('CancelExperimentInput', 'The experiment to cancel.');
const DeleteExperimentInput = idInput('DeleteExperimentInput', 'The experiment to delete.');

const ResumeExperimentInput = builder.inputType('ResumeExperimentInput', {
  description: 'The experiment to go on with.',
  fields: (t) => ({
    id: t.id({ required: true, description: 'Its id.' }),
    budget: t.field({ type: BudgetInput, description: 'Limits to replace. They count what it has spent already.' }),
  }),
});

const EvaluateRunInput = builder.inputType('EvaluateRunInput', {
  description: 'A stored run, and what to hold it to.',
  fields: (t) => ({
    runId: t.id({ required: true, description: 'The run.' }),
    expect: t.field({ type: [ExpectationInput], required: true, description: 'The expectations.' }),
    agentId: t.string({ description: 'For a rubric on an imported run: the local agent that lends its credentials.' }),
  }),
});

builder.mutationFields((t) => ({
  startExperiment: t.field({
    type: StartExperimentPayload,
    description: 'Runs variants of a fork many times, and measures how often each passes. Needs the token.',
    args: { input: t.arg({ type: StartExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(
        context,
        async () => ({ experiment: await startExperiment(context, 'comparison', comparisonRequestOf(input)) }),
        experimentPathOf,
      ),
  }),
  startBlame: t.field({
    type: StartBlamePayload,
    description: 'Searches for the step, or the text in the context, that made a run fail. Needs the token.',
    args: { input: t.arg({ type: StartBlameInput, required: true, description: 'The search.' }) },
    resolve: (_, { input }, context) =>
      mutate(
        context,
        async () => ({ experiment: await startExperiment(context, 'blame', blameRequestOf(input)) }),
        experimentPathOf,
      ),
  }),
  cancelExperiment: t.field({
    type: CancelExperimentPayload,
    description: 'Ends the trials under way, and keeps the finished ones. Needs the token.',
    args: { input: t.arg({ type: CancelExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({ experiment: await cancelExperiment(context, input.id) })),
  }),
  resumeExperiment: t.field({
    type: ResumeExperimentPayload,
    description: 'Goes on with an experiment that ended before its work was done. Needs the token.',
    args: { input: t.arg({ type: ResumeExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({ experiment: await resumeExperiment(context, input.id, given(input.budget)) })),
  }),
  deleteExperiment: t.field({
    type: DeleteExperimentPayload,
    description: 'Deletes an experiment with its trials, but for pinned ones. Needs the token.',
    args: { input: t.arg({ type: DeleteExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => {
        await deleteExperiment(context, input.id);
        return { deletedId: input.id };
      }),
  }),
  evaluateRun: t.field({
    type: EvaluateRunPayload,
    description: 'Evaluates expectations on a stored run. It is a mutation because a judge spends tokens.',
    extensions: PLAN_COST,
    args: { input: t.arg({ type: EvaluateRunInput, required: true, description: 'The run and the expectations.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, () => evaluateRun(context, given({ ...input, expect: expectationsOf(input.expect) }))),
  }),
}));
