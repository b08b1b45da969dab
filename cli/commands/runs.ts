import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec } from '../command.ts';
import type { ListedRunFragment } from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, findingName, isNarrowed, limitOption } from '../options.ts';
import { ago, duration, number } from '../output/format.ts';
import { type Column, ID_WIDTH, printTable } from '../output/table.ts';
import { dim, joined, red, type Text, truncate, yellow } from '../output/text.ts';
import { listRuns } from '../service/runs.ts';
import { doubtfulCalls } from '../views/rests-on.ts';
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

const COLUMNS: Column<ListedRunFragment>[] = [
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
  { title: 'TOKENS', align: 'right', cell: (run) => number(run.usage.total), dropOrder: 3 },
  { title: 'TIME', align: 'right', cell: (run) => duration(run.durationMs), dropOrder: 4 },
  { title: 'PROMPT', cell: (run) => joined([...marksOf(run), run.promptPreview], ' ') },
];

export const runs: CommandSpec<FilterOptions & { limit: number }> = {
  usage: 'runs',
  summary: 'List runs, newest first',
  examples: ['ocdt runs', 'ocdt runs --status failed --since 2d', 'ocdt runs --failed-tool exec --json'],
  options: () => [limitOption('the most runs to list').default(20), ...filterOptions()],
  async run({ service, out, err, flags }, _args, options) {
    const filter = filterOf(options);
    const { items, more } = await listRuns(service, filter, options.limit);
    if (flags.json) return void out.json(items);
    printTable(out, COLUMNS, items);
    if (more) err.block(dim('There are older runs: raise --limit to see them.'));
    if (items.length > 0) return;
    err.block(
      isNarrowed(filter)
        ? 'No run fits.'
        : 'No runs yet. Send your agent a message, or bring in a file with "ocdt import". "ocdt doctor" checks the set-up.',
    );
  },
};
