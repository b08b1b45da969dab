import type { CommandSpec } from '../command.ts';
import { changeEachRun } from '../each-run.ts';
import { CancelDocument } from '../generated/graphql.ts';

export const cancel: CommandSpec<object> = {
  usage: 'cancel <forks...>',
  summary: 'Stop running forks',
  examples: ['ocdt cancel fork-7b1e'],
  run: (context, typed) =>
    changeEachRun(
      context,
      typed,
      'Cancelled',
      async (runId) => (await context.service.request(CancelDocument, { runId })).cancelFork,
    ),
};
