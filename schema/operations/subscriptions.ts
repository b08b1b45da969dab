import { feedsOf, latestChange, startOfChanges } from '../../src/app/changes.ts';
import type { CheckpointHeader } from '../../src/model/checkpoint.ts';
import type { DebugRun } from '../../src/model/run.ts';
import type { Deletion } from '../../src/store/contracts/change-feed.ts';
import type { RunFilter } from '../../src/store/contracts/filter.ts';
import { builder } from '../builder.ts';
import type { Context } from '../context.ts';
import { numberCursor } from '../paging.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import type { Change } from '../subscribers.ts';
import { announcedAt } from '../types/run.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';

const followArgs = builder.args((t) => ({
  runId: t.id({ description: 'Only this run. It need not exist yet.' }),
  filter: t.field({ type: RunFilterInput, description: 'Only runs that fit, as they are when the event is sent.' }),
  after: t.string({
    description:
      'First sends all since this cursor, in order and once; `"0"` is the start. Left out, only what comes from now on.',
  }),
}));

interface FollowArgs {
  runId?: string | null;
  filter?: Parameters<typeof filterOf>[0];
  after?: string | null;
}

const startOf = ({ after }: FollowArgs, context: Context): Promise<number> =>
  startOfChanges(context, numberCursor(after, 'after'));

const runsOf = ({ runId, filter }: FollowArgs): RunFilter => ({ ...filterOf(filter), runId: runId ?? undefined });

const RunDeletion = builder.objectRef<Change<Deletion>>('RunDeletion').implement({
  description: 'A run was deleted.',
  fields: (t) => ({
    id: t.id({ description: 'The id that it had.', resolve: ({ item }) => item.runId }),
    cursor: t.string({
      description: 'Pass it as `after` to go on from here, after a restart too.',
      resolve: ({ seq }) => String(seq),
    }),
  }),
});

const CheckpointEvent = builder.objectRef<Change<CheckpointHeader>>('CheckpointEvent').implement({
  description: 'A checkpoint was written.',
  fields: (t) => ({
    cursor: t.string({
      description: 'Pass it as `after` to go on from here, after a restart too.',
      resolve: ({ seq }) => String(seq),
    }),
    checkpoint: t.expose('item', { type: CheckpointRef, description: 'The checkpoint.' }),
  }),
});

builder.queryField('latestCursor', (t) =>
  t.string({
    description:
      "The cursor of the last change. Read it before a list, and pass it as a subscription's `after` to miss nothing.",
    resolve: async (_, __, context) => String(await latestChange(context)),
  }),
);

builder.subscriptionFields((t) => ({
  checkpointAdded: t.field({
    type: CheckpointEvent,
    description: 'Each new checkpoint.',
    args: followArgs,
    subscribe: async (_, args, context) =>
      context.subscribers.follow(context, await startOf(args, context), feedsOf(context, runsOf(args)).checkpoints),
    resolve: (change: Change<CheckpointHeader>) => change,
  }),
  runUpdated: t.field({
    type: RunRef,
    description:
      "Each run that begins, grows or ends. Changes that come faster than they are read arrive as one. Resume from the run's `cursor`.",
    args: followArgs,
    subscribe: async (_, args, context) =>
      context.subscribers.follow(context, await startOf(args, context), feedsOf(context, runsOf(args)).runs),
    resolve({ seq, item }: Change<DebugRun>) {
      const run = { ...item };
      announcedAt.set(run, seq);
      return run;
    },
  }),
  runDeleted: t.field({
    type: RunDeletion,
    description: 'Each run that is deleted, by a caller or by retention.',
    args: { runId: followArgs.runId, after: followArgs.after },
    subscribe: async (_, args, context) =>
      context.subscribers.follow(context, await startOf(args, context), feedsOf(context, runsOf(args)).deletions),
    resolve: (change: Change<Deletion>) => change,
  }),
}));
