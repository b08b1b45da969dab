import { lastRun } from '../../src/app/runs.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { RunConnection, RunRef } from '../refs.ts';
import { runPage } from '../run-pages.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';

builder.queryFields((t) => ({
  run: t.field({
    type: RunRef,
    nullable: true,
    description: 'One run, or null if there is none with that id.',
    args: { id: t.arg.id({ required: true, description: "The run's id." }) },
    resolve: (_, { id }, { loaders }) => loaders.run(id),
  }),
  lastRun: t.field({
    type: RunRef,
    nullable: true,
    description: 'The newest run recorded here: never a fork, an import, background work or a completed heartbeat.',
    resolve: (_, __, context) => lastRun(context),
  }),
  runs: t.field({
    type: RunConnection,
    description: 'Runs, newest first. Runs that arrive meanwhile shift no page.',
    args: { ...pageArgs, filter: t.arg({ type: RunFilterInput, description: 'Which runs.' }) },
    resolve: (_, args, { loaders }) => runPage(loaders, args, filterOf(args.filter), 'newest'),
  }),
}));
