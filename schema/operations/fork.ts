import { cancelFork, startFork } from '../../src/app/forks.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { builder } from '../builder.ts';
import { RunRef } from '../refs.ts';
import { ForkRunInput, forkConfigOf, forkPathOf } from './fork-input.ts';
import { mutate, payloadOf } from './mutation.ts';

const ForkRunPayload = payloadOf<{ run: DebugRun }>('forkRun', (t) => ({
  run: t.field({
    type: RunRef,
    nullable: true,
    description: 'The fork, which is under way.',
    resolve: ({ run }) => run,
  }),
}));

const CancelForkInput = builder.inputType('CancelForkInput', {
  description: 'The fork to cancel.',
  fields: (t) => ({ runId: t.id({ required: true, description: "The fork's id." }) }),
});

const CancelForkPayload = payloadOf<{ run: DebugRun }>('cancelFork', (t) => ({
  run: t.field({ type: RunRef, nullable: true, description: 'The fork, which has ended.', resolve: ({ run }) => run }),
}));

builder.mutationFields((t) => ({
  forkRun: t.field({
    type: ForkRunPayload,
    description: 'Starts a fork. One that can call a live model or really run a tool needs the token.',
    args: { input: t.arg({ type: ForkRunInput, required: true, description: 'The fork.' }) },
    resolve: (_, { input }, context) =>
      mutate(
        context,
        async () => ({ run: await startFork(context, await forkConfigOf(input, context.loaders)) }),
        forkPathOf,
      ),
  }),
  cancelFork: t.field({
    type: CancelForkPayload,
    description: 'Ends a running fork as `ABORTED`. Needs the token.',
    args: { input: t.arg({ type: CancelForkInput, required: true, description: 'The fork.' }) },
    resolve: (_, { input }, context) => mutate(context, async () => ({ run: await cancelFork(context, input.runId) })),
  }),
}));
