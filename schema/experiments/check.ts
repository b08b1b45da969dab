import { sidesOfCheck } from '../../src/experiments/check/assess.ts';
import { rateOf } from '../../src/experiments/statistics.ts';
import type { CaseOutcome, CaseResult, CheckSide, SideResult } from '../../src/model/check.ts';
import { builder } from '../builder.ts';
import { forkPathOf } from '../operations/fork-input.ts';
import { RunRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { RateRef } from './results.ts';

/** A fork's refusal starts with the field at fault, as `POST /fork` names it. */
export const inApiTerms = (reason: string): string =>
  reason.replace(/^[a-z][\w.]*(?=: )/, (field) => forkPathOf(field).join('.'));

const OutcomeEnum = enumOf<CaseOutcome>('CheckOutcome', 'What a check says of one run.', {
  pending: 'Its trials are still to come. If the check has ended, a resume runs them.',
  unchanged: 'It meets its expectations, and keeps all that its control keeps.',
  changed: 'It misses an expectation, or differs from the recording by more than noise.',
  cannot_tell: 'Its trials vary too much, or too many were invalid.',
  error: 'It could not be tried, or its expectations could not be decided.',
  skipped: 'It is still going, or has no model call.',
});

const SideEnum = enumOf<CheckSide>('CheckSideKind', 'Which trials of a check.', {
  change: 'Those under the change.',
  control: 'Those with the recorded prompt and model.',
});

const perTrial = (total: number | undefined, { trials }: SideResult): number | undefined =>
  total === undefined || trials === 0 ? undefined : total / trials;

const SideRef = builder.objectRef<SideResult>('CheckSide').implement({
  description: "One side's trials with one model. The means leave out judges and invalid trials.",
  fields: (t) => ({
    side: t.expose('side', { type: SideEnum, description: 'Which side.' }),
    model: t.exposeString('model', { description: 'The model that they called.' }),
    passed: t.exposeInt('passed', {
      description:
        'Those that met the expectations. With none, those that show nothing that was found to have changed.',
    }),
    failed: t.exposeInt('failed', { description: 'The other valid ones.' }),
    passRate: t.field({ type: RateRef, nullable: true, description: 'Null while none counts.', resolve: rateOf }),
    meanTokens: t.float({
      nullable: true,
      description: 'Of a trial.',
      resolve: (side) => perTrial(side.usage.total, side),
    }),
    meanCost: t.float({
      nullable: true,
      description: 'Of a trial, in US dollars.',
      resolve: (side) => perTrial(side.usage.cost, side),
    }),
    meanDurationMs: t.float({
      nullable: true,
      description: 'Of a trial.',
      resolve: (side) => perTrial(side.durationMs, side),
    }),
  }),
});

const ChangeRef = builder.objectRef<CaseResult['changes'][number]>('CheckChange').implement({
  description: 'A missed expectation, or a difference that is no noise.',
  fields: (t) => ({
    at: t.exposeInt('at', {
      nullable: true,
      description: "Its checkpoint's index: in the trial for an added call, and else in the source.",
    }),
    description: t.exposeString('description', { description: 'In words.' }),
  }),
});

const RepliesRef = builder.objectRef<NonNullable<CaseResult['reply']>>('ReplyExcerpts').implement({
  description: 'Pieces of two replies, from where they differ.',
  fields: (t) => ({
    before: t.exposeString('before', { description: 'Of the recorded one.' }),
    after: t.exposeString('after', { description: "Of a trial's." }),
  }),
});

const TallyRef = builder.objectRef<CaseResult['expectations'][number]>('ExpectationTally').implement({
  description: 'How the trials of one run fared against one expectation.',
  fields: (t) => ({
    expectation: t.exposeString('expectation', { description: 'In words.' }),
    passed: t.exposeInt('passed', { description: 'How many met it.' }),
    failed: t.exposeInt('failed', { description: 'How many missed it.' }),
  }),
});

export const CaseRef = builder.objectRef<CaseResult>('CheckedRun').implement({
  description: 'What a check has found of one run.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: "The run's id." }),
    run: t.field({
      type: RunRef,
      nullable: true,
      description: 'The run.',
      resolve: ({ runId }, _, { loaders }) => loaders.run(runId),
    }),
    name: t.exposeString('name', { nullable: true, description: 'That of its case.' }),
    outcome: t.expose('outcome', { type: OutcomeEnum, description: 'The answer.' }),
    reason: t.string({
      nullable: true,
      description: 'Why it is neither changed nor unchanged.',
      resolve: ({ reason }) => reason && inApiTerms(reason),
    }),
    changes: t.expose('changes', { type: [ChangeRef], description: 'Empty unless it has changed.' }),
    example: t.field({
      type: RunRef,
      nullable: true,
      description: 'The trial that shows the outcome best, unless it has been deleted.',
      resolve: ({ exampleRunId }, _, { loaders }) => loaders.run(exampleRunId),
    }),
    reply: t.expose('reply', {
      type: RepliesRef,
      nullable: true,
      description: "Set where that trial's reply has other words.",
    }),
    expectations: t.expose('expectations', { type: [TallyRef], description: 'One for each.' }),
    sides: t.expose('sides', { type: [SideRef], description: 'The change, and the control where it ran.' }),
    durationMs: t.int({
      description: 'The sum over its valid trials.',
      resolve: ({ sides }) => Math.round(sides.reduce((total, { durationMs }) => total + durationMs, 0)),
    }),
    notes: t.exposeStringList('notes', { description: 'What was seen and does not count, such as noise.' }),
  }),
});

export const CheckRef = builder.objectRef<CaseResult[]>('Check').implement({
  description: 'What a check has found.',
  fields: (t) => ({
    runs: t.field({
      type: [CaseRef],
      description: 'In the order given.',
      extensions: { unpaged: true },
      resolve: (cases) => cases,
    }),
    sides: t.field({ type: [SideRef], description: 'Each model, side by side, over all runs.', resolve: sidesOfCheck }),
  }),
});
