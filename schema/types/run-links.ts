import { neighbourOf } from '../../src/app/turns.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import {
  CheckpointConnection,
  CheckpointRef,
  ModelCallConnection,
  RunConnection,
  RunRef,
  ToolCallConnection,
} from '../refs.ts';
import { runPage } from '../run-pages.ts';

const rootIdOf = (run: DebugRun): string => run.fork?.rootRunId ?? run.runId;

builder.objectFields(RunRef, (t) => ({
  parent: t.field({
    type: RunRef,
    nullable: true,
    description: 'The run that it was forked from, unless that was deleted.',
    resolve: (run, _, { loaders }) => loaders.run(run.parentRunId),
  }),
  forkedFrom: t.field({
    type: CheckpointRef,
    nullable: true,
    description: "The parent's checkpoint that it was forked from.",
    resolve: (run, _, { loaders }) => loaders.checkpoint(run.fork?.config.sourceCheckpointId),
  }),
  forks: t.field({
    type: RunConnection,
    description: 'The runs forked from this one, oldest first.',
    args: pageArgs,
    resolve: (run, args, { loaders }) => runPage(loaders, args, { parentRunId: run.runId }, 'oldest'),
  }),
  root: t.field({
    type: RunRef,
    nullable: true,
    description: 'The run at the top of its fork tree: itself, if it is no fork. Null if that run was deleted.',
    resolve: (run, _, { loaders }) => loaders.run(rootIdOf(run)),
  }),
  forkTree: t.field({
    type: RunConnection,
    description:
      'Every fork under `root`, at any depth, oldest first. It is the same from any member; `parent` gives its shape.',
    args: pageArgs,
    resolve: (run, args, { loaders }) => runPage(loaders, args, { rootRunId: rootIdOf(run) }, 'oldest'),
  }),
  previousTurn: t.field({
    type: RunRef,
    nullable: true,
    description: 'The turn before it in its session. Forks are not turns.',
    resolve: (run, _, context) => neighbourOf(context, run, 'previous'),
  }),
  nextTurn: t.field({
    type: RunRef,
    nullable: true,
    description: 'The turn after it in its session.',
    resolve: (run, _, context) => neighbourOf(context, run, 'next'),
  }),
  spawnedBy: t.field({
    type: RunRef,
    nullable: true,
    description: 'The run that started it as a sub-agent, or that it follows as background work.',
    resolve: (run, _, { loaders }) => loaders.run(run.spawnedByRunId),
  }),
  subagentRuns: t.field({
    type: RunConnection,
    description: 'The sub-agent runs that it started, and the background work that followed it, oldest first.',
    args: pageArgs,
    resolve: (run, args, { loaders }) => runPage(loaders, args, { spawnedByRunId: run.runId }, 'oldest'),
  }),
  checkpoints: t.field({
    type: CheckpointConnection,
    description: 'Its checkpoints, in order. A fork starts with those that it inherited.',
    args: pageArgs,
    resolve: async (run, args, { loaders }) => listPage(args, (await loaders.timeline(run)).checkpoints),
  }),
  checkpoint: t.field({
    type: CheckpointRef,
    nullable: true,
    description: 'One checkpoint, by its position.',
    args: { index: t.arg.int({ required: true, description: 'From 0. A negative one counts from the end.' }) },
    resolve: async (run, { index }, { loaders }) => (await loaders.timeline(run)).checkpoints.at(index),
  }),
  toolCalls: t.field({
    type: ToolCallConnection,
    description: 'Its tool calls, nested ones included, in the order in which they began.',
    args: pageArgs,
    resolve: async (run, args, { loaders }) => listPage(args, (await loaders.timeline(run)).toolCalls),
  }),
  modelCalls: t.field({
    type: ModelCallConnection,
    description: 'Its model calls, in order.',
    args: pageArgs,
    resolve: async (run, args, { loaders }) => listPage(args, (await loaders.timeline(run)).modelCalls),
  }),
}));
