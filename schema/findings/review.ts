import { planReview, reviewRuns } from '../../src/app/review.ts';
import {
  DEFAULT_REVIEW_TURNS,
  MAX_PLANNED_TURNS,
  MAX_REVIEWED_AT_ONCE,
  REVIEW_BUDGET,
} from '../../src/client/review.ts';
import { type Mark, type MarkKind, marksOf, type QuoteSource, type Review } from '../../src/model/mark.ts';
import { addUsage, NO_USAGE } from '../../src/model/usage.ts';
import type { Reading } from '../../src/review/readings.ts';
import type { ReviewOutcome, ReviewPlan, Skipped } from '../../src/review/service.ts';
import { builder } from '../builder.ts';
import { given } from '../experiments/inputs.ts';
import { mutate, type Payload, payloadOf } from '../operations/mutation.ts';
import { RunRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';
import { UsageRef } from '../types/usage.ts';
import { problemOf, UserErrorRef } from '../types/user-error.ts';

const MarkKindEnum = enumOf<MarkKind>('MarkKind', 'What a reader holds against a turn.', {
  corrected: "A model read the user's next message as a correction or a complaint.",
  thumbs_down: 'The user reacted with a thumbs-down.',
  went_wrong: 'A model saw in the record that the turn went wrong.',
});

const QuoteSourceEnum = enumOf<QuoteSource>('QuoteSource', 'Where a quote stands.', {
  next_message: 'In what came from the user after the turn.',
  reply: "In the turn's reply.",
  result: 'In the result of one of its tool calls.',
  prompt: 'In the message that began it.',
});

const ReviewStateEnum = enumOf<Review['state']>('ReviewState', 'What came of asking a model about a turn.', {
  asked: 'The answer is awaited, or was lost when the debugger stopped.',
  read: 'The model gave its verdict.',
  failed: 'It gave none. If that cost nothing, the turn can be reviewed again.',
});

const MarkRef = builder.objectRef<Mark>('Mark').implement({
  description: "A reader's word that a turn went wrong: a model's in a review, or the user's own by a reaction.",
  fields: (t) => ({
    kind: t.expose('kind', { type: MarkKindEnum, description: 'What it holds against the turn.' }),
    model: t.exposeString('model', {
      nullable: true,
      description: "The model whose opinion it is. Null if it is the user's own.",
    }),
    title: t.exposeString('title', { description: 'The fault, in a few words.' }),
    quote: t.exposeString('quote', { description: 'Words that were found in the record.' }),
    quoteFrom: t.expose('quoteFrom', { type: QuoteSourceEnum, description: 'Where.' }),
    should: t.exposeString('should', {
      nullable: true,
      description: "What should have happened, in the model's words.",
    }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

const ReviewRef = builder.objectRef<Review>('Review').implement({
  description: 'A model was asked to read a turn.',
  fields: (t) => ({
    model: t.exposeString('model', { description: 'Which, as `provider/model`.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When.' }),
    state: t.expose('state', { type: ReviewStateEnum, description: 'What came of it.' }),
    usage: t.expose('usage', { type: UsageRef, description: 'What it took, or an estimate where none was reported.' }),
  }),
});

builder.objectFields(RunRef, (t) => ({
  marks: t.field({
    type: [MarkRef],
    description: 'What a review or the user holds against it.',
    extensions: { unpaged: true },
    resolve: marksOf,
  }),
  review: t.expose('review', { type: ReviewRef, nullable: true, description: 'Null until it has been reviewed.' }),
}));

const SkippedRef = builder.objectRef<Skipped>('SkippedTurn').implement({
  description: 'A turn that a review does not read.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'Its id.' }),
    reason: t.exposeString('reason', { description: 'Why not.' }),
  }),
});

const ReaderRef = builder.objectRef<[string, Reading[]]>('Reader').implement({
  description: 'A model that a review would send turns to.',
  fields: (t) => ({
    model: t.string({ description: 'As `provider/model`.', resolve: ([model]) => model }),
    provider: t.string({
      nullable: true,
      description: 'Who gets to see those turns.',
      resolve: ([, readings]) => readings[0]?.model.provider,
    }),
    turnCount: t.int({ description: 'How many.', resolve: ([, readings]) => readings.length }),
    runIds: t.idList({ description: 'Which.', resolve: ([, readings]) => readings.map(({ run }) => run.runId) }),
    hasPrices: t.boolean({
      description: 'Whether `maxCost` can limit it.',
      resolve: ([, readings]) => readings.every(({ metered }) => metered.prices),
    }),
  }),
});

const PlanRef = builder.objectRef<Payload<ReviewPlan>>('ReviewPlan').implement({
  description: 'What a review would read, and who would read it.',
  fields: (t) => ({
    runIds: t.idList({
      description: 'The turns that it would read.',
      resolve: ({ readings = [] }) => readings.map(({ run }) => run.runId),
    }),
    readers: t.field({
      type: [ReaderRef],
      description: 'Show these to the user before you start.',
      resolve: ({ readings = [] }) => [...Map.groupBy(readings, ({ metered }) => metered.key)],
    }),
    estimate: t.field({
      type: UsageRef,
      description: 'What it would take. This errs high.',
      resolve: ({ readings = [] }) => readings.reduce((sum, { estimate }) => addUsage(sum, estimate), NO_USAGE),
    }),
    skipped: t.field({
      type: [SkippedRef],
      description: 'Those that it leaves.',
      resolve: ({ skipped = [] }) => skipped,
    }),
    userErrors: t.expose('userErrors', { type: [UserErrorRef], description: 'Why it would be refused.' }),
  }),
});

const MODEL = "The `provider/model` that reads. Left out, the agent's `utilityModel` or its provider's small model.";
const AGENT = 'The local agent whose models read imported turns.';

const PlanInput = builder.inputType('ReviewPlanInput', {
  description: 'Which turns to review.',
  fields: (t) => ({
    runIds: t.idList({ description: 'Left out, the newest completed turns that have not been reviewed.' }),
    filter: t.field({ type: RunFilterInput, description: 'Narrows those, where no `runIds` are given.' }),
    limit: t.int({ description: `At first ${DEFAULT_REVIEW_TURNS}, and at most ${MAX_PLANNED_TURNS}.` }),
    model: t.string({ description: MODEL }),
    agentId: t.string({ description: AGENT }),
  }),
});

builder.queryField('reviewPlan', (t) =>
  t.field({
    type: PlanRef,
    description:
      'Names the turns that `reviewRuns` would send, and the providers that would get them. It spends nothing.',
    extensions: { cost: 5000 },
    args: { input: t.arg({ type: PlanInput, required: true, description: 'Which turns.' }) },
    resolve: (_, { input: { filter, ...input } }, context) =>
      planReview(context, given(input), filterOf(filter)).then(
        (plan) => ({ ...plan, userErrors: [] }),
        (error: unknown) => ({ userErrors: [problemOf(error)] }),
      ),
  }),
);

const ReviewInput = builder.inputType('ReviewRunsInput', {
  description: 'The turns to send, and the limits.',
  fields: (t) => ({
    runIds: t.idList({ required: true, description: `At most ${MAX_REVIEWED_AT_ONCE}.` }),
    readers: t.stringList({ required: true, description: 'The models that `reviewPlan` named. No other gets a turn.' }),
    model: t.string({ description: MODEL }),
    agentId: t.string({ description: AGENT }),
    maxTokens: t.int({ description: `A hard limit. At first ${REVIEW_BUDGET.maxTokens}.` }),
    maxCost: t.float({
      description: `In US dollars. It is refused if a reader has no prices. At first ${REVIEW_BUDGET.maxCost}.`,
    }),
  }),
});

const ReviewPayload = payloadOf<ReviewOutcome>('reviewRuns', (t) => ({
  readCount: t.int({ description: 'How many turns got a verdict.', resolve: ({ readCount = 0 }) => readCount }),
  marked: t.field({
    type: [RunRef],
    description: 'Those that got a mark.',
    resolve: ({ marked = [] }) => marked,
  }),
  droppedCount: t.int({
    description: 'How many marks were dropped because they did not quote the record.',
    resolve: ({ droppedCount = 0 }) => droppedCount,
  }),
  skipped: t.field({ type: [SkippedRef], description: 'Those that it left.', resolve: ({ skipped = [] }) => skipped }),
  spent: t.field({ type: UsageRef, description: 'What it took.', resolve: ({ spent = NO_USAGE }) => spent }),
  stoppedBecause: t.string({
    nullable: true,
    description: "Set if the budget or a provider's error kept turns from being read.",
    resolve: ({ stoppedBecause }) => stoppedBecause,
  }),
}));

builder.mutationField('reviewRuns', (t) =>
  t.field({
    type: ReviewPayload,
    description:
      "Has a model read turns with the user's next message, and mark those that went wrong. Needs the token.",
    args: { input: t.arg({ type: ReviewInput, required: true, description: 'What to review.' }) },
    resolve: (_, { input }, context) => mutate(context, () => reviewRuns(context, given(input))),
  }),
);
