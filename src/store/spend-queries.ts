/** The sums of what runs spent, as SQL for both back ends. `where` holds conditions on the table `runs`. */
import { addSpend, addUsage, NO_SPEND, NO_USAGE, type Usage } from '../model/usage.ts';
import type { RunFilter } from './contracts/filter.ts';
import { QUARTER_HOUR_MS, type RunGroup, type RunGrouping, type WasteStats } from './contracts/reader.ts';
import { NANODOLLARS } from './problem-tables.ts';
import { type Bind, conditionsFor, type Dialect, tableIn } from './run-conditions.ts';

const USAGE_COLUMNS = {
  input: 'input',
  output: 'output',
  cacheRead: 'cache_read',
  cacheWrite: 'cache_write',
  total: 'total',
  cost: 'cost',
};

export const RUN_SUMS = [
  'count(*) AS runs',
  "count(*) FILTER (WHERE status = 'failed') AS failures",
  ...Object.entries(USAGE_COLUMNS).map(([name, column]) => `coalesce(sum(${column}), 0) AS "${name}"`),
].join(', ');

export type SumsRow = Usage & { runs: number; failures: number };
export type GroupRow = SumsRow & { key: string | number | null; isFork: number | boolean };

const GROUP_KEYS: Record<RunGrouping, string | Record<Dialect, string>> = {
  agent: 'agent',
  model: 'model',
  trigger: 'trigger',
  mode: 'mode',
  gateway: { sqlite: 'NULL', postgres: 'gateway' },
  quarterHour: `floor(started / ${QUARTER_HOUR_MS}) * ${QUARTER_HOUR_MS}`,
};

export function groupsSql(dialect: Dialect, by: RunGrouping, where: string): string {
  const key = GROUP_KEYS[by];
  return `SELECT ${typeof key === 'string' ? key : key[dialect]} AS key, mode = 'fork' AS "isFork", ${RUN_SUMS}
    FROM ${tableIn(dialect, 'runs')} WHERE ${where} GROUP BY 1, 2`;
}

/** Joins the rows that have the same key. */
export function groupsFrom(rows: readonly GroupRow[]): RunGroup[] {
  const usageOf = (some: readonly GroupRow[]): Usage => some.reduce<Usage>(addUsage, NO_USAGE);
  return [...Map.groupBy(rows, ({ key }) => key ?? undefined)].map(([key, same]) => ({
    key,
    runs: same.reduce((sum, { runs }) => sum + runs, 0),
    failures: same.reduce((sum, { failures }) => sum + failures, 0),
    usage: usageOf(same),
    agentUsage: usageOf(same.filter(({ isFork }) => !isFork)),
  }));
}

export interface WasteRow {
  kind: string;
  runs: number;
  tokens: number;
  nanodollars: number;
}

export const wasteSql = (dialect: Dialect, where: string): string =>
  `SELECT kind, count(DISTINCT run) AS runs, sum(tokens) AS tokens, sum(nanodollars) AS nanodollars
    FROM ${tableIn(dialect, 'runs')} JOIN ${tableIn(dialect, 'occurrences')} ON runs.key = occurrences.run
    WHERE kind IN ('idle_heartbeat', 'cache_rewritten') AND ${where} GROUP BY kind`;

export function wasteFrom(rows: readonly WasteRow[]): WasteStats {
  const of = (kind: string): WasteStats[keyof WasteStats] => {
    const same = rows.filter((row) => row.kind === kind);
    const spends = same.map(({ tokens, nanodollars }) => ({ tokens, cost: nanodollars / NANODOLLARS }));
    return { runs: same.reduce((sum, { runs }) => sum + runs, 0), ...spends.reduce(addSpend, NO_SPEND) };
  };
  return { idleHeartbeats: of('idle_heartbeat'), rewrittenCaches: of('cache_rewritten') };
}

/** The filter's times apply to the reviews, and its other conditions to the runs that were reviewed. */
export function reviewsSql(
  dialect: Dialect,
  { startedAfter, startedBefore, ...filter }: RunFilter,
  bind: Bind,
): string {
  const conditions = [
    ...conditionsFor(dialect, filter, bind),
    startedAfter === undefined ? 'reviewed IS NOT NULL' : `reviewed >= ${bind(startedAfter)}`,
    startedBefore === undefined ? 'true' : `reviewed < ${bind(startedBefore)}`,
  ];
  const runs = dialect === 'sqlite' ? 'runs INDEXED BY reviewed_runs' : 'ocdt.runs';
  return `SELECT coalesce(sum(review_tokens), 0) AS tokens, coalesce(sum(review_cost), 0) AS cost
    FROM ${runs} WHERE ${conditions.join(' AND ')}`;
}
