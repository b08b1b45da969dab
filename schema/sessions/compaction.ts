import { lastContextTokens, peakContextTokens, readCompactions, type TurnCompaction } from '../../src/app/turns.ts';
import { builder } from '../builder.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { cut, textArgs } from '../types/text.ts';

const CompactionRef = builder.objectRef<TurnCompaction>('Compaction').implement({
  description: 'The host replaced the start of the conversation by a summary.',
  fields: (t) => ({
    checkpoint: t.expose('checkpoint', {
      type: CheckpointRef,
      description: 'The first model call that got the summary.',
    }),
    afterIndex: t.exposeInt('afterIndex', {
      description: 'The index of the last checkpoint before it, or -1 if it came before the run.',
    }),
    withinTurn: t.boolean({
      description: 'Whether it came in the middle of the run, and not between the turn before and it.',
      resolve: ({ afterIndex }) => afterIndex >= 0,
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
      resolve: (compaction) => compaction.countDropped(),
    }),
  }),
});

builder.objectFields(RunRef, (t) => ({
  compactions: t.field({
    type: [CompactionRef],
    description: 'The compactions during it, and one between the turn before and it.',
    extensions: { cost: 20 },
    resolve: (run, _, context) => readCompactions(context, run),
  }),
  contextTokens: t.field({
    type: 'Long',
    nullable: true,
    description: 'The prompt tokens, cached or not, of its last model call that reported any.',
    resolve: (run, _, context) => lastContextTokens(context, run),
  }),
  peakContextTokens: t.field({
    type: 'Long',
    nullable: true,
    description: 'How large its context grew. It is above `contextTokens` where a compaction came within the run.',
    resolve: (run, _, context) => peakContextTokens(context, run),
  }),
}));
