import type { RunDiff, StepDiff, ToolCallDiff } from '../../src/diff/types.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef, RunRef, ToolCallRef } from '../refs.ts';
import {
  ComparedCount,
  ComparedName,
  ComparedStatus,
  ComparedTotal,
  DiffKindEnum,
  JsonChangeRef,
  TextDiffRef,
} from './changes.ts';
import { enumOf } from './enums.ts';

const DIFF_COST = 200;

const StepType = enumOf<StepDiff['type']>('StepType', 'What a row of a diff compares.', {
  model: 'Model calls.',
  tool: 'Tool calls.',
  end: 'The ends of the runs.',
});

const StepDiffRef = builder.objectRef<StepDiff>('StepDiff').implement({
  description: 'One row of two runs laid side by side.',
  fields: (t) => {
    const side = (key: 'a' | 'b') =>
      t.field({
        type: CheckpointRef,
        nullable: true,
        description: `The step's checkpoint in run ${key.toUpperCase()} at which it differs, or else its first.`,
        resolve: (step, _, { loaders }) => loaders.checkpoint(step[key]),
      });
    return {
      type: t.expose('type', { type: StepType, description: 'What it compares.' }),
      kind: t.expose('kind', { type: DiffKindEnum, description: 'How the two relate.' }),
      description: t.exposeString('description', { description: 'What differs, in words. Empty where nothing does.' }),
      a: side('a'),
      b: side('b'),
      text: t.expose('text', { type: TextDiffRef, nullable: true, description: "The change in a model's text." }),
      argsChanges: t.expose('argsChanges', {
        type: [JsonChangeRef],
        description: "The changes in a tool's arguments.",
      }),
      resultChanges: t.expose('resultChanges', {
        type: [JsonChangeRef],
        description: "The changes in a tool's result.",
      }),
    };
  },
});

const ToolCallDiffRef = builder.objectRef<ToolCallDiff>('ToolCallDiff').implement({
  description: 'A tool call that differs between two runs, or is in one only.',
  fields: (t) => {
    const side = (key: 'a' | 'b') =>
      t.field({
        type: ToolCallRef,
        nullable: true,
        description: `The call in run ${key.toUpperCase()}.`,
        resolve: (diff, _, { loaders }) => loaders.toolCall(diff[key]),
      });
    return {
      toolName: t.exposeString('toolName', { description: "The tool's name." }),
      kind: t.expose('kind', { type: DiffKindEnum, description: 'How the two relate.' }),
      a: side('a'),
      b: side('b'),
      argsChanged: t.exposeBoolean('argsChanged', { description: 'Whether the arguments differ.' }),
      resultChanged: t.exposeBoolean('resultChanged', { description: 'Whether the results differ.' }),
      argsChanges: t.expose('argsChanges', { type: [JsonChangeRef], description: 'How the arguments differ.' }),
      resultChanges: t.expose('resultChanges', { type: [JsonChangeRef], description: 'How the results differ.' }),
    };
  },
});

const StepDiffConnection = connectionOf(StepDiffRef, 'rows');

export const RunDiffRef = builder.objectRef<RunDiff>('RunDiff').implement({
  description:
    'Run A and run B, aligned step by step. Ids, times, origins, token counts and the order of parallel calls are not differences.',
  fields: (t) => ({
    runA: t.expose('runA', { type: RunRef, description: 'The run to compare from.' }),
    runB: t.expose('runB', { type: RunRef, description: 'The run to compare to.' }),
    identical: t.exposeBoolean('identical', { description: 'Whether nothing differs.' }),
    summary: t.exposeString('summary', { description: 'The differences, for a person to read.' }),
    status: t.expose('status', { type: ComparedStatus, description: 'How the runs ended.' }),
    checkpointCount: t.expose('checkpointCount', { type: ComparedCount, description: 'Their checkpoints.' }),
    toolCallCount: t.expose('toolCallCount', { type: ComparedCount, description: 'Their tool calls.' }),
    modelCallCount: t.expose('modelCallCount', { type: ComparedCount, description: 'Their model calls.' }),
    model: t.expose('model', { type: ComparedName, description: 'Their models.' }),
    tokens: t.expose('tokens', { type: ComparedTotal, description: 'Their tokens.' }),
    durationMs: t.expose('durationMs', {
      type: ComparedTotal,
      description: 'Their time in steps, with parallel calls counted once.',
    }),
    prompt: t.expose('prompt', { type: TextDiffRef, description: "The user's messages." }),
    reply: t.expose('reply', { type: TextDiffRef, description: 'The replies.' }),
    systemPrompt: t.expose('systemPrompt', {
      type: TextDiffRef,
      description: 'The system prompts, without the debug context block.',
    }),
    firstDivergence: t.expose('firstDivergence', {
      type: StepDiffRef,
      nullable: true,
      description: 'Where the runs part.',
    }),
    toolCallDiffs: t.expose('toolCallDiffs', {
      type: [ToolCallDiffRef],
      description: 'Every tool call that differs. For long runs, page through `steps`.',
      extensions: { unpaged: true },
    }),
    steps: t.field({
      type: StepDiffConnection,
      description: 'The two runs side by side.',
      args: {
        ...pageArgs,
        onlyDifferences: t.arg.boolean({ defaultValue: false, description: 'Leaves out the rows that are alike.' }),
      },
      resolve: ({ steps }, args) =>
        listPage(args, args.onlyDifferences ? steps.filter((step) => step.kind !== 'same') : steps),
    }),
  }),
});

builder.objectFields(RunRef, (t) => ({
  diff: t.field({
    type: RunDiffRef,
    nullable: true,
    description: 'This run, as A, against any other, as B. Null, with an error, if there is no such run.',
    args: { against: t.arg.id({ required: true, description: "The other run's id." }) },
    extensions: { cost: DIFF_COST },
    resolve: (run, { against }, { loaders }) => loaders.diffs.load([run.runId, against]),
  }),
  diffFromParent: t.field({
    type: RunDiffRef,
    nullable: true,
    description: 'Its parent, as A, against this run, as B. Null if it has no parent.',
    extensions: { cost: DIFF_COST },
    async resolve(run, _, { loaders }) {
      const parent = await loaders.run(run.parentRunId);
      return parent && loaders.diffs.load([parent.runId, run.runId]);
    },
  }),
}));
