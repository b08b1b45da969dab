import { type RunFilter, showsTrials } from '../../contracts/filter.ts';
import { type Bind, conditionsFor } from '../../run-conditions.ts';

export interface Conditions {
  sql: string[];
  values: (string | number)[];
}

export const bindingTo =
  (values: Conditions['values']): Bind =>
  (value) => {
    values.push(typeof value === 'boolean' ? Number(value) : value);
    return '?';
  };

/** The filter as SQL over the table `runs`. */
export function conditionsOf(filter: RunFilter = {}): Conditions {
  const values: Conditions['values'] = [];
  const sql = conditionsFor('sqlite', filter, bindingTo(values));
  // Spelled out, these can use an index.
  if (filter.anyToolFailed) sql.push('runs.tool_failed = 1');
  if (filter.isFork) sql.push("runs.mode = 'fork'");
  return { sql, values };
}

/** The conditions that have an index, from the one that usually leaves the fewest runs. */
const INDEXES: [keyof RunFilter, string][] = [
  ['runId', 'runs_by_id'],
  ['idPrefix', 'runs_by_id'],
  ['experimentId', 'runs_by_experiment'],
  ['parentRunId', 'runs_by_parent'],
  ['rootRunId', 'runs_by_root'],
  ['spawnedByRunId', 'runs_by_spawner'],
  ['sessionIdPrefix', 'runs_by_session_id'],
  ['sessionKey', 'runs_by_session'],
  ['pinned', 'runs_by_pinned'],
  ['finding', 'runs_with_findings'],
  ['anyFinding', 'runs_with_findings'],
  ['anyToolFailed', 'runs_with_failed_tools'],
  ['status', 'runs_by_status'],
  ['agentId', 'runs_by_agent'],
  ['model', 'runs_by_model'],
  ['channel', 'runs_by_channel'],
  ['trigger', 'runs_by_trigger'],
  ['mode', 'runs_by_mode'],
];

/** Whether a condition is likely to leave so few runs that sorting them beats walking an order's own index. */
export const isNarrow = (filter: RunFilter): boolean =>
  [filter.problem, filter.failedTool, filter.isFork].some(Boolean) ||
  INDEXES.slice(
    0,
    INDEXES.findIndex(([key]) => key === 'finding'),
  ).some(([key]) => filter[key]);

/** The index that serves the filter best. */
export function indexFor(filter: RunFilter): string {
  const byStart = showsTrials(filter) ? 'runs_by_start' : 'runs_by_start_without_trials';
  return INDEXES.find(([key]) => filter[key])?.[1] ?? (filter.isFork ? 'runs_by_mode' : byStart);
}
