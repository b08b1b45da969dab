import { crc32 } from 'node:zlib';
import type { Piece } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import { Database } from '../database.ts';
import { sizeOf } from '../layout.ts';

/** Raise it whenever the tables or the indexed text change: an index with another number is built again. */
const SEARCH_VERSION = 3;

/**
 * Each distinct text is indexed once, in `pieces` whose ids are the rows of `trigrams`. `places` says which
 * checkpoints have it, and `role` how: see `ROLES`. A text's `key` leads back to it: see `search-text.ts`.
 */
const SCHEMA = `
  CREATE VIRTUAL TABLE trigrams USING fts5(
    text, tokenize = 'trigram case_sensitive 1', content = '', columnsize = 0, detail = none);
  CREATE VIRTUAL TABLE terms USING fts5vocab(trigrams, row);
  INSERT INTO trigrams (trigrams, rank) VALUES ('automerge', 0), ('usermerge', 8), ('crisismerge', 64);
  CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, whole INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE pieces (id INTEGER PRIMARY KEY AUTOINCREMENT, text INTEGER NOT NULL, n INTEGER NOT NULL, checksum INTEGER NOT NULL, UNIQUE (text, n));
  CREATE TABLE runs (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
  CREATE TABLE places (role INTEGER, seq INTEGER, text INTEGER, run INTEGER NOT NULL, PRIMARY KEY (role, seq, text)) WITHOUT ROWID;
  CREATE INDEX places_by_text ON places (text);
  CREATE INDEX places_by_run ON places (run);
  CREATE TABLE unplaced (text INTEGER PRIMARY KEY);
  CREATE TABLE progress (seq INTEGER NOT NULL, merge_due INTEGER NOT NULL);
  INSERT INTO progress VALUES (0, 0);
  PRAGMA user_version = ${SEARCH_VERSION}`;

/**
 * A `copy` repeats a text of its run's parent, and a `system` prompt comes again in run after run. Both are kept apart
 * from a step's `own` text, so that a search need not visit every repeat.
 */
export const ROLES = { own: 0, copy: 1, system: 2 } as const;

const MERGED_PAGES = 16;
const COMMAND = 'INSERT INTO trigrams (trigrams, rank) VALUES (?, ?)';

export interface Place {
  key: string;
  seq: number;
  runId: string;
  role: keyof typeof ROLES;
}

/** What one transaction adds. */
export interface Additions {
  places: Place[];
  pieces: Piece[];
  /** The keys of the texts whose last piece is among these. */
  whole: Set<string>;
}

/** The tables that say which checkpoints may hold a text. They keep trigrams only, so a match has to be checked. */
export class SearchIndex {
  /** Rises with each reset, which ends whatever work was under way. */
  generation = 0;
  readonly #path: string;
  #open: Database | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** Opened on first use: start-up does not wait for it, and does not fail with it. */
  get db(): Database {
    if (this.#open) return this.#open;
    if (sizeOf(this.#path) > 0) {
      this.#open = new Database(this.#path, 'SELECT 1');
      const version = this.#open.get<{ user_version: number }>('PRAGMA user_version')?.user_version;
      if (version === SEARCH_VERSION) return this.#open;
      this.reset();
    }
    this.#open = new Database(this.#path, SCHEMA);
    return this.#open;
  }

  /** Every checkpoint up to this sequence number is in the index. */
  get watermark(): number {
    return this.db.get<{ seq: number }>('SELECT seq FROM progress')?.seq ?? 0;
  }

  hasWhole(key: string): boolean {
    return this.db.get('SELECT 1 FROM texts WHERE key = ? AND whole', key) !== undefined;
  }

  /** Adding something twice changes nothing, so a long text that a crash cut off is simply added again. */
  add({ places, pieces, whole }: Additions, watermark: number): void {
    const { db } = this;
    const idOf = (table: 'texts' | 'runs', column: 'key' | 'name', value: string): number =>
      db.get<{ id: number }>(`SELECT id FROM ${table} WHERE ${column} = ?`, value)?.id ??
      db.run(`INSERT INTO ${table} (${column}) VALUES (?)`, value);
    db.transaction(() => {
      for (const { key, seq, runId, role } of places) {
        const ids = [idOf('texts', 'key', key), idOf('runs', 'name', runId)];
        db.run('INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?)', ROLES[role], seq, ...ids);
      }
      const added = pieces.flatMap(({ key, n, text }) => {
        const sql = 'INSERT OR IGNORE INTO pieces (text, n, checksum) VALUES (?, ?, ?) RETURNING id';
        const row = db.get<{ id: number }>(sql, idOf('texts', 'key', key), n, crc32(text));
        return row ? [{ id: row.id, text }] : [];
      });
      for (const key of whole) db.run('UPDATE texts SET whole = 1 WHERE key = ?', key);
      db.run('UPDATE progress SET seq = ?', watermark);
      // These come last and together, because another statement between them can make SQLite start a new segment.
      for (const { id, text } of added) db.run('INSERT INTO trigrams (rowid, text) VALUES (?, ?)', BigInt(id), text);
    });
  }

  /** Sets one of the full-text table's options. */
  configure(option: 'secure-delete', value: boolean): void {
    this.db.run(COMMAND, option, BigInt(value));
  }

  /** Merges the segments that are due, or all, in small steps. Left to itself, SQLite does megabytes in one commit. */
  async merge(pause: Pause, which: 'due' | 'all' = 'due'): Promise<void> {
    const { db } = this;
    const changes = (): number => db.get<{ n: number }>('SELECT total_changes() AS n')?.n ?? 0;
    if (which === 'all') db.run(COMMAND, 'merge', BigInt(-MERGED_PAGES));
    // A step that changes fewer than two rows had no work.
    for (let before = -2; changes() - before >= 2; ) {
      await pause();
      before = changes();
      db.run(COMMAND, 'merge', BigInt(MERGED_PAGES));
    }
  }

  reset(): void {
    this.close();
    Database.remove(this.#path);
    this.generation += 1;
  }

  get bytes(): number {
    return sizeOf(this.#path) + sizeOf(`${this.#path}-wal`);
  }

  get usedBytes(): number {
    return this.#open?.usedBytes ?? this.bytes;
  }

  close(): void {
    this.#open?.close();
    this.#open = undefined;
  }
}
