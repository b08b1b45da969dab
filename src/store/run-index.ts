import type { RunFilter, RunQuery, RunStats, ToolStats } from './backend.ts';
import { Database, isCorrupt } from './database.ts';
import type { CheckpointLine, RunRecord } from './run-files.ts';
import { AFTER_ANY_TEXT, conditionsOf } from './run-filter.ts';
import { spentBy } from './totals.ts';

/** Raise it whenever the tables change: an index with another number is built again. */
const INDEX_VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS runs (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL, started REAL NOT NULL,
    status TEXT NOT NULL, mode TEXT NOT NULL, agent TEXT, session TEXT, trigger TEXT, channel TEXT, model TEXT,
    parent TEXT, root TEXT, spawner TEXT, pinned INTEGER NOT NULL, bytes INTEGER NOT NULL, imported INTEGER,
    input REAL, output REAL, cache_read REAL, cache_write REAL, total REAL, cost REAL);
  CREATE INDEX IF NOT EXISTS runs_by_start ON runs (started, id);
  CREATE INDEX IF NOT EXISTS runs_by_seq ON runs (seq);
  CREATE INDEX IF NOT EXISTS runs_by_status ON runs (status, started);
  CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session, started);
  CREATE INDEX IF NOT EXISTS runs_by_parent ON runs (parent, started) WHERE parent IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_by_root ON runs (root, started) WHERE root IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_by_spawner ON runs (spawner, started) WHERE spawner IS NOT NULL;
  CREATE TABLE IF NOT EXISTS checkpoints (seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, id TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS checkpoints_by_id ON checkpoints (id);
  CREATE INDEX IF NOT EXISTS checkpoints_by_run ON checkpoints (run);
  CREATE TABLE IF NOT EXISTS tool_calls (
    run INTEGER, name TEXT, seq INTEGER, failed INTEGER NOT NULL, live INTEGER NOT NULL, finished INTEGER NOT NULL, duration REAL,
    PRIMARY KEY (run, name, seq)) WITHOUT ROWID`;

const COLUMNS = [
  ...[
    'seq',
    'started',
    'status',
    'mode',
    'agent',
    'session',
    'trigger',
    'channel',
    'model',
    'parent',
    'root',
    'spawner',
  ],
  ...['pinned', 'bytes', 'imported', 'input', 'output', 'cache_read', 'cache_write', 'total', 'cost'],
];

const UPSERT_RUN = `
  INSERT INTO runs (id, ${COLUMNS}) VALUES (?, ${COLUMNS.map(() => '?')})
  ON CONFLICT (id) DO UPDATE SET ${COLUMNS.map((column) => `${column} = excluded.${column}`)} RETURNING key`;

export interface IndexEntry extends RunRecord {
  checkpoints: readonly CheckpointLine[];
  bytes: number;
}

export interface LogRow {
  seq: number;
  runId: string;
}

const text = (value: unknown): string | null => (typeof value === 'string' ? value : null);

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
    if (!this.complete) this.reset();
  }

  /** False from a reset until `markComplete`, across a restart too. */
  get complete(): boolean {
    return this.#db.get<{ user_version: number }>('PRAGMA user_version')?.user_version === INDEX_VERSION;
  }

  markComplete(): void {
    this.#db.exec(`PRAGMA user_version = ${INDEX_VERSION}`);
  }

  reset(): void {
    this.#db.close();
    Database.remove(this.#db.path);
    this.#db = new Database(this.#db.path, SCHEMA);
  }

  /** Adds or updates the runs, and adds their checkpoints. Doing it twice changes nothing. */
  put(entries: readonly IndexEntry[]): void {
    this.#db.transaction(() => {
      for (const entry of entries) this.#put(entry);
    });
  }

  #put({ run, seq, checkpoints, bytes }: IndexEntry): void {
    const spent = spentBy(run);
    const names = [
      run.agentId,
      run.sessionKey,
      run.trigger,
      run.channel,
      run.model,
      run.parentRunId,
      run.fork?.rootRunId,
      run.spawnedByRunId,
    ];
    const row = this.#db.get<{ key: number }>(
      UPSERT_RUN,
      ...[run.runId, seq, run.startedAt, run.status, run.mode, ...names.map(text)],
      ...[Number(run.pinned === true), bytes, run.import?.bytes ?? null],
      ...[spent.input, spent.output, spent.cacheRead, spent.cacheWrite, spent.total, spent.cost ?? null],
    );
    const key = row?.key ?? 0;
    for (const checkpoint of checkpoints) {
      this.#db.run('INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)', checkpoint.seq, key, checkpoint.checkpointId);
      const finished = checkpoint.boundary === 'after_tool_call';
      if (!finished && checkpoint.boundary !== 'before_tool_call') continue;
      // A call's start is noted only once for each tool: enough to find the run by a call that never returned.
      this.#db.run(
        'INSERT OR REPLACE INTO tool_calls VALUES (?, ?, ?, ?, ?, ?, ?)',
        ...[key, text(checkpoint.toolName) ?? '', finished ? checkpoint.seq : 0],
        ...[Number(checkpoint.isError === true), Number(checkpoint.origin === 'LIVE'), Number(finished)],
        typeof checkpoint.durationMs === 'number' ? checkpoint.durationMs : null,
      );
    }
  }

  remove(runId: string): void {
    this.#db.transaction(() => {
      const key = this.#db.get<{ key: number }>('DELETE FROM runs WHERE id = ? RETURNING key', runId)?.key ?? null;
      this.#db.run('DELETE FROM checkpoints WHERE run = ?', key);
      this.#db.run('DELETE FROM tool_calls WHERE run = ?', key);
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

  checkpointIdsStartingWith(prefix: string, limit: number): string[] {
    const sql = 'SELECT id FROM checkpoints WHERE id >= ? AND id < ? ORDER BY id LIMIT ?';
    return this.#db.all<{ id: string }>(sql, prefix, prefix + AFTER_ANY_TEXT, limit).map((row) => row.id);
  }

  query({ filter, olderThan, newerThan, first, limit }: RunQuery): string[] {
    const { sql, values } = conditionsOf(filter);
    for (const [position, operator] of [
      [olderThan, '<'],
      [newerThan, '>'],
    ] as const) {
      if (!position) continue;
      sql.push(`(started, id) ${operator} (?, ?)`);
      values.push(position.startedAt, position.runId);
    }
    const order = first === 'oldest' ? 'ASC' : 'DESC';
    const select = `SELECT id FROM runs WHERE ${sql.join(' AND ')} ORDER BY started ${order}, id ${order} LIMIT ?`;
    return this.#db.all<{ id: string }>(select, ...values, limit ?? -1).map((row) => row.id);
  }

  count(filter: RunFilter): number {
    const { sql, values } = conditionsOf(filter);
    return this.#db.get<{ n: number }>(`SELECT count(*) AS n FROM runs WHERE ${sql.join(' AND ')}`, ...values)?.n ?? 0;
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

  stats(filter: RunFilter): RunStats {
    const { sql, values } = conditionsOf(filter);
    const where = sql.join(' AND ');
    type Sums = Record<
      'runs' | 'failures' | 'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'total' | 'cost',
      number
    >;
    const [sums] = this.#db.all<Sums>(
      `SELECT count(*) AS runs, total(status = 'failed') AS failures, total(input) AS input, total(output) AS output,
        total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite, total(total) AS total, total(cost) AS cost
       FROM runs WHERE ${where}`,
      ...values,
    ) as [Sums];
    const { runs, failures, cost, ...tokens } = sums;
    const tools = this.#db.all<Omit<ToolStats, 'p50Ms' | 'p95Ms'> & { durations: string }>(
      `SELECT name, count(*) AS calls, total(failed) AS errors, json_group_array(duration) FILTER (duration IS NOT NULL) AS durations
       FROM runs JOIN tool_calls AS calls ON calls.run = runs.key WHERE live AND finished AND ${where}
       GROUP BY name ORDER BY calls DESC, name`,
      ...values,
    );
    return {
      runs,
      failures,
      usage: { ...tokens, ...(cost > 0 && { cost }) },
      tools: tools.map(({ durations, ...tool }) => {
        const sorted = Float64Array.from(JSON.parse(durations) as number[]).sort();
        const nearestRank = (share: number): number | undefined => sorted[Math.ceil(share * sorted.length) - 1];
        return { ...tool, p50Ms: nearestRank(0.5), p95Ms: nearestRank(0.95) };
      }),
    };
  }

  /** How many runs there are, the length of their files, and what the imports among them count against the quota. */
  sums(): { runs: number; bytes: number; imported: number } {
    const sql = 'SELECT count(*) AS runs, total(bytes) AS bytes, total(imported) AS imported FROM runs';
    return this.#db.get(sql) ?? { runs: 0, bytes: 0, imported: 0 };
  }

  get bytes(): number {
    return this.#db.bytes;
  }

  close(): void {
    this.#db.close();
  }
}
