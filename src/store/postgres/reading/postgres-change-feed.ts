import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';
import type { ChangeFeed, Changes, Deletion } from '../../contracts/change-feed.ts';
import { type RunFilter, showsTrials } from '../../contracts/filter.ts';
import type { Listeners } from '../../listeners.ts';
import { labelOrNull } from '../columns.ts';
import type { Sql } from '../connection.ts';
import { conditionsOf, Parameters } from './conditions.ts';
import { CHECKPOINT_COLUMNS, type CheckpointRow, headersOf, RUN_COLUMNS, type RunRow, runsOf } from './rows.ts';

export class PostgresChangeFeed implements ChangeFeed {
  readonly #sql: Sql;
  readonly #listeners: Listeners;

  constructor(sql: Sql, listeners: Listeners) {
    this.#sql = sql;
    this.#listeners = listeners;
  }

  async latestSeq(): Promise<number> {
    const [state] = await this.#sql.all<{ seq: number }>('SELECT seq FROM ocdt.state');
    return state?.seq ?? 0;
  }

  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>> {
    const parameters = new Parameters();
    const select = `SELECT ${CHECKPOINT_COLUMNS} FROM ocdt.checkpoints JOIN ocdt.runs ON runs.key = run
      WHERE ${conditionsOf(filter, parameters)}`;
    return this.#changes<CheckpointRow, CheckpointHeader>(select, parameters, { seq, limit }, headersOf);
  }

  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>> {
    const parameters = new Parameters();
    const select = `SELECT seq, ${RUN_COLUMNS} FROM ocdt.runs WHERE ${conditionsOf(filter, parameters)}`;
    return this.#changes<RunRow & { seq: number }, DebugRun>(select, parameters, { seq, limit }, runsOf);
  }

  deletionsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<Deletion>> {
    const parameters = new Parameters();
    const select = `SELECT seq, run FROM ocdt.deletions WHERE run = coalesce(${parameters.add(labelOrNull(filter.runId))}, run)
      AND (NOT trial OR ${parameters.add(showsTrials(filter))})`;
    return this.#changes(select, parameters, { seq, limit }, async (_, rows: { seq: number; run: string }[]) =>
      rows.map((row) => ({ runId: row.run })),
    );
  }

  /** The changes and the latest sequence number are read in one statement, and so from one moment. */
  async #changes<Row extends { seq: number }, T>(
    select: string,
    parameters: Parameters,
    { seq: after, limit }: { seq: number; limit: number },
    itemsOf: (sql: Sql, rows: Row[]) => Promise<T[]>,
  ): Promise<Changes<T>> {
    const page = `SELECT * FROM (${select}) AS matching WHERE seq > ${parameters.add(after)} ORDER BY seq LIMIT ${parameters.add(limit)}`;
    const rows = await this.#sql.all<Row & { latest: number }>(
      `SELECT page.*, latest FROM (SELECT max(seq) AS latest FROM ocdt.state) AS state LEFT JOIN (${page}) AS page ON true ORDER BY page.seq`,
      parameters.values,
    );
    const found = rows.filter((row) => row.seq !== null);
    const items = (await itemsOf(this.#sql, found)).map((item, at) => ({ seq: (found[at] as Row).seq, item }));
    const scannedTo = items.length < limit ? rows[0]?.latest : items.at(-1)?.seq;
    return { items, scannedTo: Math.max(after, scannedTo ?? 0) };
  }

  onChange(listener: () => void): () => void {
    return this.#listeners.add(listener);
  }
}
