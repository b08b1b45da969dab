import type { CheckpointHeader } from '../../src/model/checkpoint.ts';
import { UserError } from '../../src/model/errors.ts';
import type { RunFilter } from '../../src/store/backend.ts';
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

function startOf({ runId, filter, after }: FollowArgs, { services }: Context): { seq: number; runs: RunFilter } {
  const { lastSeq } = services.store.backend;
  const seq = numberCursor(after, 'after') ?? lastSeq;
  if (seq > lastSeq)
    throw new UserError(
      'INVALID_INPUT',
      'after: that cursor lies past the end of this store, so it is from another',
      'after',
    );
  return { seq, runs: { ...filterOf(filter), runId: runId ?? undefined } };
}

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
    resolve: (_, __, { services }) => String(services.store.backend.lastSeq),
  }),
);

builder.subscriptionFields((t) => ({
  checkpointAdded: t.field({
    type: CheckpointEvent,
    description: 'Each new checkpoint.',
    args: followArgs,
    subscribe(_, args, context) {
      const { seq, runs } = startOf(args, context);
      return context.subscribers.follow(context, seq, (after, limit) =>
        context.services.store.backend.checkpointsAfter(after, runs, limit),
      );
    },
    resolve: (change) => change,
  }),
  runUpdated: t.field({
    type: RunRef,
    description:
      "Each run that begins, grows or ends. Changes that come faster than they are read arrive as one. Resume from the run's `cursor`.",
    args: followArgs,
    subscribe(_, args, context) {
      const { seq, runs } = startOf(args, context);
      return context.subscribers.follow(context, seq, (after, limit) =>
        context.services.store.backend.runsChangedAfter(after, runs, limit),
      );
    },
    resolve({ seq, item }) {
      const run = { ...item };
      announcedAt.set(run, seq);
      return run;
    },
  }),
}));
