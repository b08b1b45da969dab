import { type RunFilter, showsTrials } from '../../contracts/filter.ts';
import type { Database } from '../database.ts';

export const DELETIONS_SCHEMA = `
  CREATE TABLE IF NOT EXISTS deletions (n INTEGER PRIMARY KEY, seq INTEGER NOT NULL UNIQUE, run TEXT NOT NULL, trial INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS prunings (n INTEGER PRIMARY KEY)`;

const KEPT_DELETIONS = 100_000;

/** The ids of the latest deleted runs, for the change feed. */
export class DeletionLog {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(seq: number, runId: string, isTrial: boolean, pruned: boolean): void {
    const n = this.#db.run('INSERT INTO deletions (seq, run, trial) VALUES (?, ?, ?)', seq, runId, Number(isTrial));
    if (pruned) this.#db.run('INSERT INTO prunings VALUES (?)', n);
    for (const table of ['deletions', 'prunings'])
      this.#db.run(`DELETE FROM ${table} WHERE n <= ?`, n - KEPT_DELETIONS);
  }

  /** From after the first sequence number up to the second. */
  between(
    after: number,
    last: number,
    filter: RunFilter,
    limit: number,
  ): { seq: number; runId: string; pruned: number }[] {
    const sql = `SELECT seq, run AS runId, n IN prunings AS pruned FROM deletions
      WHERE seq > ? AND seq <= ? AND run = ifnull(?, run) AND trial <= ? ORDER BY seq LIMIT ?`;
    return this.#db.all(sql, after, last, filter.runId ?? null, Number(showsTrials(filter)), limit);
  }
}
