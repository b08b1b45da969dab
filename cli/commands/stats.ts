import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { StatsDocument, StatsGrouping, StatsGroupsDocument, type StatsQuery } from '../generated/graphql.ts';
import {
  choicesOf,
  type FilterOptions,
  filterOf,
  filterOptions,
  findingName,
  limitOption,
  upper,
  wholeNumber,
} from '../options.ts';
import { count, duration, number } from '../output/format.ts';
import { type Column, printFacts, printTable } from '../output/table.ts';
import { joined, red } from '../output/text.ts';
import { collect } from '../service/pages.ts';
import { tokenFact } from '../views/run.ts';
import { printGroups, spendFacts } from '../views/spend.ts';

type Tool = StatsQuery['stats']['tools']['nodes'][number];

const TOOL_COLUMNS: Column<Tool>[] = [
  { title: 'CALLS', align: 'right', cell: (tool) => number(tool.callCount) },
  { title: 'FAILED', align: 'right', cell: (tool) => tool.errorCount > 0 && red(number(tool.errorCount)) },
  { title: 'MEDIAN', align: 'right', cell: (tool) => duration(tool.p50DurationMs) },
  { title: 'P95', align: 'right', cell: (tool) => duration(tool.p95DurationMs) },
  { title: 'TOOL', cell: (tool) => tool.name },
];

export const stats: CommandSpec<FilterOptions & { limit: number; by?: Lowercase<StatsGrouping> }> = {
  usage: 'stats',
  summary: 'Count runs, failures, findings and tool calls, and show where the money went',
  details: 'Tokens and tool calls count only where they really happened, so a replay adds none. Heartbeats count too.',
  examples: ['ocdt stats --since 7d', 'ocdt stats --by day', 'ocdt stats --agent main --json'],
  options: () => [
    limitOption('the most tools to list').argParser(wholeNumber(1, 500)).default(20),
    new Option('--by <group>', "draw the agent's spend for each of these").choices(choicesOf(StatsGrouping)),
    ...filterOptions(),
  ],
  async run({ service, out, flags }, _args, options) {
    const filter = filterOf({ ...options, heartbeats: true });
    const { stats: totals } = await service.request(StatsDocument, { filter, first: options.limit });
    const by = upper(options.by);
    // The bars show what the agent spent, so the runs beside them are its own too.
    const ofAgent = { ...filter, isFork: false };
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const groups =
      by &&
      (
        await collect(
          async (page) =>
            (
              await service.request(StatsGroupsDocument, { filter: ofAgent, by, timeZone, ...page })
            ).stats.groups,
        )
      ).items;
    if (flags.json) return void out.json({ ...totals, groups });
    const { runCount, failureCount, tools } = totals;
    printFacts(out, [
      ['Runs', joined([number(runCount), failureCount > 0 && red(`${number(failureCount)} failed`)])],
      [
        'Findings',
        joined(totals.findings.map(({ kind, runCount: runs }) => `${findingName(kind)} in ${count(runs, 'run')}`)),
      ],
      ['Tokens', tokenFact(totals)],
      ...spendFacts(totals.spend),
      [
        'Tools',
        !by && tools.totalCount > tools.nodes.length && `the ${tools.nodes.length} most called of ${tools.totalCount}`,
      ],
    ]);
    if ((groups ?? tools.nodes).length > 0) out.line();
    if (by && groups) printGroups(out, by, groups);
    else printTable(out, TOOL_COLUMNS, tools.nodes);
  },
};
