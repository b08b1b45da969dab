import { addUsage, NO_USAGE, type Usage } from '../../../model/usage.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import type { RunStats } from '../../contracts/reader.ts';
import { paceReading } from '../background.ts';
import type { RunIndex } from './run-index.ts';

const SUMS = `
  SELECT total(status = 'failed') AS failures, total(input) AS input, total(output) AS output,
    total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite, total(total) AS total, total(cost) AS cost
  FROM runs WHERE key IN (SELECT value FROM json_each(?))`;

const CALLS = `
  SELECT name, count(*) AS calls, total(error) AS errors, json_group_array(duration) FILTER (WHERE duration IS NOT NULL) AS durations
  FROM tool_calls WHERE run IN (SELECT value FROM json_each(?)) AND live AND finished GROUP BY +name`;

const FINDINGS = `
  SELECT kind.value AS kind, count(*) AS runs FROM runs, json_each(runs.findings) AS kind
  WHERE runs.key IN (SELECT value FROM json_each(?)) GROUP BY kind.value`;

interface Calls<Durations> {
  name: string;
  calls: number;
  errors: number;
  durations: Durations;
}

/** Adds up the runs that match, a page at a time. */
export async function statsOf(index: RunIndex, filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
  const stats = { runs: 0, failures: 0, usage: NO_USAGE };
  const tools = new Map<string, Calls<number[]>>();
  const findings = new Map<string, number>();
  for (const page of index.pages(filter)) {
    signal?.throwIfAborted();
    const keys = JSON.stringify(page.map((row) => row.key));
    const sums = index.db.get<Usage & { failures: number }>(SUMS, keys);
    stats.runs += page.length;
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
    await paceReading();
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
