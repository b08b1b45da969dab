import { Option } from 'commander';
import { dollars } from '../../src/client/amounts.ts';
import { shortId } from '../../src/client/short-id.ts';
import { doubtfulCalls } from '../../src/client/wording.ts';
import type { CommandSpec } from '../command.ts';
import type { ListedRunFragment, RunOrder } from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, findingName, isNarrowed, limitOption } from '../options.ts';
import { ago, duration, number } from '../output/format.ts';
import { type Column, ID_WIDTH, printTable } from '../output/table.ts';
import { dim, joined, red, type Text, truncate, yellow } from '../output/text.ts';
import { listRuns } from '../service/runs.ts';
import { statusLabel } from '../views/status.ts';

function marksOf({ pinned, parent, background, fork, findingKinds }: ListedRunFragment): Text[] {
  const doubts = fork && doubtfulCalls(fork);
  return [
    pinned && yellow('★'),
    parent && dim('↳ ', truncate(shortId(parent.id), ID_WIDTH)),
    background && dim('[background]'),
    findingKinds.length > 0 && yellow(`[${findingKinds.map(findingName).join(', ')}]`),
    fork?.waitingFor && yellow('[waiting]'),
    doubts && yellow(`[${doubts}]`),
  ];
}

const ORDERS = { started: 'STARTED', cost: 'COST', tokens: 'TOKENS', time: 'DURATION' } satisfies Record<
  string,
  RunOrder
>;
export const SORTS = Object.keys(ORDERS) as Sort[];
type Sort = keyof typeof ORDERS;

/** The column that the list is sorted by is the last to go. A replay spends nothing, and is sorted so. */
const columnsFor = (sort: Sort): Column<ListedRunFragment>[] => [
  { title: 'RUN', cell: (run) => shortId(run.id), maxWidth: ID_WIDTH },
  { title: 'STATUS', cell: (run) => statusLabel(run.status) },
  { title: 'STARTED', cell: (run) => dim(ago(run.startedAt)), dropOrder: 1 },
  { title: 'GATEWAY', cell: (run) => run.gateway, dropOrder: 6 },
  { title: 'MODEL', cell: (run) => dim(run.model), dropOrder: 5 },
  {
    title: 'TOOLS',
    align: 'right',
    cell: (run) => [run.failedToolCallCount > 0 && red(`${run.failedToolCallCount}✗ `), number(run.toolCallCount)],
    dropOrder: 2,
  },
  {
    title: 'TOKENS',
    align: 'right',
    cell: (run) => number((sort === 'started' ? run.usage : run.spentUsage).total),
    dropOrder: sort === 'tokens' ? undefined : 3,
  },
  {
    title: 'COST',
    align: 'right',
    cell: ({ spentUsage: { cost } }) => !!cost && dollars(cost),
    dropOrder: sort === 'cost' ? undefined : 3.5,
  },
  {
    title: 'TIME',
    align: 'right',
    cell: (run) => duration(run.durationMs),
    dropOrder: sort === 'time' ? undefined : 4,
  },
  { title: 'PROMPT', cell: (run) => joined([...marksOf(run), run.promptPreview], ' ') },
];

export const runs: CommandSpec<FilterOptions & { limit: number; sort?: Sort }> = {
  usage: 'runs',
  summary: 'List runs, newest or dearest first',
  examples: [
    'ocdt runs',
    'ocdt runs --status failed --since 2d',
    'ocdt runs --sort cost --since 7d',
    'ocdt runs --failed-tool exec --json',
  ],
  options: () => [
    limitOption('the most runs to list').default(20),
    new Option('--sort <order>', 'put those with the most of this first').choices(SORTS),
    ...filterOptions(),
  ],
  async run({ service, out, err, flags }, _args, options) {
    const { sort = 'started' } = options;
    // A heartbeat can be the dearest run of all.
    const filter = filterOf({ ...options, heartbeats: options.heartbeats || sort !== 'started' });
    const { items, more } = await listRuns(service, filter, options.limit, ORDERS[sort]);
    if (flags.json) return void out.json(items);
    printTable(out, columnsFor(sort), items);
    if (more) err.block(dim(`There are ${sort === 'started' ? 'older' : 'more'} runs: raise --limit to see them.`));
    if (items.length > 0) return;
    err.block(
      isNarrowed(filter)
        ? 'No run fits.'
        : 'No runs yet. Send your agent a message, or bring in a file with "ocdt import". "ocdt doctor" checks the set-up.',
    );
  },
};
