import type { ObjectFieldBuilder } from '@pothos/core';
import type { StandInTrials, UnansweredTool } from '../../src/experiments/answers.ts';
import { describeExpectation } from '../../src/experiments/expectations/evaluate.ts';
import {
  type Difference,
  describeDifference,
  type GroupResult,
  type StepResult,
  type VariantResult,
} from '../../src/experiments/results.ts';
import type { Rate } from '../../src/experiments/statistics.ts';
import { describeChange } from '../../src/model/change.ts';
import type { Expectation, ExpectationResult } from '../../src/model/expectation.ts';
import type { InvalidCause, Trial } from '../../src/model/experiment.ts';
import { builder, type Types } from '../builder.ts';
import { connectionOf } from '../connection.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { BasisEnum, enumOf } from '../types/enums.ts';
import { UsageRef } from '../types/usage.ts';

/** A trial beside what it was judged by. */
export type JudgedTrial = Trial & { expect: Expectation[]; label: string };

const TrialOutcomeEnum = builder.enumType('TrialOutcome', {
  description: 'What came of a trial.',
  values: {
    PASS: { value: 'pass', description: 'It met every expectation.' },
    FAIL: { value: 'fail', description: 'It missed one, or reached its limit of steps.' },
    VOID: { value: 'invalid', description: 'It is invalid: it says nothing of the agent, and counts neither way.' },
  } as const,
});

const InvalidCauseEnum = enumOf<InvalidCause>('VoidCause', 'Why a trial counts neither way.', {
  model_error: 'The provider gave an error.',
  rate_limit: 'The provider asked for a pause. A resume runs the trial again.',
  time_limit: 'The trial ran out of time.',
  missed_result: 'Its outcome rests on a call that the recording has no result for.',
  stale_result: 'Its outcome rests on a reused result that may no longer hold.',
  limit: 'It ran into a limit of the debugger, which a real turn does not have.',
  undecided: 'An expectation could not be decided.',
  stopped: 'The experiment stopped first. A resume runs it again.',
  error: 'The fork could not start, or broke down.',
});

export const RateRef = builder.objectRef<Rate>('Rate').implement({
  description: "A share from 0 to 1, with Wilson's 95% interval.",
  fields: (t) => ({
    value: t.exposeFloat('value', { description: 'The share that was seen.' }),
    low: t.exposeFloat('low', { description: "The interval's lower end." }),
    high: t.exposeFloat('high', { description: 'Its upper end.' }),
  }),
});

export const ExpectationResultRef = builder
  .objectRef<ExpectationResult & { expectation: Expectation }>('ExpectationResult')
  .implement({
    description: 'Whether a run met one expectation.',
    fields: (t) => ({
      expectation: t.string({
        description: 'In words.',
        resolve: ({ expectation }) => describeExpectation(expectation),
      }),
      met: t.exposeBoolean('met', { nullable: true, description: 'Null where that was not decided.' }),
      reason: t.exposeString('reason', {
        description: "What was found, a judge's reason, or why nothing was decided.",
      }),
    }),
  });

export const TrialRef = builder.objectRef<JudgedTrial>('Trial').implement({
  description: 'One finished fork of an experiment.',
  fields: (t) => ({
    run: t.field({
      type: RunRef,
      nullable: true,
      description: 'The fork. Null if it could not start, or retention has deleted it.',
      resolve: ({ runId }, _, { loaders }) => loaders.run(runId),
    }),
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The fork point, in the source.',
      resolve: ({ checkpointId }, _, { loaders }) => loaders.checkpoint(checkpointId),
    }),
    label: t.exposeString('label', { description: 'What it was for, in a few words.' }),
    variantIndex: t.exposeInt('variant', {
      nullable: true,
      description: 'Its place in `variants`. Null in the other kinds.',
    }),
    outcome: t.expose('outcome', { type: TrialOutcomeEnum, description: 'What came of it.' }),
    voidCause: t.expose('invalidCause', {
      type: InvalidCauseEnum,
      nullable: true,
      description: 'Set on an invalid trial.',
    }),
    reason: t.exposeString('reason', { nullable: true, description: 'Why it failed or is invalid.' }),
    results: t.field({
      type: [ExpectationResultRef],
      description: 'One for each expectation, or none if the trial broke off.',
      resolve: ({ results, expect }) => results.map((result, at) => ({ ...result, expectation: expect[at] ?? {} })),
    }),
    tools: t.exposeStringList('path', { description: 'The tools that it called after the fork point, in order.' }),
    spentUsage: t.expose('spent', { type: UsageRef, description: 'What it took, with its judge.' }),
  }),
});

export const TrialConnection = connectionOf(TrialRef, 'trials');

const InvalidCountRef = builder.objectRef<GroupResult['invalidCauses'][number]>('VoidCount').implement({
  description: 'The invalid trials that share a cause.',
  fields: (t) => ({
    cause: t.expose('cause', { type: InvalidCauseEnum, description: 'The cause.' }),
    count: t.exposeInt('count', { description: 'How many.' }),
    reason: t.exposeString('reason', { description: 'That of the latest, in words.' }),
  }),
});

const TrialPathRef = builder.objectRef<GroupResult['paths'][number]>('TrialPath').implement({
  description: 'The trials that called the same tools in the same order.',
  fields: (t) => ({
    tools: t.exposeStringList('tools', { description: 'The tools called after the fork point.' }),
    count: t.exposeInt('count', { description: 'How many trials went this way.' }),
    passed: t.exposeInt('passed', { description: 'How many of them passed.' }),
    failed: t.exposeInt('failed', { description: 'How many failed.' }),
    passingExample: t.field({
      type: RunRef,
      nullable: true,
      description: 'The first of them that passed.',
      resolve: ({ passingRunId }, _, { loaders }) => loaders.run(passingRunId),
    }),
    failingExample: t.field({
      type: RunRef,
      nullable: true,
      description: 'The first of them that failed.',
      resolve: ({ failingRunId }, _, { loaders }) => loaders.run(failingRunId),
    }),
    example: t.field({
      type: RunRef,
      nullable: true,
      description: 'The first of them, unless it has been deleted.',
      resolve: ({ runId }, _, { loaders }) => loaders.run(runId),
    }),
  }),
});

export const StandInTrialsRef = builder.objectRef<StandInTrials>('StandInTrials').implement({
  description: 'The valid trials that rest on one kind of answer to calls that the recording lacks.',
  fields: (t) => ({
    basis: t.expose('basis', { type: BasisEnum, description: 'The kind.' }),
    trials: t.exposeInt('trials', { description: 'How many.' }),
    tools: t.exposeStringList('tools', { description: 'The tools that were answered so.' }),
    caveat: t.exposeString('caveat', { description: 'The same in words, with what it means for the result.' }),
  }),
});

export const UnansweredToolRef = builder.objectRef<UnansweredTool>('UnansweredTool').implement({
  description: 'A tool whose missed or stale results made trials invalid.',
  fields: (t) => ({
    toolName: t.exposeString('toolName', { description: "The tool's name." }),
    trials: t.exposeInt('trials', { description: 'How many trials.' }),
    canLookUp: t.exposeBoolean('canLookUp', {
      description: 'Whether it looks read-only, and allowing it as a look-up would answer some.',
    }),
  }),
});

export const invalidCausesField = {
  type: [InvalidCountRef] as [typeof InvalidCountRef],
  description: 'Why trials were invalid, the commonest cause first.',
};

function groupFields(t: ObjectFieldBuilder<Types, GroupResult & { checkpointId: string }>) {
  return {
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The fork point.',
      resolve: ({ checkpointId }, _, { loaders }) => loaders.checkpoint(checkpointId),
    }),
    passed: t.exposeInt('passed', { description: 'The trials that met every expectation.' }),
    failed: t.exposeInt('failed', { description: 'Those that did not.' }),
    void: t.exposeInt('invalid', { description: 'The invalid ones, which count neither way.' }),
    passRate: t.expose('passRate', {
      type: RateRef,
      nullable: true,
      description: 'Null while no trial counts, and under `bias`.',
    }),
    bias: t.exposeString('bias', {
      nullable: true,
      description: 'Set where so many trials are invalid that the others do not stand for the agent.',
    }),
    voids: t.expose('invalidCauses', invalidCausesField),
    paths: t.expose('paths', {
      type: [TrialPathRef],
      description: 'The distinct paths that trials took, the commonest first.',
      extensions: { unpaged: true },
    }),
    spentUsage: t.expose('spent', { type: UsageRef, description: 'What these trials took.' }),
  };
}

export const VariantRef = builder.objectRef<VariantResult>('ExperimentVariant').implement({
  description: "One variant's trials from one fork point.",
  fields: (t) => ({
    label: t.exposeString('label', { description: 'Its name.' }),
    changes: t.stringList({
      description: 'What it alters about the run, in words.',
      resolve: ({ settings }) => describeChange(settings),
    }),
    ...groupFields(t as never),
  }),
});

export const StepRateRef = builder.objectRef<StepResult>('StepRate').implement({
  description: "A search's reruns from before one step, with nothing blanked.",
  fields: (t) => ({
    step: t.exposeInt('step', { description: 'The model call, counted from 1.' }),
    ...groupFields(t as never),
  }),
});

export const DifferenceRef = builder.objectRef<Difference>('VariantDifference').implement({
  description: "Whether two variants' pass rates differ.",
  fields: (t) => ({
    a: t.expose('a', { type: VariantRef, description: 'The earlier variant.' }),
    b: t.expose('b', { type: VariantRef, description: 'The later one.' }),
    pValue: t.exposeFloat('pValue', { description: "Of Fisher's exact test, two-sided." }),
    distinguishable: t.exposeBoolean('distinguishable', {
      description: 'Whether they can be told apart, at 0.05 over all the pairs.',
    }),
    summary: t.string({ description: 'The same as a sentence.', resolve: describeDifference }),
  }),
});
