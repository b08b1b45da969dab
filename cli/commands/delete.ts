import type { CommandSpec } from '../command.ts';
import { changeEachRun } from '../each-run.ts';
import { DeleteDocument } from '../generated/graphql.ts';

export const deleteRuns: CommandSpec<object> = {
  usage: 'delete <runs...>',
  summary: 'Delete runs for good',
  details: 'Their forks stay whole. A run that is pinned or running is refused.',
  examples: ['ocdt delete 3f2a fork-7b1e'],
  run: (context, typed) =>
    changeEachRun(
      context,
      typed,
      'Deleted',
      async (runId) => (await context.service.request(DeleteDocument, { runId })).deleteRun,
    ),
};
