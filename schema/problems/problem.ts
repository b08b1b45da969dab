import {
  type Problem,
  type ProblemExample,
  placesOf,
  readChanges,
  readExample,
  readTrend,
  returnOf,
} from '../../src/app/problems.ts';
import { describeExpectation } from '../../src/experiments/expectations/evaluate.ts';
import { harmOf } from '../../src/model/problem.ts';
import type { ProblemAction } from '../../src/problems/action.ts';
import { type AgentChange, type AgentPart, MAX_CHANGES, TURNS_BACK } from '../../src/problems/agent-changes.ts';
import type { ProblemState } from '../../src/problems/standing.ts';
import { TREND_DAYS, type Trend, type TrendDirection } from '../../src/problems/trend.ts';
import type { ProblemPlace } from '../../src/store/contracts/problems.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import type { Context } from '../context.ts';
import { HarmEnum } from '../findings/kind.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef, RunConnection, RunRef } from '../refs.ts';
import { runPage } from '../run-pages.ts';
import { enumOf } from '../types/enums.ts';
import { SpendRef } from '../types/usage.ts';

export const ProblemStateEnum = enumOf<ProblemState>('ProblemState', 'How a problem stands.', {
  open: 'It waits for a fix.',
  returned: 'It was fixed, and a later run has it again.',
  fixed: 'It was fixed, and no run has had it since.',
  dismissed: 'A user chose not to see it.',
});

const DirectionEnum = enumOf<TrendDirection>('TrendDirection', 'The last seven days beside the seven before.', {
  new: 'It began in the last seven days.',
  rising: 'At least half as many runs again, and two more.',
  steady: 'About as many.',
  falling: 'The opposite of `RISING`.',
  quiet: 'No run has had it in the last seven days.',
});

const TrendRef = builder.objectRef<Trend>('ProblemTrend').implement({
  description: 'How often a problem has happened lately.',
  fields: (t) => ({
    direction: t.expose('direction', { type: DirectionEnum, description: 'In a word.' }),
    runsByDay: t.exposeIntList('runsByDay', {
      description: `Its runs on each of the last ${TREND_DAYS} days in UTC. Today is the last.`,
    }),
  }),
});

const PartEnum = enumOf<AgentPart>('AgentPart', 'Something that shapes what an agent does.', {
  model: 'The model that a turn asks first.',
  instructions: 'An instruction file.',
  skill: 'A skill, or one of its files.',
  tool: "A tool's presence, description or parameters.",
  memory: 'A memory file.',
});

const ChangeRef = builder.objectRef<AgentChange>('AgentChange').implement({
  description: 'A change to an agent between two turns. That it came first does not prove it the cause.',
  fields: (t) => ({
    part: t.expose('part', { type: PartEnum, description: 'What sort of thing changed.' }),
    name: t.exposeString('name', {
      description: "A file's path, or the name of the tool, the skill or the new model.",
    }),
    summary: t.exposeString('summary', {
      description: 'The change in words. With the token, it quotes a line of a recorded file.',
    }),
    run: t.expose('run', { type: RunRef, description: 'The first run that had it.' }),
  }),
});

const ActionKindEnum = enumOf<ProblemAction['kind']>('ProblemActionKind', 'What to do about a problem.', {
  fix: 'Look for an edit that makes the run pass, with `startFix`.',
  why: 'Look for the cause, with `startBlame`.',
  show: 'Read the run and the advice: a rerun cannot show this problem, or this run cannot be run again.',
});

const ActionRef = builder.objectRef<ProblemAction>('ProblemAction').implement({
  description: 'The next step for a problem.',
  fields: (t) => ({
    kind: t.expose('kind', { type: ActionKindEnum, description: 'Which step.' }),
    run: t.expose('run', { type: RunRef, description: 'The run to take it on. In a fleet, that is on its `gateway`.' }),
    expect: t.field({
      type: 'JSON',
      description: 'What ought to happen, as a list of `ExpectationInput` to pass on.',
      resolve: ({ expect }) =>
        expect.map((each) => (each.status ? { ...each, status: each.status.toUpperCase() } : each)),
    }),
    agentId: t.exposeString('agentId', {
      nullable: true,
      description: 'The `agentId` to pass on, for an import or a run that has to be rerun on the built-in runtime.',
    }),
    expectations: t.stringList({
      description: 'The same in words.',
      resolve: ({ expect }) => expect.map(describeExpectation),
    }),
    command: t.exposeString('command', {
      description: "The step as a command, quoted for a POSIX shell on the run's own gateway.",
    }),
  }),
});

const AgentRef = builder.objectRef<ProblemPlace>('ProblemAgent').implement({
  description: 'An agent that has a problem.',
  fields: (t) => ({
    agentId: t.exposeString('agentId', { nullable: true, description: 'Null where the runs name none.' }),
    gateway: t.exposeString('gateway', { nullable: true, description: "In a fleet's store: its gateway." }),
    runCount: t.expose('runs', { type: 'Long', description: 'How many of its runs have the problem.' }),
  }),
});
const AgentConnection = connectionOf(AgentRef, 'agents');

/** Several fields come from one reading of the example. A problem's object lasts for one request. */
const examples = new WeakMap<Problem, Promise<ProblemExample>>();

function exampleOf(problem: Problem, context: Context): Promise<ProblemExample> {
  const example = examples.get(problem) ?? readExample(context, problem);
  examples.set(problem, example);
  return example;
}

export const ProblemRef = builder.objectRef<Problem>('Problem').implement({
  description: 'The runs that went wrong for one cause. Forks and trials are in none.',
  fields: (t) => ({
    id: t.exposeID('problemId', { description: 'It comes from the cause, so it is the same in every store.' }),
    title: t.exposeString('title', {
      description: 'The cause in plain words. It can quote recorded text, or a model.',
    }),
    kind: t.string({
      description: 'The kind of its findings or marks, or `ERROR` for runs that failed.',
      resolve: ({ kind }) => kind.toUpperCase(),
    }),
    harm: t.field({ type: HarmEnum, description: 'What it does to the user.', resolve: ({ kind }) => harmOf(kind) }),
    markedBy: t.string({
      nullable: true,
      description: 'The model whose reading it rests on, if any.',
      resolve: async (problem, _, context) => (await exampleOf(problem, context)).symptom?.mark?.model,
    }),
    state: t.expose('state', { type: ProblemStateEnum, description: 'How it stands.' }),
    firstSeenAt: t.field({
      type: 'DateTime',
      description: "When its first stored run began, whatever a filter's times.",
      resolve: ({ first }) => first.startedAt,
    }),
    lastSeenAt: t.field({
      type: 'DateTime',
      description: 'When its last run began.',
      resolve: ({ last }) => last.startedAt,
    }),
    fixedAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'If it is `FIXED` or `RETURNED`: when it was fixed.',
      resolve: ({ fixedBy }) => fixedBy?.at,
    }),
    returnedAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'If it is `RETURNED`: when the first run after the fix began.',
      resolve: async (problem, _, context) => (await returnOf(context, problem))?.startedAt,
    }),
    runCount: t.expose('runs', { type: 'Long', description: 'How many runs have it.' }),
    runs: t.field({
      type: RunConnection,
      description: 'Those runs, newest first.',
      args: pageArgs,
      resolve: ({ filter, runs }, args, { loaders }) => ({
        ...runPage(loaders, args, filter, 'newest'),
        totalCount: async () => runs,
      }),
    }),
    agents: t.field({
      type: AgentConnection,
      description: 'The agents that have it, that with the most runs first.',
      args: pageArgs,
      resolve: async (problem, args, context) => listPage(args, await placesOf(context, problem)),
    }),
    spend: t.field({
      type: SpendRef,
      description: 'For a problem that `WASTES`, what was wasted. For any other, all that its runs spent.',
      resolve: (problem) => problem,
    }),
    trend: t.field({
      type: TrendRef,
      description: 'Whether it grows.',
      resolve: (problem, _, context) => readTrend(context, problem),
    }),
    changesBefore: t.field({
      type: [ChangeRef],
      nullable: true,
      description:
        `What changed in the agent in the ${TURNS_BACK} like turns before it began, or came back: the latest ${MAX_CHANGES} ` +
        'changes, newest first. Null if no earlier turn is stored.',
      extensions: { cost: 200 },
      resolve: (problem, _, context) => context.loaders.inTurn(() => readChanges(context, problem)),
    }),
    message: t.string({
      nullable: true,
      description: "What happened in the action's run. It can quote recorded text.",
      extensions: { cost: 50 },
      resolve: async (problem, _, context) => (await exampleOf(problem, context)).symptom?.message,
    }),
    advice: t.string({
      nullable: true,
      description: 'What to try.',
      resolve: async (problem, _, context) => (await exampleOf(problem, context)).symptom?.advice,
    }),
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description: "The step of the action's run that shows it.",
      async resolve(problem, _, context) {
        const step = (await exampleOf(problem, context)).symptom?.step;
        return step === undefined ? undefined : (await context.loaders.timeline(problem.example)).checkpoints[step];
      },
    }),
    action: t.field({
      type: ActionRef,
      description: 'The one thing to do next.',
      extensions: { cost: 50 },
      resolve: async (problem, _, context) => (await exampleOf(problem, context)).action,
    }),
  }),
});
