import { type Compaction, compactionsOf, droppedBy } from '../../src/sessions/compactions.ts';
import { contextTokensOf, type Turn } from '../../src/sessions/turn.ts';
import { builder } from '../builder.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { cut, textArgs } from '../types/text.ts';
import { withTurn } from './turn.ts';

const CompactionRef = builder.objectRef<Compaction & { turn: Turn }>('Compaction').implement({
  description: 'The host replaced the start of the conversation by a summary.',
  fields: (t) => ({
    checkpoint: t.expose('checkpoint', {
      type: CheckpointRef,
      description: 'The first model call that got the summary.',
    }),
    afterIndex: t.exposeInt('afterIndex', {
      description: 'The index of the last checkpoint before it, or -1 if it came before the run.',
    }),
    summary: t.string({
      description: 'The summary.',
      args: textArgs,
      resolve: ({ summary }, args) => cut(summary, args),
    }),
    tokensBefore: t.expose('tokensBefore', {
      type: 'Long',
      nullable: true,
      description: "The context's size before it, as the host counted.",
    }),
    droppedMessageCount: t.int({
      description: 'How many messages the summary stands for.',
      extensions: { cost: 50 },
      resolve: async (compaction, _, { budget }) =>
        (await budget.inTurn(() => droppedBy(compaction.turn, compaction))).length,
    }),
  }),
});

builder.objectFields(RunRef, (t) => ({
  compactions: t.field({
    type: [CompactionRef],
    description: 'The compactions during it, and one between the turn before and it.',
    extensions: { cost: 20 },
    resolve: (run, _, context) =>
      withTurn(run, context, async (turn) =>
        (await compactionsOf(turn)).map((compaction) => ({ ...compaction, turn })),
      ),
  }),
  contextTokens: t.field({
    type: 'Long',
    nullable: true,
    description:
      'How large its context grew: the prompt tokens, cached or not, of its last model call that reported any.',
    async resolve(run, _, { loaders }) {
      const last = (await loaders.timeline(run)).modelCalls.findLast(contextTokensOf);
      return last && contextTokensOf(last);
    },
  }),
}));
