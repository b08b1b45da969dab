import type { CommandSpec } from '../command.ts';
import { changeEachRun } from '../each-run.ts';
import { PinDocument } from '../generated/graphql.ts';

const setPinned =
  (pinned: boolean): CommandSpec<object>['run'] =>
  (context, typed) =>
    changeEachRun(
      context,
      typed,
      pinned ? 'Pinned' : 'Unpinned',
      async (runId) => (await context.service.request(PinDocument, { runId, pinned })).pinRun,
    );

export const pin: CommandSpec<object> = {
  usage: 'pin <runs...>',
  summary: 'Keep runs from being deleted or pruned',
  examples: ['ocdt pin last'],
  run: setPinned(true),
};

export const unpin: CommandSpec<object> = {
  usage: 'unpin <runs...>',
  summary: 'Let pinned runs be deleted again',
  examples: ['ocdt unpin 3f2a'],
  run: setPinned(false),
};
