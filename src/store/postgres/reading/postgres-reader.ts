import PQueue from 'p-queue';
import type { CheckpointHeader, ContextRef } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';
import { addSpend, NO_SPEND, type Spend } from '../../../model/usage.ts';
import type { RunFilter, RunQuery } from '../../contracts/filter.ts';
import type {
  RunGroup,
  RunGrouping,
  RunStats,
  SessionQuery,
  SessionRow,
  StoreReader,
  WasteStats,
} from '../../contracts/reader.ts';
import { AFTER_ANY_TEXT, type Bind, conditionsFor, isCounted } from '../../run-conditions.ts';
import {
  type GroupRow,
  groupsFrom,
  groupsSql,
  reviewsSql,
  type WasteRow,
  wasteFrom,
  wasteSql,
} from '../../spend-queries.ts';
import { labelOf } from '../columns.ts';
import type { Sql } from '../connection.ts';
import { conditionsOf, Parameters, selectingFrom } from './conditions.ts';
import {
  CHECKPOINT_COLUMNS,
  type CheckpointRow,
  headersOf,
  lookUp,
  type RunRow,
  readContents,
  readRuns,
  readValues,
  runsOf,
  storedHeaderOf,
} from './rows.ts';
import { runsSql } from './run-query.ts';
import { statsOf } from './stats.ts';

/** How many queries of one batch run at once. The rest of the pool stays free for other requests. */
const AT_ONCE = 4;

const CHAIN = `
  WITH RECURSIVE chain(parent, message, place) AS (
    SELECT parent, message, $2::int - 1 FROM ocdt.content WHERE hash = $1
    UNION ALL
    SELECT link.parent, link.message, place - 1 FROM chain,
      LATERAL (SELECT parent, message FROM ocdt.content WHERE hash = chain.parent LIMIT 1) AS link WHERE place > $3
  )
  SELECT message FROM chain WHERE place < $4 ORDER BY place`;

const FIRST_WITH_ID = `SELECT DISTINCT ON (checkpoints.id) checkpoints.id AS asked, ${CHECKPOINT_COLUMNS}
  FROM ocdt.checkpoints WHERE id = ANY ($1) ORDER BY checkpoints.id, seq`;

const each = <Key, Value>(keys: readonly Key[], read: (key: Key) => Promise<Value>): Promise<Value[]> =>
  new PQueue({ concurrency: AT_ONCE }).addAll(keys.map((key) => () => read(key)));

const where = (filter: RunFilter, bind: Bind): string => conditionsFor('postgres', filter, bind).join(' AND ');

export class PostgresReader implements StoreReader {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  runs(runIds: readonly string[], signal?: AbortSignal): Promise<(DebugRun | undefined)[]> {
    return readRuns(this.#sql, runIds, signal);
  }

  async headers(runIds: readonly string[], signal?: AbortSignal): Promise<CheckpointHeader[][]> {
    const select = `SELECT runs.id AS asked, ${CHECKPOINT_COLUMNS} FROM ocdt.runs JOIN ocdt.checkpoints ON run = runs.key
      WHERE runs.id = ANY ($1) ORDER BY position`;
    const rowsOfRuns = await lookUp<CheckpointRow>(this.#sql, select, runIds, signal);
    const headers = await headersOf(this.#sql, rowsOfRuns.flat());
    return rowsOfRuns.map((rows) => headers.splice(0, rows.length));
  }

  contents(hashes: readonly string[], signal?: AbortSignal): Promise<(string | undefined)[]> {
    return readContents(this.#sql, hashes, signal);
  }

  values(hashes: readonly string[], signal?: AbortSignal): Promise<unknown[]> {
    return readValues(this.#sql, hashes, signal);
  }

  async messageHashes(ref: ContextRef, start: number, end: number): Promise<string[]> {
    if (!ref.messages || start >= end) return [];
    const rows = await this.#sql.all<{ message: string }>(CHAIN, [labelOf(ref.messages), ref.length, start, end]);
    return rows.map((row) => row.message);
  }

  async #find(checkpointIds: readonly string[]): Promise<(CheckpointHeader | undefined)[]> {
    return (await lookUp<CheckpointRow>(this.#sql, FIRST_WITH_ID, checkpointIds)).map(
      ([row]) => row && storedHeaderOf(row),
    );
  }

  async locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]> {
    return (await this.#find(checkpointIds)).map((header) => header?.runId);
  }

  async contextRefs(checkpointIds: readonly string[]): Promise<(ContextRef | undefined)[]> {
    return (await this.#find(checkpointIds)).map((header) => header && (header.context ?? { length: 0 }));
  }

  async checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]> {
    const select = 'SELECT id FROM ocdt.checkpoints WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3';
    const start = labelOf(prefix);
    return (await this.#sql.all<{ id: string }>(select, [start, start + AFTER_ANY_TEXT, limit])).map((row) => row.id);
  }

  query(queries: readonly RunQuery[], signal?: AbortSignal): Promise<DebugRun[][]> {
    return each(queries, async (query) =>
      runsOf(this.#sql, await this.#select<RunRow>((bind) => runsSql(query, bind), signal)),
    );
  }

  #select<Row>(statement: (bind: Bind) => string, signal?: AbortSignal): Promise<Row[]> {
    return selectingFrom(this.#sql)(statement, signal);
  }

  count(filters: readonly RunFilter[], signal?: AbortSignal): Promise<number[]> {
    return each(filters, (filter) => {
      const from = isCounted(filter) ? 'sum(n) AS n FROM ocdt.counts AS runs' : 'count(*) AS n FROM ocdt.runs';
      return this.#number((conditions) => `SELECT ${from} WHERE ${conditions}`, filter, signal);
    });
  }

  async #number(select: (conditions: string) => string, filter: RunFilter, signal?: AbortSignal): Promise<number> {
    const parameters = new Parameters();
    const [row] = await this.#sql.all<{ n: number | null }>(
      select(conditionsOf(filter, parameters)),
      parameters.values,
      signal,
    );
    return row?.n ?? 0;
  }

  stats(filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
    return statsOf(this.#sql, filter, signal);
  }

  async groups(filter: RunFilter, by: RunGrouping, signal?: AbortSignal): Promise<RunGroup[]> {
    return groupsFrom(await this.#select<GroupRow>((bind) => groupsSql('postgres', by, where(filter, bind)), signal));
  }

  async waste(filter: RunFilter, signal?: AbortSignal): Promise<WasteStats> {
    return wasteFrom(await this.#select<WasteRow>((bind) => wasteSql('postgres', where(filter, bind)), signal));
  }

  async reviewSpend(filter: RunFilter, signal?: AbortSignal): Promise<Spend> {
    return (await this.#select<Spend>((bind) => reviewsSql('postgres', filter, bind), signal)).reduce(
      addSpend,
      NO_SPEND,
    );
  }

  sessions({ filter = {}, offset = 0, limit }: SessionQuery, signal?: AbortSignal): Promise<SessionRow[]> {
    const parameters = new Parameters();
    const select = `SELECT session AS key, mode, max(started) AS "lastStartedAt" ${sessionsWhere(conditionsOf(filter, parameters))}
      ORDER BY 3 DESC, 1, 2 LIMIT ${parameters.add(limit)} OFFSET ${parameters.add(offset)}`;
    return this.#sql.all(select, parameters.values, signal);
  }

  countSessions(filter: RunFilter, signal?: AbortSignal): Promise<number> {
    return this.#number(
      (conditions) => `SELECT count(*) AS n FROM (SELECT ${sessionsWhere(conditions)}) AS sessions`,
      filter,
      signal,
    );
  }

  async revisions(runIds: readonly string[]): Promise<(number | undefined)[]> {
    const select = 'SELECT id AS asked, seq FROM ocdt.runs WHERE id = ANY ($1)';
    return (await lookUp<{ seq: number }>(this.#sql, select, runIds)).map(([row]) => row?.seq);
  }
}

const sessionsWhere = (conditions: string): string =>
  `FROM ocdt.runs WHERE session IS NOT NULL AND mode <> 'fork' AND parent IS NULL AND ${conditions} GROUP BY session, mode`;
