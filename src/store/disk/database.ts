import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { OWNER_ONLY_FILE } from '../../util/private-files.ts';
import type { Pause } from './background.ts';
import { sizeOf } from './layout.ts';

const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_FULL = 13;
const SQLITE_NOTADB = 26;
const SHRINK_PAGES = 128;

function sqliteCodeOf(error: unknown): number | undefined {
  return error instanceof Error && 'errcode' in error && typeof error.errcode === 'number'
    ? error.errcode & 0xff
    : undefined;
}

export const isLocked = (error: unknown): boolean => sqliteCodeOf(error) === SQLITE_BUSY;
export const isFull = (error: unknown): boolean => sqliteCodeOf(error) === SQLITE_FULL;
export const isCorrupt = (error: unknown): boolean =>
  [SQLITE_CORRUPT, SQLITE_NOTADB].includes(sqliteCodeOf(error) ?? 0);

/** A SQLite file that this process alone has open. The system drops the lock when the process dies. */
export class Database {
  readonly path: string;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string, schema: string) {
    // Opening a file that exists, only to close it again, would release a lock that this process holds on it.
    if (!existsSync(path)) writeFileSync(path, '', { mode: OWNER_ONLY_FILE, flag: 'a' });
    this.path = path;
    this.#db = new DatabaseSync(path);
    try {
      // Setting auto_vacuum is a write, which would keep a store on a full disk from opening.
      const ifNew = sizeOf(path) === 0 ? 'PRAGMA auto_vacuum = INCREMENTAL;' : '';
      this.#db.exec(`
        PRAGMA locking_mode = EXCLUSIVE; ${ifNew} PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304; PRAGMA secure_delete = ON;
        BEGIN EXCLUSIVE; ${schema}; COMMIT`);
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  static remove(path: string): void {
    for (const suffix of ['-wal', '-shm', '']) rmSync(path + suffix, { force: true });
  }

  #prepared(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** Gives the id of the row that was inserted, if one was. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  exec(sql: string): void {
    this.#db.exec(sql);
  }

  transaction<T>(work: () => T): T {
    this.run('BEGIN');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.#db.isTransaction) this.run('ROLLBACK');
      throw error;
    }
  }

  get bytes(): number {
    return sizeOf(this.path) + sizeOf(`${this.path}-wal`);
  }

  /** Unlike `bytes`, this does not depend on what waits in the log. */
  get usedBytes(): number {
    return (this.#pragma('page_count') - this.#pragma('freelist_count')) * this.#pragma('page_size');
  }

  #pragma(name: string): number {
    return this.get<Record<string, number>>(`PRAGMA ${name}`)?.[name] ?? 0;
  }

  /** Gives free pages back to the system, and empties the log, which may still hold deleted rows. */
  async shrink(pause: Pause): Promise<void> {
    for (let rounds = this.#pragma('freelist_count') / SHRINK_PAGES; rounds > 0; rounds -= 1) {
      this.exec(`PRAGMA incremental_vacuum(${SHRINK_PAGES})`);
      await pause();
    }
    this.emptyLog();
  }

  emptyLog(): void {
    this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    if (this.#db.isOpen) this.#db.close();
  }
}
