import type { RunFilter, RunMeasure, RunPosition, RunQuery } from '../../contracts/filter.ts';
import { AFTER_ANY_TEXT, isCounted } from '../../run-conditions.ts';
import { boundsOf, HAS_ENDED, isMeasure, MEASURES } from '../../run-order.ts';
import { Database, isCorrupt } from '../database.ts';
import { type IndexEntry, putEntry } from './index-rows.ts';
import { INDEX_VERSION, SCHEMA } from './index-schema.ts';
import { bindingTo, type Conditions, conditionsOf, indexFor, isNarrow } from './run-filter.ts';

const PAGE = 500;
/** A tool with fewer calls than this is the best way into the runs that used it. */
const RARE_TOOL_CALLS = 200;

export interface LogRow {
  seq: number;
  runId: string;
}

export interface RunRow extends RunPosition {
  key: number;
  bytes: number;
}

interface Plan extends Conditions {
  from: string;
  /** The column that has the run's start, and by which `from` is in order. */
  start?: string;
}

/** Finds runs and checkpoints without opening their files. It holds nothing that the files do not. */
export class RunIndex {
  #db: Database;

  constructor(path: string) {
    try {
      this.#db = new Database(path, 'SELECT 1');
    } catch (error) {
      if (!isCorrupt(error)) throw error;
      Database.remove(path);
      this.#db = new Database(path, 'SELECT 1');
    }
    try {
      if (!this.complete) this.reset();
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  /** False from a reset until `markComplete`, across a restart too. */
  get complete(): boolean {
    return this.#db.get<{ user_version: number }>('PRAGMA user_version')?.user_version === INDEX_VERSION;
  }

  markComplete(): void {
    this.#db.exec(`PRAGMA user_version = ${INDEX_VERSION}`);
  }

  discard(): void {
    this.#db.close();
    Database.remove(this.#db.path);
  }

  reset(): void {
    this.discard();
    this.#db = new Database(this.#db.path, SCHEMA);
  }

  /** Adds or updates the runs, and adds their checkpoints. Doing it twice changes nothing. */
  put(entries: readonly IndexEntry[]): void {
    this.#db.transaction(() => {
      for (const entry of entries) putEntry(this.#db, entry);
    });
  }

  remove(runId: string): void {
    this.#db.transaction(() => {
      const key = this.#db.get<{ key: number }>('DELETE FROM runs WHERE id = ? RETURNING key', runId)?.key ?? null;
      this.#db.run('DELETE FROM system_prompts WHERE seq IN (SELECT seq FROM checkpoints WHERE run = ?)', key);
      this.#db.run('DELETE FROM checkpoints WHERE run = ?', key);
      this.#db.run('DELETE FROM tool_calls WHERE run = ?', key);
      this.#db.run('DELETE FROM occurrences WHERE run = ?', key);
    });
  }

  revision(runId: string): number | undefined {
    return this.#db.get<{ seq: number }>('SELECT seq FROM runs WHERE id = ?', runId)?.seq;
  }

  get lastSeq(): number {
    return this.#db.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM runs')?.seq ?? 0;
  }

  locate(checkpointId: string): string | undefined {
    const sql =
      'SELECT runs.id FROM checkpoints JOIN runs ON key = run WHERE checkpoints.id = ? ORDER BY checkpoints.seq LIMIT 1';
    return this.#db.get<{ id: string }>(sql, checkpointId)?.id;
  }

  hasCheckpoint(runId: string, checkpointId: string): boolean {
    const sql = `SELECT 1 FROM checkpoints INDEXED BY checkpoints_by_id
      WHERE id = ? AND run = (SELECT key FROM runs WHERE runs.id = ?)`;
    return this.#db.get(sql, checkpointId, runId) !== undefined;
  }

  matches(runId: string, filter: RunFilter): boolean {
    const { sql, values } = conditionsOf(filter);
    const select = `SELECT 1 FROM runs INDEXED BY runs_by_id WHERE runs.id = ? AND ${sql.join(' AND ')}`;
    return this.#db.get(select, runId, ...values) !== undefined;
  }

  /** The runs that match while their parent does not, or is gone. */
  childrenWithoutParent(filter: RunFilter): string[] {
    const { sql, values } = conditionsOf(filter);
    const matches = sql.join(' AND ');
    // It leaps from parent to parent, so a run's many forks cost no more than one.
    const select = `
      WITH RECURSIVE parents(id) AS (
        SELECT '' UNION ALL
        SELECT (SELECT min(parent) FROM runs WHERE parent > parents.id) FROM parents WHERE id IS NOT NULL),
      unmatched AS MATERIALIZED (SELECT id FROM parents
        WHERE NOT EXISTS (SELECT 1 FROM runs INDEXED BY runs_by_id WHERE runs.id = parents.id AND ${matches}))
      SELECT runs.id FROM unmatched CROSS JOIN runs INDEXED BY runs_by_parent ON runs.parent = unmatched.id WHERE ${matches}`;
    return this.#db.all<{ id: string }>(select, ...values, ...values).map((row) => row.id);
  }

  checkpointIdsStartingWith(prefix: string, limit: number): string[] {
    const sql = 'SELECT id FROM checkpoints WHERE id >= ? AND id < ? ORDER BY id LIMIT ?';
    return this.#db.all<{ id: string }>(sql, prefix, prefix + AFTER_ANY_TEXT, limit).map((row) => row.id);
  }

  query(query: RunQuery): string[] {
    const { order } = query;
    return (isMeasure(order) ? this.#rowsBy(order, query) : this.#rows(query)).map((row) => row.runId);
  }

  #rowsBy(measure: RunMeasure, query: RunQuery): { runId: string }[] {
    const { filter = {}, first, limit = -1 } = query;
    const [ended, running] = [HAS_ENDED, "status = 'running'"].map((status) => {
      const { sql, values } = conditionsOf(filter);
      const index = status === HAS_ENDED ? `ended_runs_by_${measure}` : 'runs_by_status';
      return { from: `runs INDEXED BY ${index}`, sql: [status, ...sql], values };
    }) as [Plan, Plan];
    const direction = first === 'oldest' ? 'ASC' : 'DESC';
    const sorting = `ORDER BY 2 ${direction}, 3 ${direction}, 1 ${direction} LIMIT ?`;
    const values: Conditions['values'] = [];
    const parts = (isNarrow(filter) ? [this.#plan(filter)] : [ended, running]).map((plan) => {
      values.push(...plan.values);
      const conditions = [...plan.sql, ...boundsOf(measure, query, bindingTo(values))];
      values.push(limit);
      return `SELECT * FROM (SELECT id AS runId, ${MEASURES[measure].sql}, started FROM ${plan.from}
        WHERE ${conditions.join(' AND ')} ${sorting})`;
    });
    return this.#db.all(`${parts.join(' UNION ALL ')} ${sorting}`, ...values, limit);
  }

  /** All runs that match, oldest first. The index may change between pages. */
  *pages(filter?: RunFilter): Generator<RunRow[]> {
    for (let page: RunRow[] = []; ; ) {
      page = this.#rows({ filter, newerThan: page.at(-1), first: 'oldest', limit: PAGE });
      yield page;
      if (page.length < PAGE) return;
    }
  }

  #rows({ filter = {}, order, olderThan, newerThan, first, limit }: RunQuery): RunRow[] {
    const asWritten = order === 'written';
    const {
      from,
      sql,
      values,
      start = 'started',
    }: Plan = asWritten && filter.sessionKey
      ? { from: 'runs INDEXED BY turns_as_written', ...conditionsOf(filter) }
      : this.#plan(filter);
    for (const [position, operator] of [
      [olderThan, '<'],
      [newerThan, '>'],
    ] as const) {
      if (!position) continue;
      if (asWritten) {
        sql.push(`first_seq ${operator} (SELECT first_seq FROM runs WHERE id = ?)`);
        values.push(position.runId);
      } else {
        sql.push(`${start} ${operator}= ?`, `(${start}, id) ${operator} (?, ?)`);
        values.push(position.startedAt, position.startedAt, position.runId);
      }
    }
    const direction = first === 'oldest' ? 'ASC' : 'DESC';
    const sorting = asWritten ? `first_seq ${direction}` : `${start} ${direction}, id ${direction}`;
    const select = `SELECT key, id AS runId, started AS startedAt, bytes FROM ${from}
      WHERE ${sql.join(' AND ')} ORDER BY ${sorting} LIMIT ?`;
    return this.#db.all<RunRow>(select, ...values, limit ?? -1);
  }

  /** SQLite has no statistics here, and would as soon go by the mode as by the session. */
  #plan(filter: RunFilter): Plan {
    if (filter.problem !== undefined) {
      const { sql, values } = conditionsOf({ ...filter, problem: undefined });
      const from = 'occurrences INDEXED BY occurrences_by_time CROSS JOIN runs ON runs.key = occurrences.run';
      return { from, start: 'at', sql: [...sql, 'problem = ?'], values: [...values, filter.problem] };
    }
    const { sql, values } = conditionsOf(filter);
    const tool = filter.failedTool ?? filter.tool;
    const calls = `SELECT run FROM tool_calls WHERE name = ?${filter.failedTool === undefined ? '' : ' AND failed = 1'}`;
    if (tool !== undefined && !this.#db.get(`${calls} LIMIT 1 OFFSET ${RARE_TOOL_CALLS}`, tool)) {
      return { from: 'runs NOT INDEXED', sql: [...sql, `key IN (${calls})`], values: [...values, tool] };
    }
    return { from: `runs INDEXED BY ${indexFor(filter)}`, sql, values };
  }

  count(filter: RunFilter): number {
    const tool = filter.tool ?? filter.failedTool;
    if (tool !== undefined && Object.values(filter).filter((value) => value !== undefined).length === 1) {
      const select = 'SELECT runs FROM tool_counts WHERE name = ? AND failed = ?';
      const all = this.#db.get<{ runs: number }>(select, tool, Number(filter.tool === undefined))?.runs ?? 0;
      const { sql, values } = conditionsOf({ ...filter, includeTrials: true });
      const trials = `SELECT count(*) AS n FROM runs INDEXED BY runs_by_experiment
        WHERE experiment IS NOT NULL AND ${sql.join(' AND ')}`;
      return all - (this.#db.get<{ n: number }>(trials, ...values)?.n ?? 0);
    }
    const counted = isCounted(filter);
    const { from, sql, values } = counted ? { from: 'counts AS runs', ...conditionsOf(filter) } : this.#plan(filter);
    const select = `SELECT ${counted ? 'total(n)' : 'count(*)'} AS n FROM ${from} WHERE ${sql.join(' AND ')}`;
    return this.#db.get<{ n: number }>(select, ...values)?.n ?? 0;
  }

  /** The checkpoints between two sequence numbers, from either end, in whatever run. */
  seqsBetween(after: number, before: number, order: 'ASC' | 'DESC', limit: number): number[] {
    const sql = `SELECT seq FROM checkpoints WHERE seq > ? AND seq < ? ORDER BY seq ${order} LIMIT ?`;
    return this.#db.all<{ seq: number }>(sql, after, before, limit).map((row) => row.seq);
  }

  /** Those of the checkpoints whose run matches, in no order. */
  checkpointsAmong(seqs: readonly number[], filter: RunFilter = {}): LogRow[] {
    const { sql, values } = conditionsOf(filter);
    const select = `SELECT checkpoints.seq, runs.id AS runId FROM checkpoints CROSS JOIN runs ON runs.key = run
      WHERE checkpoints.seq IN (SELECT value FROM json_each(?)) AND ${sql.join(' AND ')}`;
    return this.#db.all<LogRow>(select, JSON.stringify(seqs), ...values);
  }

  checkpointsAfter(seq: number, filter: RunFilter, limit: number): LogRow[] {
    const { sql, values } = conditionsOf(filter);
    // CROSS JOIN keeps the log as the outer loop, so that a subscriber who is up to date scans only what is new.
    const join = filter.runId === undefined ? 'checkpoints CROSS JOIN runs' : 'runs CROSS JOIN checkpoints';
    const select = `SELECT checkpoints.seq, runs.id AS runId FROM ${join} ON key = run
      WHERE checkpoints.seq > ? AND ${sql.join(' AND ')} ORDER BY checkpoints.seq LIMIT ?`;
    return this.#db.all<LogRow>(select, seq, ...values, limit);
  }

  runsChangedAfter(seq: number, filter: RunFilter, limit: number): LogRow[] {
    const { sql, values } = conditionsOf(filter);
    const select = `SELECT seq, id AS runId FROM runs INDEXED BY runs_by_seq WHERE seq > ? AND ${sql.join(' AND ')} ORDER BY seq LIMIT ?`;
    return this.#db.all<LogRow>(select, seq, ...values, limit);
  }

  /** How many runs there are, the length of their files, and what the imports among them count against the quota. */
  sums(): { runs: number; bytes: number; imported: number; forks: number } {
    const sql = `SELECT total(n) FILTER (WHERE NOT trial) AS runs, total(bytes) AS bytes, total(imported) AS imported,
      total(fork_bytes) AS forks FROM counts`;
    return this.#db.get(sql) ?? { runs: 0, bytes: 0, imported: 0, forks: 0 };
  }

  /** Do not keep it: a reset opens a new database. */
  get db(): Database {
    return this.#db;
  }

  get bytes(): number {
    return this.#db.bytes;
  }

  close(): void {
    this.#db.close();
  }
}
