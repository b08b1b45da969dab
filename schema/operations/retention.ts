import { deleteRun, pinRun, pruneRuns } from '../../src/app/upkeep.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { builder } from '../builder.ts';
import { RunRef } from '../refs.ts';
import { mutate, payloadOf } from './mutation.ts';

const DeleteRunInput = builder.inputType('DeleteRunInput', {
  description: 'The run to delete.',
  fields: (t) => ({ runId: t.id({ required: true, description: "The run's id." }) }),
});

const DeleteRunPayload = payloadOf<{ runId: string }>('deleteRun', (t) => ({
  deletedRunId: t.id({ nullable: true, description: 'The id that the run had.', resolve: ({ runId }) => runId }),
}));

const PinRunInput = builder.inputType('PinRunInput', {
  description: 'The run to pin or unpin.',
  fields: (t) => ({
    runId: t.id({ required: true, description: "The run's id." }),
    pinned: t.boolean({ required: true, defaultValue: true, description: 'False unpins it.' }),
  }),
});

const PinRunPayload = payloadOf<{ run: DebugRun }>('pinRun', (t) => ({
  run: t.field({ type: RunRef, nullable: true, description: 'The run.', resolve: ({ run }) => run }),
}));

const PruneRunsInput = builder.inputType('PruneRunsInput', {
  description: "The limits to prune to. With neither, those of the config's `retention`.",
  fields: (t) => ({
    maxAgeDays: t.float({ description: 'Deletes runs older than this.' }),
    maxSizeMb: t.float({ description: 'Deletes the oldest runs while the store is larger than this, in MiB.' }),
    dryRun: t.boolean({ required: true, defaultValue: false, description: 'Deletes nothing, and says what would go.' }),
  }),
});

const PruneRunsPayload = payloadOf<{ runIds: string[]; freedBytes: number; notCopied?: string[] }>(
  'pruneRuns',
  (t) => ({
    runIds: t.idList({
      description: 'The runs that were deleted, or would be.',
      resolve: ({ runIds }) => runIds ?? [],
    }),
    notCopiedRunIds: t.idList({
      description: 'Those of them that the mirror does not have whole. Empty with no mirror.',
      resolve: ({ notCopied }) => notCopied ?? [],
    }),
    freedBytes: t.field({
      type: 'Long',
      description: 'About how much that frees.',
      resolve: ({ freedBytes }) => freedBytes ?? 0,
    }),
  }),
);

builder.mutationFields((t) => ({
  deleteRun: t.field({
    type: DeleteRunPayload,
    description: 'Deletes a run, and the content that no other run uses. Its forks stay whole. Needs the token.',
    args: { input: t.arg({ type: DeleteRunInput, required: true, description: 'The run.' }) },
    resolve: (_, { input: { runId } }, context) =>
      mutate(context, async () => {
        await deleteRun(context, runId);
        return { runId };
      }),
  }),
  pinRun: t.field({
    type: PinRunPayload,
    description: 'Keeps a run from being deleted. Needs the token.',
    args: { input: t.arg({ type: PinRunInput, required: true, description: 'The run.' }) },
    resolve: (_, { input: { runId, pinned } }, context) =>
      mutate(context, async () => ({ run: await pinRun(context, runId, pinned) })),
  }),
  pruneRuns: t.field({
    type: PruneRunsPayload,
    description: 'Deletes the oldest runs past the limits, but none that is pinned or running. Needs the token.',
    args: { input: t.arg({ type: PruneRunsInput, required: true, description: 'The limits.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, () =>
        pruneRuns(context, {
          maxAgeDays: input.maxAgeDays ?? undefined,
          maxSizeMb: input.maxSizeMb ?? undefined,
          dryRun: input.dryRun,
        }),
      ),
  }),
}));
