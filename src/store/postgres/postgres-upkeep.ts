import { messageOf, noSuchRun, UserError } from '../../model/errors.ts';
import type { Logger } from '../../util/logger.ts';
import type { Footprint, StoreStatus, Upkeep } from '../contracts/upkeep.ts';
import { labelOf } from './columns.ts';
import type { Pool, Sql } from './connection.ts';
import type { Presence } from './presence.ts';
import { CONTENT_LOCK } from './schema/locks.ts';
import type { PostgresWriter } from './writing/postgres-writer.ts';

/** All writers wait while runs are deleted. */
const DELETED_AT_ONCE = 50;

/** A gateway can vanish in mid-run, so only a run that a server writes is spared for being open. */
const IS_OPEN = "status = 'running' AND gateway IS NULL";
const STATES = `SELECT id, CASE
    WHEN ${IS_OPEN} THEN 'is still running'
    WHEN pinned THEN 'is pinned: unpin it first'
    WHEN id IN (SELECT run FROM ocdt.live_holds WHERE blocks_deletion) THEN 'is in use, by a fork for example: try again when that ends'
  END AS obstacle FROM ocdt.runs WHERE id = ANY ($1)`;

/** Content counts for the last run to go that names it. What only conversations lead to is shared out in proportion. */
const FOOTPRINT = `
  WITH ranked AS (SELECT id, started, bytes, CASE
      WHEN ${IS_OPEN} OR pinned OR id IN (SELECT run FROM ocdt.live_holds) THEN 3
      WHEN started < $1 THEN 0 WHEN mode = 'fork' THEN 1 ELSE 2 END AS rank FROM ocdt.runs),
  ordered AS (SELECT *, row_number() OVER (ORDER BY rank, started, id) AS place FROM ranked),
  sizes AS (SELECT hash, 100 + coalesce(pg_column_size(json), 0) AS bytes FROM ocdt.content),
  last_uses AS (SELECT hash, max(place) AS place FROM ocdt.uses JOIN ordered ON id = run GROUP BY hash),
  named AS (SELECT place, sum(bytes) AS bytes FROM last_uses JOIN sizes USING (hash) GROUP BY place),
  share AS (SELECT (SELECT sum(bytes) FROM sizes)::float8 / (SELECT sum(bytes) FROM named) AS factor)
  SELECT id AS "runId", started AS "startedAt", rank < 3 AS deletable,
    round(ordered.bytes + coalesce(named.bytes * factor, 0)) AS bytes
  FROM ordered LEFT JOIN named USING (place), share ORDER BY place`;

const sizeOf = (...tables: string[]): string =>
  tables.map((table) => `pg_total_relation_size('ocdt.${table}')`).join(' + ');
const STATUS = `SELECT coalesce(sum(n) FILTER (WHERE NOT trial), 0) AS runs,
    coalesce(sum(imported), 0) AS imported, coalesce(sum(fork_bytes), 0) AS forks,
    ${sizeOf('content', 'uses')} AS content, ${sizeOf('runs', 'checkpoints')} AS records, ${sizeOf('texts', 'places')} AS search
  FROM ocdt.counts`;

/** Frees the content of deleted runs, in steps short enough for the writers that wait for each. */
export async function freeGarbage(sql: Sql): Promise<void> {
  for (let more = true; more; )
    more = (await sql.all<{ more: boolean }>('SELECT ocdt.free_garbage() AS more'))[0]?.more === true;
}

export interface UpkeepParts {
  pool: Pool;
  presence: Presence;
  writer: PostgresWriter;
  logger: Logger;
}

export class PostgresUpkeep implements Upkeep {
  readonly #parts: UpkeepParts;
  #closed = false;

  constructor(parts: UpkeepParts) {
    this.#parts = parts;
  }

  hold(runId: string): () => void {
    return this.#hold('run', runId);
  }

  holdContent(runId: string): () => void {
    return this.#hold('content', runId);
  }

  #hold(kind: 'run' | 'content', runId: string): () => void {
    const release = this.#parts.presence.hold(kind, runId);
    return () => {
      release();
      void this.free();
    };
  }

  async deleteRun(runId: string): Promise<void> {
    const refusal = (await this.#remove([runId])).get(runId);
    if (refusal) throw refusal;
    await this.free();
  }

  async deleteRuns(runIds: readonly string[]): Promise<string[]> {
    const deleted: string[] = [];
    for (let at = 0; at < runIds.length; at += DELETED_AT_ONCE) {
      const some = runIds.slice(at, at + DELETED_AT_ONCE);
      const refusals = await this.#remove(some);
      deleted.push(...some.filter((runId) => !refusals.has(runId)));
    }
    await this.free();
    return deleted;
  }

  /** Gives the reason for each run that has to stay. */
  async #remove(runIds: readonly string[]): Promise<Map<string, UserError>> {
    const { pool, presence, writer } = this.#parts;
    await Promise.all([writer.settled(), presence.saved]);
    return pool.transaction(async (sql) => {
      await sql.all(`SELECT pg_advisory_xact_lock(${CONTENT_LOCK})`);
      const rows = await sql.all<{ id: string; obstacle: string | null }>(STATES, [runIds.map(labelOf)]);
      const obstacles = new Map(rows.map((row) => [row.id, row.obstacle]));
      const refusals = new Map<string, UserError>();
      for (const runId of runIds) {
        const obstacle = obstacles.get(labelOf(runId));
        if (obstacle === undefined) refusals.set(runId, noSuchRun(runId, 'runId'));
        else if (obstacle) refusals.set(runId, new UserError('CONFLICT', `The run "${runId}" ${obstacle}.`, 'runId'));
      }
      const ids = runIds.filter((runId) => !refusals.has(runId)).map(labelOf);
      // Without a tombstone, the run's next change on its gateway would bring it back.
      await sql.all(
        `INSERT INTO ocdt.tombstones SELECT id FROM ocdt.runs WHERE id = ANY ($1) AND gateway IS NOT NULL AND NOT pruned_at_home
          ON CONFLICT DO NOTHING`,
        [ids],
      );
      await sql.all('SELECT ocdt.remove_runs($1)', [ids]);
      return refusals;
    });
  }

  /** Never rejects: the runs are gone already, and the next freeing takes up what is left. */
  async free(): Promise<void> {
    const { pool, presence, writer, logger } = this.#parts;
    try {
      await presence.saved;
      if ((await pool.all('SELECT FROM ocdt.garbage LIMIT 1')).length === 0) return;
      // A queued write may name stored content, and have no text to store it again.
      await writer.settled();
      await freeGarbage(pool);
    } catch (error) {
      if (!this.#closed) logger.warn(`The space of deleted runs cannot be freed yet: ${messageOf(error)}`);
    }
  }

  async unfreed(): Promise<string[]> {
    return (await this.#parts.pool.all<{ run: string }>('SELECT DISTINCT run FROM ocdt.garbage')).map((row) => row.run);
  }

  async footprint(expiredBefore = -Infinity): Promise<Footprint> {
    const { pool, presence, writer } = this.#parts;
    await Promise.all([writer.settled(), presence.saved]);
    const rows = await pool.all<Footprint['deletable'][number] & { deletable: boolean }>(FOOTPRINT, [expiredBefore]);
    return {
      bytes: rows.reduce((sum, row) => sum + row.bytes, 0),
      deletable: rows
        .filter((row) => row.deletable)
        .map(({ runId, startedAt, bytes }) => ({ runId, startedAt, bytes })),
    };
  }

  async status(): Promise<StoreStatus> {
    type Sums = Record<'runs' | 'imported' | 'forks' | 'content' | 'records' | 'search', number>;
    const [sums] = (await this.#parts.pool.all<Sums>(STATUS)) as [Sums];
    return {
      ...this.#parts.writer.status(),
      warnings: [],
      runs: sums.runs,
      bytes: { content: sums.content, runs: sums.records, index: 0, search: sums.search, extensions: 0 },
      importedBytes: sums.imported,
      forkBytes: sums.forks,
    };
  }

  close(): void {
    this.#closed = true;
  }
}
