import { createPacer } from '../../../util/pacer.ts';
import type { Pause } from '../background.ts';
import { Database } from '../database.ts';
import { AFTER_ANY_TEXT } from '../index/run-filter.ts';
import { sizeOf } from '../layout.ts';
import { fold, wholeCharacterAt } from './search-text.ts';

/** Raise it whenever the tables or the indexed text change: an index with another number is built again. */
const SEARCH_VERSION = 1;

const SCHEMA = `
  CREATE VIRTUAL TABLE IF NOT EXISTS trigrams USING fts5(
    text, tokenize = 'trigram case_sensitive 1', content = '', contentless_delete = 1, detail = none);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5vocab(trigrams, row);
  CREATE TABLE IF NOT EXISTS pieces (id INTEGER PRIMARY KEY AUTOINCREMENT, seq INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS pieces_by_seq ON pieces (seq);
  CREATE TABLE IF NOT EXISTS progress (one INTEGER PRIMARY KEY, version INTEGER NOT NULL, seq INTEGER NOT NULL);
  INSERT INTO trigrams (trigrams, rank)
    SELECT * FROM (VALUES ('automerge', 0), ('usermerge', 8), ('crisismerge', 64)) WHERE NOT EXISTS (SELECT 1 FROM progress);
  INSERT OR IGNORE INTO progress VALUES (1, ${SEARCH_VERSION}, 0)`;

/** Long text is indexed in pieces, so that no insert holds the event loop. */
const PIECE_LENGTH = 16 * 1024;
/** Pieces overlap by this much, and no more of a query is looked up, so one piece always holds all its trigrams. */
const OVERLAP = 64;
/** A short query that starts more trigrams than this is so common that reading finds it sooner. */
const MAX_TERMS = 100;
const MERGED_PAGES = 16;
const MERGE = "INSERT INTO trigrams (trigrams, rank) VALUES ('merge', ?)";
const PURGED_PIECES = 200;

export interface Piece {
  seq: number;
  text: string;
}

const indexable = (text: string): string =>
  fold(text)
    .toWellFormed()
    .replace(/[\0\ufffe\uffff]/g, ' ');
const quoted = (term: string): string => `"${term.replaceAll('"', '""')}"`;

export function* piecesOf(seq: number, text: string): Generator<Piece> {
  for (let at = 0; at < text.length; at += PIECE_LENGTH) {
    const piece = text.slice(wholeCharacterAt(text, at), wholeCharacterAt(text, at + PIECE_LENGTH + OVERLAP + 1));
    // With the padding, the last two characters start trigrams too.
    yield { seq, text: `${indexable(piece)}\n\n` };
  }
}

/** Says which checkpoints may hold a text. It keeps trigrams only, so a match still has to be checked. */
export class SearchIndex {
  /** Rises with each reset, which ends whatever work was under way. */
  generation = 0;
  readonly #path: string;
  #open: Database | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** Opened on first use: start-up does not wait for it, and does not fail with it. */
  get #db(): Database {
    if (this.#open) return this.#open;
    this.#open = new Database(this.#path, SCHEMA);
    if (this.#open.get<{ version: number }>('SELECT version FROM progress')?.version !== SEARCH_VERSION) this.reset();
    return this.#db;
  }

  /** Every checkpoint up to this sequence number is in the index. */
  get watermark(): number {
    return this.#db.get<{ seq: number }>('SELECT seq FROM progress')?.seq ?? 0;
  }

  /** Pieces must come in the order of their sequence numbers. */
  add(pieces: readonly Piece[], watermark: number): void {
    const db = this.#db;
    db.transaction(() => {
      for (const { seq, text } of pieces) {
        const id = db.run('INSERT INTO pieces (seq) VALUES (?)', seq);
        db.run('INSERT INTO trigrams (rowid, text) VALUES (?, ?)', BigInt(id), text);
      }
      db.run('UPDATE progress SET seq = ?', watermark);
    });
  }

  /** Merges the segments that are due, in small steps. Left to itself, SQLite does megabytes of that in one commit. */
  async merge(pause: Pause): Promise<void> {
    const db = this.#db;
    const changes = (): number => db.get<{ n: number }>('SELECT total_changes() AS n')?.n ?? 0;
    // A step that changes fewer than two rows had no work.
    for (let before = -2; changes() - before >= 2; ) {
      await pause();
      before = changes();
      db.run(MERGE, BigInt(MERGED_PAGES));
    }
  }

  /** The full-text query for a text. Undefined where the index would not narrow the search. */
  async expressionFor(text: string): Promise<string | undefined> {
    const start = indexable(text.slice(0, wholeCharacterAt(text, OVERLAP)));
    const characters = [...start];
    if (characters.length >= 3) {
      const trigrams = characters.slice(2).map((_, at) => characters.slice(at, at + 3).join(''));
      return [...new Set(trigrams)].map(quoted).join(' AND ');
    }
    const pace = createPacer();
    const sql = 'SELECT term FROM terms WHERE term >= ? AND term <= ? LIMIT 1';
    const terms: string[] = [];
    for (let from = start; terms.length <= MAX_TERMS; await pace()) {
      const term = this.#db.get<{ term: string }>(sql, from, start + AFTER_ANY_TEXT.repeat(2))?.term;
      // With no term, the query is the text itself: it is too short to match anything.
      if (term === undefined) return (terms.length > 0 ? terms : [start]).map(quoted).join(' OR ');
      terms.push(term);
      from = `${term}\x01`;
    }
    return undefined;
  }

  /** The checkpoints between two sequence numbers that may match, from either end. One can come more than once. */
  seqsBetween(expression: string, after: number, before: number, order: 'ASC' | 'DESC', limit: number): number[] {
    const sql = `
      SELECT (SELECT seq FROM pieces WHERE id = trigrams.rowid) AS seq FROM trigrams WHERE trigrams MATCH ?
        AND rowid >= (SELECT id FROM pieces WHERE seq > ? ORDER BY seq, id LIMIT 1)
        AND rowid <= (SELECT id FROM pieces WHERE seq < ? ORDER BY seq DESC, id DESC LIMIT 1)
      ORDER BY rowid ${order} LIMIT ?`;
    return this.#db.all<{ seq: number }>(sql, expression, after, before, limit).map((row) => row.seq);
  }

  /** Takes out the checkpoints that are gone, leaving no trace of their text. `existing` picks those that are not. */
  async purge(existing: (seqs: number[]) => Promise<Set<number>>, pause: Pause): Promise<void> {
    const db = this.#db;
    const page = 'SELECT id, seq FROM pieces WHERE id > ? ORDER BY id LIMIT ?';
    for (let after: number | undefined = 0; after !== undefined; await pause()) {
      const pieces: { id: number; seq: number }[] = db.all(page, after, PURGED_PIECES);
      const kept = await existing(pieces.map((piece) => piece.seq));
      db.transaction(() => {
        for (const { id } of pieces.filter((piece) => !kept.has(piece.seq))) {
          db.run('DELETE FROM trigrams WHERE rowid = ?', BigInt(id));
          db.run('DELETE FROM pieces WHERE id = ?', id);
        }
      });
      after = pieces.at(-1)?.id;
    }
    // A deleted row is only masked until its segment is merged. A negative number starts a merge of all segments.
    db.run(MERGE, BigInt(-MERGED_PAGES));
    await this.merge(pause);
    await db.shrink(pause);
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
