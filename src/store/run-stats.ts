import { addUsage, NO_USAGE, type Usage } from '../model/usage.ts';
import { createPacer } from '../util/pacer.ts';
import type { RunFilter, RunStats } from './backend.ts';
import type { RunIndex } from './run-index.ts';

const SUMS = `
  SELECT total(status = 'failed') AS failures, total(input) AS input, total(output) AS output,
    total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite, total(total) AS total, total(cost) AS cost
  FROM runs WHERE key IN (SELECT value FROM json_each(?))`;

const CALLS = `
  SELECT name, count(*) AS calls, total(failed) AS errors, json_group_array(duration) FILTER (WHERE duration IS NOT NULL) AS durations
  FROM tool_calls WHERE run IN (SELECT value FROM json_each(?)) AND live AND finished GROUP BY +name`;

interface Calls<Durations> {
  name: string;
  calls: number;
  errors: number;
  durations: Durations;
}

/** Adds up the runs that match, a page at a time. */
export async function statsOf(index: RunIndex, filter: RunFilter): Promise<RunStats> {
  const stats = { runs: 0, failures: 0, usage: NO_USAGE };
  const tools = new Map<string, Calls<number[]>>();
  const pace = createPacer();
  for (const page of index.pages(filter)) {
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
    await pace();
  }
  const busiestFirst = [...tools.values()].sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1));
  return {
    ...stats,
    tools: busiestFirst.map(({ durations, ...tool }) => {
      const sorted = Float64Array.from(durations).sort();
      const nearestRank = (share: number): number | undefined => sorted[Math.ceil(share * sorted.length) - 1];
      return { ...tool, p50Ms: nearestRank(0.5), p95Ms: nearestRank(0.95) };
    }),
  };
}
