import type { CheckpointHeader } from '../../src/model/checkpoint.ts';
import { originOf, type Step } from '../../src/model/steps.ts';
import { builder } from '../builder.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { OriginEnum } from './enums.ts';

export const StepRef = builder.interfaceRef<Step<CheckpointHeader>>('Step').implement({
  description: 'A model call or a tool call: a pair of checkpoints.',
  resolveType: (step) => (step.kind === 'tool' ? 'ToolCall' : 'ModelCall'),
  fields: (t) => ({
    origin: t.field({ type: OriginEnum, description: 'What became of it.', resolve: originOf }),
    executed: t.boolean({
      description: 'Whether it really happened in this run: for a tool, in the real workspace or a private copy.',
      resolve: ({ first, after }) => (after ?? first).origin === 'LIVE' && after?.basis !== 'blocked',
    }),
    startedAt: t.field({ type: 'DateTime', description: 'When it began.', resolve: ({ first }) => first.createdAt }),
    durationMs: t.field({
      type: 'Long',
      nullable: true,
      description: 'How long it took. An inherited or replayed step has the recorded figure.',
      resolve: ({ after }) => (after?.durationMs === undefined ? null : Math.max(0, after.durationMs)),
    }),
    run: t.field({
      type: RunRef,
      description: 'Its run.',
      resolve: ({ first }, _, { loaders }) => loaders.runOf(first),
    }),
    before: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The checkpoint at its start.',
      resolve: ({ before }) => before,
    }),
    after: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The checkpoint at its end. Null while it is unanswered.',
      resolve: ({ after }) => after,
    }),
  }),
});
