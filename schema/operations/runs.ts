import { lastRun } from '../../src/app/runs.ts';
import type { RunMeasure } from '../../src/store/contracts/filter.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { RunConnection, RunRef } from '../refs.ts';
import { runPage } from '../run-pages.ts';
import { enumOf } from '../types/enums.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';

const RunOrderEnum = enumOf<'started' | RunMeasure>('RunOrder', 'What to sort runs by, with the most first.', {
  started: 'Their start.',
  cost: 'The cost in `spentUsage`. A run with no price counts as free.',
  tokens: 'The total of `spentUsage`.',
  duration: 'How long they took. One that is still running counts as 0.',
});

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
    description: 'Runs, newest first unless `orderBy` says otherwise. Runs that arrive meanwhile shift no page.',
    args: {
      ...pageArgs,
      filter: t.arg({ type: RunFilterInput, description: 'Which runs.' }),
      orderBy: t.arg({ type: RunOrderEnum, description: 'The default is `STARTED`.' }),
    },
    resolve: (_, { orderBy, ...args }, { loaders }) =>
      runPage(loaders, args, filterOf(args.filter), 'newest', orderBy && orderBy !== 'started' ? orderBy : undefined),
  }),
}));
