import { addUsage, NO_USAGE } from '../../../model/usage.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import type { RunGroup, RunGrouping, RunStats, WasteStats } from '../../contracts/reader.ts';
import {
  type GroupRow,
  groupsFrom,
  groupsSql,
  RUN_SUMS,
  type SumsRow,
  type WasteRow,
  wasteFrom,
  wasteSql,
} from '../../spend-queries.ts';
import { paceReading } from '../background.ts';
import type { RunIndex } from './run-index.ts';

const IS_OF_PAGE = 'runs.key IN (SELECT value FROM json_each(?))';

const SUMS = `SELECT ${RUN_SUMS} FROM runs WHERE ${IS_OF_PAGE}`;

const CALLS = `
  SELECT name, count(*) AS calls, total(failed) AS errors, json_group_array(duration) FILTER (WHERE duration IS NOT NULL) AS durations
  FROM tool_calls WHERE run IN (SELECT value FROM json_each(?)) AND live AND finished GROUP BY +name`;

const FINDINGS = `
  SELECT kind.value AS kind, count(*) AS runs FROM runs, json_each(runs.findings) AS kind
  WHERE ${IS_OF_PAGE} GROUP BY kind.value`;

interface Calls<Durations> {
  name: string;
  calls: number;
  errors: number;
  durations: Durations;
}

/** The keys of the runs that match, a page at a time and as JSON. Other work gets its turn between two pages. */
async function* pagesOfKeys(index: RunIndex, filter: RunFilter, signal?: AbortSignal): AsyncGenerator<string> {
  for (const page of index.pages(filter)) {
    signal?.throwIfAborted();
    yield JSON.stringify(page.map((row) => row.key));
    await paceReading();
  }
}

async function rowsOfPages<Row>(index: RunIndex, select: string, pages: AsyncIterable<string>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const keys of pages) rows.push(...index.db.all<Row>(select, keys));
  return rows;
}

export async function groupsOf(
  index: RunIndex,
  filter: RunFilter,
  by: RunGrouping,
  signal?: AbortSignal,
): Promise<RunGroup[]> {
  const pages = pagesOfKeys(index, filter, signal);
  return groupsFrom(await rowsOfPages<GroupRow>(index, groupsSql('sqlite', by, IS_OF_PAGE), pages));
}

export async function wasteOf(index: RunIndex, filter: RunFilter, signal?: AbortSignal): Promise<WasteStats> {
  const pages = pagesOfKeys(index, filter, signal);
  return wasteFrom(await rowsOfPages<WasteRow>(index, wasteSql('sqlite', IS_OF_PAGE), pages));
}

/** Adds up the runs that match, a page at a time. */
export async function statsOf(index: RunIndex, filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
  const stats = { runs: 0, failures: 0, usage: NO_USAGE };
  const tools = new Map<string, Calls<number[]>>();
  const findings = new Map<string, number>();
  for await (const keys of pagesOfKeys(index, filter, signal)) {
    const sums = index.db.get<SumsRow>(SUMS, keys);
    stats.runs += sums?.runs ?? 0;
    stats.failures += sums?.failures ?? 0;
    stats.usage = addUsage(stats.usage, sums ?? NO_USAGE);
    for (const { name, calls, errors, durations } of index.db.all<Calls<string>>(CALLS, keys)) {
      const tool = tools.get(name) ?? { name, calls: 0, errors: 0, durations: [] };
      tools.set(name, tool);
      tool.calls += calls;
      tool.errors += errors;
      for (const duration of JSON.parse(durations) as number[]) tool.durations.push(duration);
    }
    for (const { kind, runs } of index.db.all<RunStats['findings'][number]>(FINDINGS, keys)) {
      findings.set(kind, (findings.get(kind) ?? 0) + runs);
    }
  }
  const busiestFirst = [...tools.values()].sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1));
  return {
    ...stats,
    findings: [...findings]
      .map(([kind, runs]) => ({ kind, runs }))
      .sort((a, b) => b.runs - a.runs || (a.kind < b.kind ? -1 : 1)),
    tools: busiestFirst.map(({ durations, ...tool }) => {
      const sorted = Float64Array.from(durations).sort();
      const nearestRank = (share: number): number | undefined => sorted[Math.ceil(share * sorted.length) - 1];
      return { ...tool, p50Ms: nearestRank(0.5), p95Ms: nearestRank(0.95) };
    }),
  };
}
