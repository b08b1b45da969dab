import { crc32 } from 'node:zlib';
import { piecesOf } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import type { SearchIndex } from './search-index.ts';

const PLACES_AT_ONCE = 500;
const TEXTS_AT_ONCE = 100;
/** Cutting a piece out of the index costs about as much as rewriting this many. */
const CUT_COST = 200;
/** How much text one transaction takes out. */
const BATCH_LENGTH = { cutting: 2 * 1024, marking: 64 * 1024 };

const REMOVE_PLACES = `
  DELETE FROM places WHERE (role, seq, text) IN (
    SELECT role, seq, text FROM places INDEXED BY places_by_run WHERE run = ? AND seq < ? LIMIT ${PLACES_AT_ONCE})
  RETURNING text`;
const NOTE_IF_UNPLACED = `
  INSERT OR IGNORE INTO unplaced SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM places WHERE text = ?1)`;
const NEXT_TEXTS = `SELECT id, key FROM unplaced CROSS JOIN texts ON id = text ORDER BY text LIMIT ${TEXTS_AT_ONCE}`;

/** A run that was deleted, with the sequence number of its deletion. */
export interface DeletedRun {
  runId: string;
  seq: number;
}

async function removePlaces({ db }: SearchIndex, { runId, seq }: DeletedRun, pause: Pause): Promise<void> {
  const run = db.get<{ id: number }>('SELECT id FROM runs WHERE name = ?', runId)?.id;
  if (run === undefined) return;
  for (let more = true; more; await pause()) {
    more = db.transaction(() => {
      const removed = db.all<{ text: number }>(REMOVE_PLACES, run, seq);
      for (const { text } of removed) db.run(NOTE_IF_UNPLACED, text);
      return removed.length === PLACES_AT_ONCE;
    });
  }
  db.run('DELETE FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM places WHERE run = ?1)', run);
}

/** Whether the pieces that are to go are more than one in `ratio` of all. It does not count them all to know. */
function goingExceeds({ db }: SearchIndex, ratio: number): boolean {
  const count = (sql: string, ...values: number[]): number => db.get<{ n: number }>(sql, ...values)?.n ?? 0;
  const bound = ratio * count('SELECT count(*) AS n FROM unplaced CROSS JOIN pieces USING (text)');
  return count('SELECT count(*) AS n FROM (SELECT 1 FROM pieces LIMIT ?)', bound) < bound;
}

/**
 * Takes deleted runs out of the index, leaving no trace of the texts that only they had. Gives false if the index
 * has to be built anew instead: most of it is to go, or a text, which SQLite needs to take it out, is not as it was.
 */
export async function purgeRuns(
  index: SearchIndex,
  runs: readonly DeletedRun[],
  textOf: (key: string) => Promise<string | undefined>,
  pause: Pause,
): Promise<boolean> {
  const { db } = index;
  for (const run of runs) await removePlaces(index, run, pause);
  // After a crash, a text can have been placed again since it was noted.
  db.run('DELETE FROM unplaced WHERE EXISTS (SELECT 1 FROM places WHERE places.text = unplaced.text)');
  if (goingExceeds(index, 2)) return false;
  const isMergeDue = db.get('SELECT 1 FROM progress WHERE merge_due') !== undefined || goingExceeds(index, CUT_COST);
  if (isMergeDue) db.run('UPDATE progress SET merge_due = 1');
  index.configure('secure-delete', !isMergeDue);

  let batch: { id: number; text: string }[] = [];
  let length = 0;
  const removeBatch = (): void => {
    db.transaction(() => {
      for (const { id } of batch) db.run('DELETE FROM pieces WHERE id = ?', id);
      for (const { id, text } of batch) {
        db.run("INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', ?, ?)", BigInt(id), text);
      }
    });
    batch = [];
    length = 0;
  };
  for (let texts = db.all<{ id: number; key: string }>(NEXT_TEXTS); texts.length > 0; texts = db.all(NEXT_TEXTS)) {
    // A text that is partly gone must be indexed anew if it turns up again.
    const ids = JSON.stringify(texts.map(({ id }) => id));
    db.run('UPDATE texts SET whole = 0 WHERE id IN (SELECT value FROM json_each(?))', ids);
    for (const { id, key } of texts) {
      const sql = 'SELECT id, n, checksum FROM pieces WHERE text = ?';
      const stored = new Map(db.all<{ id: number; n: number; checksum: number }>(sql, id).map((row) => [row.n, row]));
      for (const { n, text } of piecesOf(key, (await textOf(key)) ?? '')) {
        const piece = stored.get(n);
        if (piece?.checksum !== crc32(text)) continue;
        stored.delete(n);
        batch.push({ id: piece.id, text });
        length += text.length;
        if (length < BATCH_LENGTH[isMergeDue ? 'marking' : 'cutting']) continue;
        removeBatch();
        await index.merge(pause);
      }
      if (stored.size > 0) return false;
      await pause();
    }
    removeBatch();
    db.transaction(() => {
      db.run('DELETE FROM texts WHERE id IN (SELECT value FROM json_each(?))', ids);
      db.run('DELETE FROM unplaced WHERE text IN (SELECT value FROM json_each(?))', ids);
    });
  }
  if (isMergeDue) {
    // A row that was marked as deleted is only masked until its segment is merged.
    await index.merge(pause, 'all');
    db.run('UPDATE progress SET merge_due = 0');
  }
  await db.shrink(pause);
  return true;
}
