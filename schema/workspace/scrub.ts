import { scrubSnapshots } from '../../src/app/upkeep.ts';
import type { ScrubbedPath } from '../../src/workspace/snapshots/scrub.ts';
import { builder } from '../builder.ts';
import { mutate, payloadOf } from '../operations/mutation.ts';
import { LeftOutReasonEnum } from './file.ts';

const ScrubSnapshotsInput = builder.inputType('ScrubSnapshotsInput', {
  description: 'How to scrub.',
  fields: (t) => ({
    dryRun: t.boolean({ required: true, defaultValue: false, description: 'Wipes nothing, and says what would go.' }),
  }),
});

const ScrubbedFile = builder.objectRef<ScrubbedPath>('ScrubbedFile').implement({
  description: 'A file or folder that is taken out of every snapshot.',
  fields: (t) => ({
    path: t.exposeString('path', { description: "Its path from its workspace's root." }),
    reason: t.expose('reason', { type: LeftOutReasonEnum, description: 'Why a new snapshot would leave it out.' }),
  }),
});

const ScrubSnapshotsPayload = payloadOf<{ files: ScrubbedPath[] }>('scrubSnapshots', (t) => ({
  files: t.field({ type: [ScrubbedFile], description: 'What went, or would.', resolve: ({ files }) => files ?? [] }),
}));

builder.mutationField('scrubSnapshots', (t) =>
  t.field({
    type: ScrubSnapshotsPayload,
    description:
      'Wipes from the stored snapshots what a new one would leave out as credentials, ignored or excluded. Needs the token.',
    args: { input: t.arg({ type: ScrubSnapshotsInput, required: true, description: 'How to scrub.' }) },
    resolve: (_, { input }, context) => mutate(context, async () => ({ files: await scrubSnapshots(context, input) })),
  }),
);
