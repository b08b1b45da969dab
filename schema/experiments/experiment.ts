import { findExperiment, listExperiments, listTrials } from '../../src/app/experiments.ts';
import { standInsOf, unansweredTools } from '../../src/experiments/answers.ts';
import { describeExpectation } from '../../src/experiments/expectations/evaluate.ts';
import {
  countedTrials,
  differencesOf,
  noticesOf,
  resultOfGroup,
  stepResults,
  variantResults,
} from '../../src/experiments/results.ts';
import { STRATEGIES } from '../../src/experiments/strategies/index.ts';
import { describeChange } from '../../src/model/change.ts';
import {
  type Budget,
  type Experiment,
  type ExperimentStatus,
  runsInQuestion,
  type Trial,
} from '../../src/model/experiment.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import type { Context } from '../context.ts';
import { badCursor, keyedPage, listPage, type Page, type PageArgs } from '../paging.ts';
import { NodeRef, RunRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { UsageRef } from '../types/usage.ts';
import { BlameRef } from './blame.ts';
import { CheckRef } from './check.ts';
import {
  DifferenceRef,
  invalidCausesField,
  StandInTrialsRef,
  StepRateRef,
  TrialConnection,
  TrialRef,
  UnansweredToolRef,
  VariantRef,
} from './results.ts';

const StatusEnum = enumOf<ExperimentStatus>('ExperimentStatus', 'How an experiment stands.', {
  running: 'Its trials are running, or waiting for their turn.',
  completed: 'It has done all its work.',
  stopped: 'It reached a budget, or its trials kept coming back invalid. It can be resumed.',
  cancelled: 'It was cancelled. It can be resumed.',
  interrupted: 'The service stopped before it ended. It can be resumed.',
  failed: 'It could not go on, as when the disk is full. It can be resumed.',
});

const KindEnum = enumOf<Experiment['design']['kind']>('ExperimentKind', 'What an experiment is for.', {
  comparison: 'It runs variants a given number of times.',
  blame: 'It searches for the cause of a failure.',
  fix: 'It searches for an edit that makes a run pass, and proves it.',
  check: 'It runs recordings again under a change, and says which went otherwise.',
});

export const BudgetRef = builder.objectRef<Budget>('Budget').implement({
  description: 'Hard limits on a whole experiment.',
  fields: (t) => ({
    maxTrials: t.exposeInt('maxTrials', { description: 'The most trials, invalid ones included.' }),
    maxTokens: t.expose('maxTokens', { type: 'Long', description: 'The most tokens.' }),
    maxCost: t.exposeFloat('maxCost', { description: 'The most US dollars.' }),
    maxDurationMs: t.exposeInt('maxDurationMs', { description: 'The most time.' }),
  }),
});

/** Each save makes a new object, so the fields of one answer share one read, and agree with each other. */
const trialsRead = new WeakMap<Context, WeakMap<Experiment, Promise<Trial[]>>>();

function trialsOf(experiment: Experiment, context: Context): Promise<Trial[]> {
  const read = trialsRead.get(context) ?? new WeakMap();
  const trials = read.get(experiment) ?? listTrials(context, experiment.experimentId);
  trialsRead.set(context, read.set(experiment, trials));
  return trials;
}

const countedOf = async (experiment: Experiment, context: Context): Promise<Trial[]> =>
  countedTrials(experiment, await trialsOf(experiment, context));

function inItsExperiment(experiment: Experiment, trial: Trial) {
  const { design, expect } = experiment;
  const item = trial.check && 'cases' in design ? design.cases[trial.check.case] : undefined;
  return { ...trial, expect: item?.expect ?? expect, label: STRATEGIES[design.kind].labelOf(experiment, trial) };
}

/** What reads all of an experiment's trials counts for more in a query's cost. */
const READS_TRIALS = { cost: 10 };

export const ExperimentRef = builder.objectRef<Experiment>('Experiment').implement({
  interfaces: [NodeRef],
  description: 'Many forks, which together answer one question.',
  fields: (t) => ({
    kind: t.field({ type: KindEnum, description: 'What it is for.', resolve: ({ design }) => design.kind }),
    status: t.expose('status', { type: StatusEnum, description: 'How it stands.' }),
    stopReason: t.exposeString('stopReason', { nullable: true, description: 'Why it ended before its work was done.' }),
    run: t.field({
      type: RunRef,
      nullable: true,
      description: 'The source. Null for a check of several runs. Deleting any source deletes the experiment.',
      resolve: (experiment, _, { loaders }) => {
        const runIds = runsInQuestion(experiment);
        return runIds.length === 1 ? loaders.run(runIds[0]) : undefined;
      },
    }),
    expectations: t.stringList({
      description: 'What ought to happen, in words.',
      resolve: ({ expect }) => expect.map(describeExpectation),
    }),
    expect: t.field({
      type: ['JSON'],
      description: 'The same as data, in the form that a suite has them.',
      resolve: ({ expect }) => expect,
    }),
    budget: t.expose('budget', { type: BudgetRef, description: 'What it may spend.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was started.' }),
    endedAt: t.expose('endedAt', { type: 'DateTime', nullable: true, description: 'When it last ended.' }),
    elapsedMs: t.int({
      description: 'How long it had run at its latest trial or model call.',
      resolve: ({ spending }) => spending.elapsedMs,
    }),
    toolOptions: t.stringList({
      description: 'The policies and mocks that hold in every trial, in words.',
      resolve: ({ tools }) => describeChange(tools),
    }),
    tools: t.field({
      type: 'JSON',
      description: 'The same as data, in the form that `POST /fork` takes.',
      resolve: ({ tools }) => tools,
    }),
    agentId: t.string({
      nullable: true,
      description: 'In a search for a cause: the agent that was named to run it. A fix needs the same.',
      resolve: ({ design }) => (design.kind === 'blame' ? design.settings.agentId : undefined),
    }),
    supersededTrials: t.int({
      description:
        'How many trials ran before a resume changed the tool options. They count against the budget, and in no result.',
      resolve: ({ supersededTrials = 0 }) => supersededTrials,
    }),
    plannedTrials: t.int({
      nullable: true,
      description: 'Variants times repeats. Null for the other kinds, which decide as they go.',
      resolve: ({ design }) => (design.kind === 'comparison' ? design.variants.length * design.repeat : undefined),
    }),
    trialCount: t.int({
      description: 'The finished trials, invalid ones included.',
      extensions: READS_TRIALS,
      resolve: async (experiment, _, context) => (await trialsOf(experiment, context)).length,
    }),
    spentUsage: t.field({
      type: UsageRef,
      description: 'What its trials and judges took. A call counts at its estimate until it reports its usage.',
      resolve: ({ spending }) => spending.usage,
    }),
    estimatedTokens: t.field({
      type: 'Long',
      description:
        'The part of `spentUsage` that is an estimate: calls that are under way, were cut off or reported none.',
      resolve: ({ spending }) => spending.estimatedTokens,
    }),
    voids: t.field({
      ...invalidCausesField,
      extensions: READS_TRIALS,
      resolve: async (experiment, _, context) => resultOfGroup(await countedOf(experiment, context)).invalidCauses,
    }),
    notices: t.stringList({
      description: 'What its trials said of themselves, such as that they read a file which has changed since.',
      extensions: READS_TRIALS,
      resolve: async (experiment, _, context) => noticesOf(experiment, await countedOf(experiment, context)),
    }),
    standIns: t.field({
      type: [StandInTrialsRef],
      description: 'How many valid trials rest on similar, dry-run and looked-up answers.',
      extensions: READS_TRIALS,
      resolve: async (experiment, _, context) => standInsOf(await countedOf(experiment, context)),
    }),
    unansweredTools: t.field({
      type: [UnansweredToolRef],
      description: 'The tools that made trials invalid, the commonest first.',
      extensions: READS_TRIALS,
      resolve: async (experiment, _, context) => unansweredTools(await countedOf(experiment, context)),
    }),
    variants: t.field({
      type: [VariantRef],
      description: 'The result of each variant at each fork point. Empty but for a comparison.',
      extensions: { ...READS_TRIALS, unpaged: true },
      resolve: async (experiment, _, context) => variantResults(experiment, await countedOf(experiment, context)),
    }),
    differences: t.field({
      type: [DifferenceRef],
      description:
        'Each variant against the first at its fork point. With one variant, each fork point against the one before.',
      extensions: { ...READS_TRIALS, unpaged: true },
      resolve: async (experiment, _, context) =>
        differencesOf(variantResults(experiment, await countedOf(experiment, context))),
    }),
    stepRates: t.field({
      type: [StepRateRef],
      description: "A search's pass rate along the run, for the steps that it tried. Empty for the other kinds.",
      extensions: { ...READS_TRIALS, unpaged: true },
      resolve: async (experiment, _, context) => stepResults(await countedOf(experiment, context)),
    }),
    blame: t.expose('blame', { type: BlameRef, nullable: true, description: "A search's answer so far." }),
    check: t.field({
      type: CheckRef,
      nullable: true,
      description: "A check's answer so far.",
      resolve: ({ design, check = [] }) => (design.kind === 'check' ? check : undefined),
    }),
    trials: t.field({
      type: TrialConnection,
      description: 'In the order in which they finished.',
      args: pageArgs,
      extensions: READS_TRIALS,
      resolve: async (experiment, args, context) =>
        listPage(
          args,
          (await trialsOf(experiment, context)).map((trial) => inItsExperiment(experiment, trial)),
        ),
    }),
  }),
});

const ExperimentConnection = connectionOf(ExperimentRef, 'experiments');

/** A cursor is the time and the id, so it holds after its experiment is deleted. */
const cursorOf = ({ createdAt, experimentId }: Experiment): string =>
  `${String(createdAt).padStart(15, '0')}.${experimentId}`;

function pageOf(args: PageArgs, experiments: Experiment[]): Page<Experiment> {
  for (const name of ['after', 'before'] as const) {
    if (args[name] != null && !/^\d{15}\./.test(args[name])) throw badCursor(name);
  }
  const newestFirst = experiments.toSorted((a, b) => (cursorOf(a) < cursorOf(b) ? 1 : -1));
  return keyedPage(args, {
    cursorOf,
    count: async () => experiments.length,
    async read({ after, before, backward, limit }) {
      const between = newestFirst.filter(
        (each) => (!after || cursorOf(each) < after) && (!before || cursorOf(each) > before),
      );
      return (backward ? between.reverse() : between).slice(0, limit);
    },
  });
}

builder.queryFields((t) => ({
  experiment: t.field({
    type: ExperimentRef,
    nullable: true,
    description: 'An experiment, or null if there is none with that id.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    resolve: (_, { id }, context) => findExperiment(context, id),
  }),
  experiments: t.field({
    type: ExperimentConnection,
    description: 'The experiments, newest first.',
    args: {
      ...pageArgs,
      idPrefix: t.arg.string({ description: 'Only those whose ids start with this.' }),
      status: t.arg({ type: StatusEnum, description: 'Only those that stand so.' }),
    },
    resolve: async (_, args, context) => pageOf(args, await listExperiments(context, args)),
  }),
}));

builder.objectFields(RunRef, (t) => ({
  experiments: t.field({
    type: ExperimentConnection,
    description: 'The experiments on this run, newest first.',
    args: pageArgs,
    resolve: async ({ runId }, args, context) => pageOf(args, await listExperiments(context, { sourceRunId: runId })),
  }),
  trial: t.field({
    type: TrialRef,
    nullable: true,
    description: 'How this run fared as a trial. Null until it has been judged.',
    extensions: READS_TRIALS,
    async resolve({ runId, experimentId }, _, context) {
      const experiment = experimentId === undefined ? undefined : await findExperiment(context, experimentId);
      const trial = experiment && (await trialsOf(experiment, context)).find((each) => each.runId === runId);
      return trial && inItsExperiment(experiment, trial);
    },
  }),
  experiment: t.field({
    type: ExperimentRef,
    nullable: true,
    description: 'The experiment that this run is a trial of.',
    resolve: ({ experimentId }, _, context) => (experimentId ? findExperiment(context, experimentId) : undefined),
  }),
}));
