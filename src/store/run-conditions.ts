/** The run filter as SQL. Both back ends call the table `runs`, and give its columns the same names. */
import { type RunFilter, showsTrials } from './contracts/filter.ts';

/** Sorts after any text that starts with what comes before it. */
export const AFTER_ANY_TEXT = '\u{10ffff}';

export type Dialect = 'sqlite' | 'postgres';

/** Takes a value, and gives what stands for it in the SQL. A text is taken for a label, unless it `isExact`. */
export type Bind = (value: string | number | boolean, options?: { isExact: true }) => string;

export const tableIn = (dialect: Dialect, name: string): string => (dialect === 'sqlite' ? name : `ocdt.${name}`);

type ConditionName = Exclude<keyof RunFilter, 'includeTrials'>;

interface Condition {
  /** Each `?` stands for the filter's value. */
  sql: string | Record<Dialect, string>;
  /** It names only columns that the table `counts` has too. */
  isCounted?: true;
}

/** A fleet has no column for it, and seldom needs it. */
const SESSION_ID_STARTS: Record<Dialect, string> = {
  sqlite: `runs.session_id >= ? AND runs.session_id < ? || '${AFTER_ANY_TEXT}'`,
  postgres: `strpos(runs.doc, '"sessionId":"' || ?) > 0`,
};

const CONDITIONS: Record<ConditionName, Condition> = {
  status: { sql: 'runs.status = ?', isCounted: true },
  mode: { sql: 'runs.mode = ?', isCounted: true },
  // Only a fleet's store has runs of other gateways.
  gateway: { sql: { sqlite: '? IS NULL', postgres: 'runs.gateway = ?' }, isCounted: true },
  agentId: { sql: 'runs.agent = ?', isCounted: true },
  sessionKey: { sql: 'runs.session = ?' },
  sessionLike: {
    sql: {
      sqlite: `(instr(lower(runs.session), lower(?)) > 0 OR ${SESSION_ID_STARTS.sqlite})`,
      postgres: `(strpos(lower(runs.session), lower(?)) > 0 OR ${SESSION_ID_STARTS.postgres})`,
    },
  },
  sessionIdPrefix: { sql: SESSION_ID_STARTS },
  trigger: { sql: 'runs.trigger = ?', isCounted: true },
  channel: { sql: 'runs.channel = ?', isCounted: true },
  model: {
    sql: {
      sqlite: "runs.model IN (SELECT model FROM counts WHERE ? IN (model, substr(model, instr(model, '/') + 1)))",
      postgres: "? IN (runs.model, substr(runs.model, strpos(runs.model, '/') + 1))",
    },
    isCounted: true,
  },
  tool: {
    sql: {
      sqlite: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ?)',
      postgres: 'EXISTS (SELECT FROM ocdt.checkpoints AS calls WHERE calls.run = runs.key AND calls.tool = ?)',
    },
  },
  failedTool: {
    sql: {
      sqlite: 'EXISTS (SELECT 1 FROM tool_calls WHERE run = runs.key AND name = ? AND failed = 1)',
      postgres:
        'EXISTS (SELECT FROM ocdt.checkpoints AS calls WHERE calls.run = runs.key AND calls.tool = ? AND calls.failed)',
    },
  },
  anyToolFailed: { sql: 'runs.tool_failed = ?', isCounted: true },
  finding: {
    sql: {
      sqlite: 'runs.findings IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(runs.findings) WHERE value = ?)',
      postgres: 'runs.findings IS NOT NULL AND ? = ANY (runs.findings)',
    },
  },
  anyFinding: {
    sql: {
      sqlite: `(runs.findings IS NOT NULL AND runs.findings <> '["idle_heartbeat"]') = ?`,
      postgres: "(runs.findings IS NOT NULL AND runs.findings <> '{idle_heartbeat}') = ?",
    },
  },
  problem: {
    sql: {
      sqlite: 'EXISTS (SELECT 1 FROM occurrences AS its WHERE its.run = runs.key AND its.problem = ?)',
      postgres: 'EXISTS (SELECT FROM ocdt.occurrences AS its WHERE its.run = runs.key AND its.problem = ?)',
    },
  },
  startedAfter: { sql: 'runs.started >= ?' },
  startedBefore: { sql: 'runs.started < ?' },
  runId: { sql: 'runs.id = ?' },
  idPrefix: { sql: `runs.id >= ? AND runs.id < ? || '${AFTER_ANY_TEXT}'` },
  parentRunId: { sql: 'runs.parent = ?' },
  rootRunId: { sql: 'runs.root = ?' },
  spawnedByRunId: { sql: 'runs.spawner = ?' },
  isFork: { sql: "(runs.mode = 'fork') = ?", isCounted: true },
  hasParent: { sql: '(runs.parent IS NOT NULL) = ?' },
  pinned: { sql: 'runs.pinned = ?', isCounted: true },
  hideHeartbeats: {
    sql: "NOT (? AND runs.trigger IS NOT DISTINCT FROM 'heartbeat' AND runs.status = 'completed' AND runs.mode <> 'fork')",
    isCounted: true,
  },
  background: { sql: 'runs.background = ?', isCounted: true },
  experimentId: { sql: 'runs.experiment = ?' },
};

const NO_TRIALS: Record<Dialect, string> = { sqlite: 'runs.trial = 0', postgres: 'NOT runs.trial' };

const givenIn = (filter: RunFilter): (Condition & { value: string | number | boolean })[] =>
  Object.entries(CONDITIONS).flatMap(([name, condition]) => {
    const value = filter[name as ConditionName];
    return value === undefined ? [] : [{ ...condition, value }];
  });

/** The conditions that must all hold. A value is only ever bound. */
export function conditionsFor(dialect: Dialect, filter: RunFilter, bind: Bind): string[] {
  const given = givenIn(filter).map(({ sql, value }) =>
    (typeof sql === 'string' ? sql : sql[dialect]).replaceAll('?', () => bind(value)),
  );
  // Spelled out, this can use an index.
  if (filter.anyFinding) given.push('runs.findings IS NOT NULL');
  return [showsTrials(filter) ? 'true' : NO_TRIALS[dialect], ...given];
}

/** Whether the table `counts` can answer for `runs`. */
export const isCounted = (filter: RunFilter): boolean => givenIn(filter).every((condition) => condition.isCounted);
