import { requireRun } from '../../src/app/services.ts';
import { requireToken } from '../../src/http/access.ts';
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
    resolve(_, { input }, context) {
      const { services, loaders, caller } = context;
      return mutate(
        context,
        async () => ({ run: await services.forks.start(await forkConfigOf(input, loaders), caller) }),
        forkPathOf,
      );
    },
  }),
  cancelFork: t.field({
    type: CancelForkPayload,
    description: 'Ends a running fork as `ABORTED`. Needs the token.',
    args: { input: t.arg({ type: CancelForkInput, required: true, description: 'The fork.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => {
        requireToken(context.caller, 'Cancelling a fork');
        await context.services.forks.cancel(input.runId);
        return { run: await requireRun(context.services, input.runId, 'runId') };
      }),
  }),
}));
