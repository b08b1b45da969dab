import { forksAt } from '../../src/app/lookups.ts';
import { toJson } from '../../src/model/json.ts';
import { whyNotForkable } from '../../src/model/steps.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef, ModelCallRef, NodeRef, RunConnection, RunRef, ToolCallRef } from '../refs.ts';
import { BoundaryEnum, OriginEnum } from './enums.ts';
import { cut, textArgs } from './text.ts';

CheckpointRef.implement({
  description: 'One moment of a run, with the context as it stood there.',
  interfaces: [NodeRef],
  fields: (t) => ({
    index: t.exposeInt('index', { description: 'Its position in its run, from 0.' }),
    boundary: t.expose('boundary', { type: BoundaryEnum, description: 'The moment that it holds.' }),
    origin: t.expose('origin', { type: OriginEnum, description: 'What became of its step.' }),
    createdAt: t.expose('createdAt', {
      type: 'DateTime',
      description: 'When it happened. In a fork, when it was written there, even if it was inherited.',
    }),
    attempt: t.int({
      description: 'From 1. It rises with each fallback, retry or compaction.',
      resolve: ({ attempt }) => attempt ?? 1,
    }),
    cursor: t.string({
      description: "Pass it as a subscription's `after` to get all that follows.",
      resolve: ({ seq }) => String(seq),
    }),
    preview: t.string({
      nullable: true,
      description: "The start of its step's own text: the output, the arguments or the result.",
      resolve: (checkpoint) => checkpoint.preview,
    }),
    size: t.int({
      description: 'The length of that text.',
      resolve: (checkpoint) => checkpoint.size ?? 0,
    }),
    error: t.exposeString('error', {
      nullable: true,
      description: "The provider's error, or at `AGENT_END` the run's.",
    }),
    edits: t.stringList({
      description: 'What a fork changed in the context here.',
      resolve: ({ edits }) => edits ?? [],
    }),
    lossy: t.stringList({
      description: 'The parts that were truncated or redacted before they were stored.',
      resolve: ({ lossy }) => lossy ?? [],
    }),
    runtimeContext: t.string({
      nullable: true,
      description: 'What the host knew of the run when it built the prompt, as JSON text.',
      args: textArgs,
      resolve: async ({ refs }, args, { loaders }) =>
        refs?.runtimeContext && cut(toJson(await loaders.value(refs.runtimeContext)), args),
    }),
    forkable: t.boolean({
      description:
        'Whether a fork can resume here. `AGENT_END` cannot be resumed, but a fork that adds a user message may start there.',
      resolve: async (checkpoint, _, { loaders }) =>
        !whyNotForkable((await loaders.timeline(checkpoint)).checkpoints, checkpoint.index),
    }),
    notForkableReason: t.string({
      nullable: true,
      description: 'Why no fork can resume here.',
      resolve: async (checkpoint, _, { loaders }) =>
        whyNotForkable((await loaders.timeline(checkpoint)).checkpoints, checkpoint.index),
    }),
    run: t.field({
      type: RunRef,
      description: 'Its run.',
      resolve: (checkpoint, _, { loaders }) => loaders.runOf(checkpoint),
    }),
    laterTurnOf: t.field({
      type: RunRef,
      nullable: true,
      description: 'In a fork, at the first model call of a later turn: the recorded turn whose message it answers.',
      resolve: ({ laterTurnOf }, _, { loaders }) => loaders.run(laterTurnOf),
    }),
    previous: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The checkpoint before it in its run.',
      resolve: async (checkpoint, _, { loaders }) =>
        (await loaders.timeline(checkpoint)).checkpoints[checkpoint.index - 1],
    }),
    next: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The checkpoint after it in its run.',
      resolve: async (checkpoint, _, { loaders }) =>
        (await loaders.timeline(checkpoint)).checkpoints[checkpoint.index + 1],
    }),
    toolCall: t.field({
      type: ToolCallRef,
      nullable: true,
      description: 'The tool call that it begins or ends.',
      async resolve(checkpoint, _, { loaders }) {
        const step = (await loaders.timeline(checkpoint)).stepAt(checkpoint);
        return step?.kind === 'tool' ? step : null;
      },
    }),
    modelCall: t.field({
      type: ModelCallRef,
      nullable: true,
      description: 'The model call that it begins or ends.',
      async resolve(checkpoint, _, { loaders }) {
        const step = (await loaders.timeline(checkpoint)).stepAt(checkpoint);
        return step?.kind === 'model' ? step : null;
      },
    }),
    forks: t.field({
      type: RunConnection,
      description: 'The runs forked from here, oldest first.',
      args: pageArgs,
      resolve: async (checkpoint, args, context) => listPage(args, await forksAt(context, checkpoint)),
    }),
  }),
});
