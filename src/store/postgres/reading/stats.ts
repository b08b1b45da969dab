import { addUsage, NO_USAGE } from '../../../model/usage.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import type { RunStats, ToolStats } from '../../contracts/reader.ts';
import { RUN_SUMS, type SumsRow } from '../../spend-queries.ts';
import type { Sql } from '../connection.ts';
import { conditionsOf, Parameters } from './conditions.ts';

const percentile = (share: number): string => `percentile_disc(${share}) WITHIN GROUP (ORDER BY duration)`;

export async function statsOf(sql: Sql, filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
  const parameters = new Parameters();
  const conditions = conditionsOf(filter, parameters);
  const all = <Row>(select: string): Promise<Row[]> => sql.all<Row>(select, parameters.values, signal);
  const [[sums], tools, findings] = await Promise.all([
    all<SumsRow>(`SELECT ${RUN_SUMS} FROM ocdt.runs WHERE ${conditions}`),
    all<ToolStats>(`SELECT tool AS name, count(*) AS calls, count(*) FILTER (WHERE failed) AS errors,
        ${percentile(0.5)} AS "p50Ms", ${percentile(0.95)} AS "p95Ms"
      FROM ocdt.checkpoints JOIN ocdt.runs ON runs.key = run WHERE ran AND ${conditions}
      GROUP BY tool ORDER BY calls DESC, tool COLLATE "C"`),
    all<RunStats['findings'][number]>(`SELECT kind, count(*) AS runs FROM ocdt.runs, unnest(findings) AS kind
      WHERE findings IS NOT NULL AND ${conditions} GROUP BY kind ORDER BY 2 DESC, kind COLLATE "C"`),
  ]);
  return {
    runs: sums?.runs ?? 0,
    failures: sums?.failures ?? 0,
    usage: addUsage(NO_USAGE, sums ?? NO_USAGE),
    tools: tools.map((tool) => ({ ...tool, p50Ms: tool.p50Ms ?? undefined, p95Ms: tool.p95Ms ?? undefined })),
    findings,
  };
}
