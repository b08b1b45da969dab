/** The orders of runs by a measure, as SQL over the table `runs` of either back end. */
import type { DebugRun } from '../model/run.ts';
import type { RunMeasure, RunQuery } from './contracts/filter.ts';
import { spentBy } from './totals.ts';

const finite = (value: unknown): number => (Number.isFinite(value) ? (value as number) : 0);

/** `of` gives for a run what `sql` gives for its row. */
export const MEASURES: Record<RunMeasure, { sql: string; of(run: DebugRun): number }> = {
  cost: { sql: 'coalesce(cost, 0)', of: (run) => finite(spentBy(run).cost) },
  tokens: { sql: 'coalesce(total, 0)', of: (run) => finite(spentBy(run).total) },
  duration: {
    sql: 'coalesce(took, 0)',
    of: ({ startedAt, endedAt = startedAt }) => Math.max(0, finite(endedAt - startedAt)),
  },
};

export const isMeasure = (order: RunQuery['order']): order is RunMeasure => order !== undefined && order in MEASURES;

/**
 * A run's measures change with every step, so only runs that have ended are in these indexes, and recording does not
 * pay for them. A query adds the few that are running.
 */
export const HAS_ENDED = "status <> 'running'";

export const MEASURE_INDEXES = Object.entries(MEASURES)
  .map(([name, { sql }]) => `CREATE INDEX ended_runs_by_${name} ON runs ((${sql}), started) WHERE ${HAS_ENDED}`)
  .join(';');

/** The conditions for the runs between a query's two positions. */
export function boundsOf(
  measure: RunMeasure,
  { olderThan, newerThan }: RunQuery,
  bind: (value: string | number) => string,
): string[] {
  const { sql } = MEASURES[measure];
  return Object.entries({ '<': olderThan, '>': newerThan }).flatMap(([operator, position]) => {
    if (!position) return [];
    const { measure: value = 0, startedAt, runId } = position;
    // The first is implied by the second, and is the one that an index can use.
    return [
      `${sql} ${operator}= ${bind(value)}`,
      `(${sql}, started, id) ${operator} (${bind(value)}, ${bind(startedAt)}, ${bind(runId)})`,
    ];
  });
}
