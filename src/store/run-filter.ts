import type { RunFilter } from './backend.ts';

export interface Conditions {
  sql: string[];
  values: (string | number)[];
}

/** Sorts after any text that starts with what comes before it. */
export const AFTER_ANY_TEXT = '\u{10ffff}';

const CONDITIONS: { [Key in keyof Required<RunFilter>]: string } = {
  status: 'runs.status = ?',
  mode: 'runs.mode = ?',
  agentId: 'runs.agent = ?',
  sessionKey: 'runs.session = ?',
  trigger: 'runs.trigger = ?',
  channel: 'runs.channel = ?',
  model: "? IN (runs.model, substr(runs.model, instr(runs.model, '/') + 1))",
  tool: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ?)',
  failedTool: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ? AND failed)',
  startedAfter: 'runs.started >= ?',
  startedBefore: 'runs.started < ?',
  runId: 'runs.id = ?',
  idPrefix: `runs.id >= ? AND runs.id < ? || '${AFTER_ANY_TEXT}'`,
  parentRunId: 'runs.parent = ?',
  rootRunId: 'runs.root = ?',
  spawnedByRunId: 'runs.spawner = ?',
  isFork: "(runs.mode = 'fork') = ?",
  pinned: 'runs.pinned = ?',
  hideHeartbeats: "NOT (? AND runs.trigger IS 'heartbeat' AND runs.status = 'completed' AND runs.mode = 'live')",
};

/** The filter as SQL over the table `runs`. Values are only ever bound. */
export function conditionsOf(filter: RunFilter = {}): Conditions {
  const conditions: Conditions = { sql: ['1'], values: [] };
  for (const [key, sql] of Object.entries(CONDITIONS)) {
    const value = filter[key as keyof RunFilter];
    if (value === undefined) continue;
    conditions.sql.push(sql);
    for (const _ of sql.matchAll(/\?/g)) conditions.values.push(typeof value === 'boolean' ? Number(value) : value);
  }
  return conditions;
}
