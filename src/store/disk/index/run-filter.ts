import { type RunFilter, showsTrials } from '../../contracts/filter.ts';

export interface Conditions {
  sql: string[];
  values: (string | number)[];
}

/** Sorts after any text that starts with what comes before it. */
export const AFTER_ANY_TEXT = '\u{10ffff}';

const CONDITIONS: { [Key in Exclude<keyof RunFilter, 'includeTrials'>]: string } = {
  status: 'runs.status = ?',
  mode: 'runs.mode = ?',
  // Only a fleet's store has runs of other gateways.
  gateway: '? IS NULL',
  agentId: 'runs.agent = ?',
  sessionKey: 'runs.session = ?',
  trigger: 'runs.trigger = ?',
  channel: 'runs.channel = ?',
  model: "runs.model IN (SELECT model FROM counts WHERE ? IN (model, substr(model, instr(model, '/') + 1)))",
  tool: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ?)',
  failedTool: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ? AND failed = 1)',
  anyToolFailed: 'runs.tool_failed = ?',
  finding: 'runs.findings IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(runs.findings) WHERE value = ?)',
  experimentId: 'runs.experiment = ?',
  background: 'runs.background = ?',
  startedAfter: 'runs.started >= ?',
  startedBefore: 'runs.started < ?',
  runId: 'runs.id = ?',
  idPrefix: `runs.id >= ? AND runs.id < ? || '${AFTER_ANY_TEXT}'`,
  parentRunId: 'runs.parent = ?',
  rootRunId: 'runs.root = ?',
  spawnedByRunId: 'runs.spawner = ?',
  isFork: "(runs.mode = 'fork') = ?",
  hasParent: '(runs.parent IS NOT NULL) = ?',
  pinned: 'runs.pinned = ?',
  hideHeartbeats: "NOT (? AND runs.trigger IS 'heartbeat' AND runs.status = 'completed' AND runs.mode <> 'fork')",
};

/** The filter as SQL over the table `runs`. Values are only ever bound. */
export function conditionsOf(filter: RunFilter = {}): Conditions {
  const conditions: Conditions = { sql: [showsTrials(filter) ? '1' : 'runs.trial = 0'], values: [] };
  for (const [key, sql] of Object.entries(CONDITIONS)) {
    const value = filter[key as keyof RunFilter];
    if (value === undefined) continue;
    // Spelled out, these can use an index.
    if (key === 'anyToolFailed' && value) conditions.sql.push('runs.tool_failed = 1');
    if (key === 'isFork' && value) conditions.sql.push("runs.mode = 'fork'");
    conditions.sql.push(sql);
    for (const _ of sql.matchAll(/\?/g)) conditions.values.push(typeof value === 'boolean' ? Number(value) : value);
  }
  return conditions;
}

/** The conditions that have an index, from the one that usually leaves the fewest runs. */
const INDEXES: [keyof RunFilter, string][] = [
  ['runId', 'runs_by_id'],
  ['idPrefix', 'runs_by_id'],
  ['experimentId', 'runs_by_experiment'],
  ['parentRunId', 'runs_by_parent'],
  ['rootRunId', 'runs_by_root'],
  ['spawnedByRunId', 'runs_by_spawner'],
  ['sessionKey', 'runs_by_session'],
  ['pinned', 'runs_by_pinned'],
  ['finding', 'runs_with_findings'],
  ['anyToolFailed', 'runs_with_failed_tools'],
  ['status', 'runs_by_status'],
  ['agentId', 'runs_by_agent'],
  ['model', 'runs_by_model'],
  ['channel', 'runs_by_channel'],
  ['trigger', 'runs_by_trigger'],
  ['mode', 'runs_by_mode'],
];

/** The index that serves the filter best. */
export function indexFor(filter: RunFilter): string {
  const byStart = showsTrials(filter) ? 'runs_by_start' : 'runs_by_start_without_trials';
  return INDEXES.find(([key]) => filter[key])?.[1] ?? (filter.isFork ? 'runs_by_mode' : byStart);
}

const COUNTED = new Set([
  'status',
  'mode',
  'agentId',
  'trigger',
  'channel',
  'model',
  'pinned',
  'isFork',
  'hideHeartbeats',
  'background',
  'includeTrials',
  'anyToolFailed',
]);

/** Whether the table `counts` can answer for `runs`. */
export function isCounted(filter: RunFilter): boolean {
  return Object.entries(filter).every(([key, value]) => value === undefined || COUNTED.has(key));
}
