import type { CommandSpec } from '../command.ts';
import { StatsDocument, type StatsQuery } from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, findingName, limitOption, wholeNumber } from '../options.ts';
import { count, duration, number } from '../output/format.ts';
import { type Column, printFacts, printTable } from '../output/table.ts';
import { joined, red } from '../output/text.ts';
import { tokenFact } from '../views/run.ts';

type Tool = StatsQuery['stats']['tools']['nodes'][number];

const TOOL_COLUMNS: Column<Tool>[] = [
  { title: 'CALLS', align: 'right', cell: (tool) => number(tool.callCount) },
  { title: 'FAILED', align: 'right', cell: (tool) => tool.errorCount > 0 && red(number(tool.errorCount)) },
  { title: 'MEDIAN', align: 'right', cell: (tool) => duration(tool.p50DurationMs) },
  { title: 'P95', align: 'right', cell: (tool) => duration(tool.p95DurationMs) },
  { title: 'TOOL', cell: (tool) => tool.name },
];

export const stats: CommandSpec<FilterOptions & { limit: number }> = {
  usage: 'stats',
  summary: 'Count runs, failures, findings, tokens and tool calls',
  details: 'Tokens and tool calls count only where they really happened, so a replay adds none.',
  examples: ['ocdt stats --since 7d', 'ocdt stats --agent main --json'],
  options: () => [limitOption('the most tools to list').argParser(wholeNumber(1, 500)).default(20), ...filterOptions()],
  async run({ service, out, flags }, _args, options) {
    const { stats: totals } = await service.request(StatsDocument, { filter: filterOf(options), first: options.limit });
    if (flags.json) return void out.json(totals);
    const { runCount, failureCount, tools } = totals;
    printFacts(out, [
      ['Runs', joined([number(runCount), failureCount > 0 && red(`${number(failureCount)} failed`)])],
      [
        'Findings',
        joined(totals.findings.map(({ kind, runCount: runs }) => `${findingName(kind)} in ${count(runs, 'run')}`)),
      ],
      ['Tokens', tokenFact(totals)],
      [
        'Tools',
        tools.totalCount > tools.nodes.length && `the ${tools.nodes.length} most called of ${tools.totalCount}`,
      ],
    ]);
    if (tools.nodes.length > 0) out.line();
    printTable(out, TOOL_COLUMNS, tools.nodes);
  },
};
