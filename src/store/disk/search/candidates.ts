import { AFTER_ANY_TEXT } from '../../run-conditions.ts';
import { indexable, OVERLAP, wholeCharacterAt } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import type { Database } from '../database.ts';
import { ROLES } from './search-index.ts';

/** A short query that starts more trigrams than this is so common that reading finds it sooner. */
const MAX_TERMS = 100;
/** With no more matching pieces than this, it is quickest to look up the places of each. */
const FEW_PIECES = 300;
const PLACES_AT_ONCE = 200;
const PIECES_IN_CHUNK = 2048;

const MATCHING =
  'SELECT pieces.text FROM trigrams CROSS JOIN pieces ON pieces.id = trigrams.rowid WHERE trigrams MATCH ?';

/** Sequence numbers, exclusive. */
export interface Range {
  after: number;
  before: number;
}

/** The first checkpoints of a range that are worth reading. `last` is set if the page does not reach the range's end. */
export interface Page {
  seqs: number[];
  last: number | undefined;
}

const quoted = (term: string): string => `"${term.replaceAll('"', '""')}"`;

/** The full-text query for a text. Undefined where the index would not narrow the search. */
export async function expressionFor(db: Database, text: string, pause: Pause): Promise<string | undefined> {
  const start = indexable(text.slice(0, wholeCharacterAt(text, OVERLAP)));
  const characters = [...start];
  if (characters.length >= 3) {
    const trigrams = characters.slice(2).map((_, at) => characters.slice(at, at + 3).join(''));
    return [...new Set(trigrams)].map(quoted).join(' AND ');
  }
  const sql = 'SELECT term FROM terms WHERE term >= ? AND term <= ? LIMIT 1';
  const terms: string[] = [];
  for (let from = start; terms.length <= MAX_TERMS; await pause()) {
    const term = db.get<{ term: string }>(sql, from, start + AFTER_ANY_TEXT.repeat(2))?.term;
    // With no term, the query is the text itself: it is too short to match anything.
    if (term === undefined) return (terms.length > 0 ? terms : [start]).map(quoted).join(' OR ');
    terms.push(term);
    from = `${term}\x01`;
  }
  return undefined;
}

/** The indexed checkpoints that may match one search. Copies count only in the runs that are named. */
export class Candidates {
  readonly #db: Database;
  readonly #expression: string;
  readonly #copiesIn: string | undefined;
  /** All matching texts as a JSON list, if they are few. */
  readonly #few: string | undefined;
  /** Otherwise they are looked up as the places lead to them, for a chunk of pieces at a time. */
  readonly #matching = new Set<number>();
  readonly #chunks = new Set<number>();

  constructor(db: Database, expression: string, copiesIn: readonly string[]) {
    this.#db = db;
    this.#expression = expression;
    this.#copiesIn = copiesIn.length > 0 ? JSON.stringify(copiesIn) : undefined;
    const first = db.all<{ text: number }>(
      `${MATCHING} ORDER BY trigrams.rowid DESC LIMIT ?`,
      expression,
      FEW_PIECES + 1,
    );
    this.#few = first.length > FEW_PIECES ? undefined : JSON.stringify(first.map((row) => row.text));
  }

  async page(range: Range, order: 'ASC' | 'DESC', pause: Pause): Promise<Page> {
    const own = this.#places('own', range, order);
    const copies = this.#copiesIn ? this.#places('copy', range, order) : [];
    const sign = order === 'ASC' ? 1 : -1;
    const all = [...own, ...copies].sort((a, b) => sign * (a.seq - b.seq));
    // The places of the last checkpoint may be cut short, so it is read in any case.
    const last = all[PLACES_AT_ONCE - 1]?.seq;
    const seqs = new Set<number>();
    for (const { seq, text } of all.slice(0, PLACES_AT_ONCE)) {
      if (this.#few || seq === last || (await this.#matches(text, pause))) seqs.add(seq);
    }
    return { seqs: [...seqs], last };
  }

  /** The hashes of the indexed system prompts that may match. */
  async systemPrompts(pause: Pause): Promise<string[]> {
    const from = this.#few ? 'json_each(?) CROSS JOIN texts ON texts.id = value' : 'texts';
    const sql = `SELECT texts.id, substr(texts.key, 2) AS hash FROM ${from} WHERE texts.key > 's' AND texts.key < 't'`;
    const hashes: string[] = [];
    for (const { id, hash } of this.#db.all<{ id: number; hash: string }>(sql, ...(this.#few ? [this.#few] : []))) {
      if (this.#few || (await this.#matches(id, pause))) hashes.push(hash);
      await pause();
    }
    return hashes;
  }

  #places(role: 'own' | 'copy', { after, before }: Range, order: string): { seq: number; text: number }[] {
    const lists = [this.#few, role === 'copy' ? this.#copiesIn : undefined].filter((list) => list !== undefined);
    const sql = `
      SELECT seq, text FROM places ${this.#few ? 'INDEXED BY places_by_text' : ''}
      WHERE role = ${ROLES[role]} AND seq > ? AND seq < ?
        ${this.#few ? 'AND text IN (SELECT value FROM json_each(?))' : ''}
        ${role === 'copy' ? 'AND +run IN (SELECT runs.id FROM json_each(?) CROSS JOIN runs ON name = value)' : ''}
      ORDER BY seq ${order} LIMIT ${PLACES_AT_ONCE}`;
    return this.#db.all(sql, after, before, ...lists);
  }

  async #matches(text: number, pause: Pause): Promise<boolean> {
    const sql = `SELECT DISTINCT id / ${PIECES_IN_CHUNK} AS chunk FROM pieces WHERE text = ?`;
    if (this.#matching.has(text)) return true;
    for (const { chunk } of this.#db.all<{ chunk: number }>(sql, text)) {
      if (this.#chunks.has(chunk)) continue;
      this.#chunks.add(chunk);
      const bounds = [chunk, chunk + 1].map((n) => BigInt(n * PIECES_IN_CHUNK));
      const inChunk = `${MATCHING} AND trigrams.rowid >= ? AND trigrams.rowid < ?`;
      for (const row of this.#db.all<{ text: number }>(inChunk, this.#expression, ...bounds)) {
        this.#matching.add(row.text);
      }
      await pause();
    }
    return this.#matching.has(text);
  }
}
