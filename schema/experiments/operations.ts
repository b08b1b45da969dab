import type { InputObjectRef } from '@pothos/core';
import {
  cancelExperiment,
  deleteExperiment,
  estimateExperiment,
  evaluateRun,
  resumeExperiment,
  startExperiment,
} from '../../src/app/experiments.ts';
import type { Estimate, Expense } from '../../src/experiments/running/estimate.ts';
import type { Kind } from '../../src/experiments/strategies/index.ts';
import type { Experiment } from '../../src/model/experiment.ts';
import { builder, type Types } from '../builder.ts';
import { mutate, payloadOf } from '../operations/mutation.ts';
import { UsageRef } from '../types/usage.ts';
import { type Problem, problemOf, UserErrorRef } from '../types/user-error.ts';
import { inApiTerms } from './check.ts';
import { BudgetRef, ExperimentRef } from './experiment.ts';
import {
  blameRequestOf,
  checkRequestOf,
  comparisonRequestOf,
  ExpectationInput,
  expectationsOf,
  experimentPathOf,
  given,
  StartBlameInput,
  StartCheckInput,
  StartExperimentInput,
  termsFields,
  termsOf,
} from './inputs.ts';
import { ExpectationResultRef } from './results.ts';

/** Each reads a whole run, as a fork's plan does. */
const PLAN_COST = { cost: 2000 };

const ExpenseRef = builder.objectRef<Expense>('Expense').implement({
  description: 'What some trials take, with their judges.',
  fields: (t) => ({
    trials: t.exposeInt('trials', { description: 'How many.' }),
    modelCalls: t.expose('modelCalls', { type: 'Long', description: 'Of all those trials.' }),
    tokens: t.expose('tokens', { type: 'Long', description: 'Cached ones included.' }),
    cost: t.exposeFloat('cost', { nullable: true, description: 'In US dollars. Null where prices are not known.' }),
  }),
});

const PassedOverRef = builder.objectRef<Estimate['refusals'][number]>('PassedOverRun').implement({
  description: 'A run that a check could not try.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'Its id.' }),
    isError: t.exposeBoolean('isError', { description: 'Otherwise it is skipped, as one that is still going is.' }),
    reason: t.string({ description: 'Why.', resolve: ({ reason }) => inApiTerms(reason) }),
  }),
});

const EstimateRef = builder.objectRef<Estimate>('Estimate').implement({
  description:
    'What an experiment would take: from its own figures, where all goes well and as the source did, to `upTo`.',
  fields: (t) => ({
    trials: t.exposeInt('trials', { description: 'For a search, what a clear cause usually takes.' }),
    modelCalls: t.expose('modelCalls', { type: 'Long', description: 'Of all those trials, and their judges.' }),
    tokens: t.expose('tokens', { type: 'Long', description: 'Cached ones included.' }),
    cost: t.exposeFloat('cost', {
      nullable: true,
      description: 'In US dollars, at the prices of the models that will be called. Null where those are not known.',
    }),
    upTo: t.expose('upTo', {
      type: ExpenseRef,
      description: 'If the answer is hard to reach, trials run half as long again, and no cache serves them.',
    }),
    budget: t.expose('budget', { type: BudgetRef, description: 'The limits, with the defaults filled in.' }),
    isolated: t.exposeBoolean('isolated', {
      description: 'Whether file tools and the shell run in private copies. Otherwise results are reused.',
    }),
    lookups: t.exposeStringList('lookups', { description: 'The tools that trials can really call for a look-up.' }),
    lookupCandidates: t.exposeStringList('lookupCandidates', {
      description: 'The tools that look read-only, and are neither allowed nor declined.',
    }),
    agentId: t.exposeString('agentId', {
      nullable: true,
      description: 'The agent for which `chooseLookups` would remember them. Null if there are several.',
    }),
    notes: t.exposeStringList('notes', { description: 'What could make it take more or less.' }),
    passedOver: t.expose('refusals', { type: [PassedOverRef], description: 'The runs that a check could not try.' }),
  }),
});

const PlanRef = builder.objectRef<{ estimate?: Estimate; userErrors: Problem[] }>('ExperimentPlan').implement({
  description: 'What starting an experiment would come to.',
  fields: (t) => ({
    estimate: t.expose('estimate', { type: EstimateRef, nullable: true, description: 'Null if it would be refused.' }),
    userErrors: t.expose('userErrors', { type: [UserErrorRef], description: 'Why it would be refused.' }),
  }),
});

export const experimentPayload = (mutation: string, description: string) =>
  payloadOf<{ experiment: Experiment }>(mutation, (t) => ({
    experiment: t.field({ type: ExperimentRef, nullable: true, description, resolve: ({ experiment }) => experiment }),
  }));

/** Adds the mutation that starts a kind of experiment, and the query that estimates it. */
export function addOperations<Input extends object>(
  kind: Kind,
  {
    start,
    plan,
    type,
    requestOf,
    description,
  }: {
    start: string;
    plan: string;
    type: InputObjectRef<Types, Input>;
    requestOf(input: Input): unknown;
    description: string;
  },
): void {
  const requestIn = (args: object): unknown => requestOf((args as { input: Input }).input);
  builder.queryField(plan, (t) =>
    t.field({
      type: PlanRef,
      description: `Checks and estimates what \`${start}\` would do. It spends nothing, so no judge is asked.`,
      extensions: PLAN_COST,
      args: { input: t.arg({ type, required: true, description: 'What to estimate.' }) },
      async resolve(_, args, context) {
        try {
          return { estimate: await estimateExperiment(context, kind, requestIn(args)), userErrors: [] };
        } catch (error) {
          return { userErrors: [problemOf(error, experimentPathOf)] };
        }
      },
    }),
  );
  const payload = experimentPayload(start, 'The experiment, which is under way.');
  builder.mutationField(start, (t) =>
    t.field({
      type: payload,
      description: `${description} Needs the token.`,
      args: { input: t.arg({ type, required: true, description: 'What to start.' }) },
      resolve: (_, args, context) =>
        mutate(
          context,
          async () => ({ experiment: await startExperiment(context, kind, requestIn(args)) }),
          experimentPathOf,
        ),
    }),
  );
}

addOperations('comparison', {
  start: 'startExperiment',
  plan: 'experimentPlan',
  type: StartExperimentInput,
  requestOf: comparisonRequestOf,
  description: 'Runs variants of a fork many times, and measures how often each passes.',
});

addOperations('blame', {
  start: 'startBlame',
  plan: 'blamePlan',
  type: StartBlameInput,
  requestOf: blameRequestOf,
  description: 'Searches for the step, or the text in the context, that made a run fail.',
});

addOperations('check', {
  start: 'startCheck',
  plan: 'checkPlan',
  type: StartCheckInput,
  requestOf: checkRequestOf,
  description: 'Runs recordings again under a change, and says of each whether it went otherwise by more than noise.',
});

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
    ...termsFields(t),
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
  cancelExperiment: t.field({
    type: CancelExperimentPayload,
    description: 'Ends the trials under way, and keeps the finished ones. Needs the token.',
    args: { input: t.arg({ type: CancelExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({ experiment: await cancelExperiment(context, input.id) })),
  }),
  resumeExperiment: t.field({
    type: ResumeExperimentPayload,
    description:
      'Goes on with an experiment that ended before its work was done. With further tool options it starts its count afresh, even if it had completed. Needs the token.',
    args: { input: t.arg({ type: ResumeExperimentInput, required: true, description: 'The experiment.' }) },
    resolve: (_, { input }, context) =>
      mutate(
        context,
        async () => ({ experiment: await resumeExperiment(context, input.id, termsOf(input)[0]) }),
        experimentPathOf,
      ),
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
