import { unstoredLinks } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import { hashesNamedBy } from '../../writes.ts';
import type { Database } from '../database.ts';
import { folderNameOf } from '../layout.ts';

/** An owner is a run, by its folder's name. A deleted one keeps its row until all that only it used has been freed. */
export const USES_SCHEMA = `
  CREATE TABLE IF NOT EXISTS owners (
    id INTEGER PRIMARY KEY, folder TEXT UNIQUE, added_bytes INTEGER NOT NULL DEFAULT 0, deleted_run TEXT, deleted_seq INTEGER);
  CREATE TABLE IF NOT EXISTS blob_uses (owner INTEGER, blob INTEGER, PRIMARY KEY (owner, blob)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS link_uses (owner INTEGER, link INTEGER, PRIMARY KEY (owner, link)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS owners_by_blob ON blob_uses (blob);
  CREATE INDEX IF NOT EXISTS owners_by_link ON link_uses (link);
  CREATE INDEX IF NOT EXISTS links_by_parent ON links (parent);
  CREATE INDEX IF NOT EXISTS links_by_blob ON links (blob)`;

const NAMED = (table: string, column: string): string =>
  `SELECT ${column} FROM json_each(?2) CROSS JOIN ${table} ON hash = value`;
const USE_BLOBS = `INSERT OR IGNORE INTO blob_uses ${NAMED('blobs', '?1, blobs.id')}`;
const USE_LINKS = `INSERT OR IGNORE INTO link_uses ${NAMED('links', '?1, links.id')}`;
/** A link keeps those before it, so a growing conversation needs only one row. */
const DROP_EARLIER_LINKS = `DELETE FROM link_uses WHERE owner = ?1 AND link IN (${NAMED('links', 'links.parent')})`;

export interface DeletedOwner {
  id: number;
  /** Null where nobody needs to hear of it. */
  runId: string | null;
  /** A later run with the same id has only higher sequence numbers. */
  seq: number;
}

/** The hashes that the writes name, and the stored content that their new links will be built on. */
export function hashesNeededBy(writes: readonly Write[]): Set<string> {
  const hashes = new Set<string>();
  const walked = new Set<string>();
  for (const write of writes) {
    for (const hash of hashesNamedBy(write)) hashes.add(hash);
    for (const { hash, parent, message } of unstoredLinks(write.conversation)) {
      if (walked.has(hash)) break;
      walked.add(hash);
      if (message.json === undefined) hashes.add(message.hash);
      if (parent.hash !== undefined && !parent.unstored) hashes.add(parent.hash);
    }
  }
  return hashes;
}

/**
 * Which run uses which content. A use is written with the content, and so before any line that names it: there can
 * be too many, never too few. That lets a deletion free its own content without reading the other runs.
 */
export class Uses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Call it within a transaction. Hashes that name nothing are ignored. */
  add(folder: string, hashes: Iterable<string>, addedBytes = 0): void {
    const owner = this.#ownerOf(folder);
    const list = JSON.stringify([...hashes]);
    if (list !== '[]') for (const sql of [USE_BLOBS, USE_LINKS, DROP_EARLIER_LINKS]) this.#db.run(sql, owner, list);
    if (addedBytes > 0) this.#db.run('UPDATE owners SET added_bytes = added_bytes + ? WHERE id = ?', addedBytes, owner);
  }

  find(folder: string): number | undefined {
    return this.#db.get<{ id: number }>('SELECT id FROM owners WHERE folder = ?', folder)?.id;
  }

  #ownerOf(folder: string): number {
    return this.find(folder) ?? this.#db.run('INSERT INTO owners (folder) VALUES (?)', folder);
  }

  /** The room of the content that this run was the first to store. */
  addedBytes(runId: string): number {
    const sql = 'SELECT added_bytes AS n FROM owners WHERE folder = ?';
    return this.#db.get<{ n: number }>(sql, folderNameOf(runId))?.n ?? 0;
  }

  /** From here on the run's content is due to be freed, and its id starts afresh. */
  markDeleted(folder: string, runId: string | null, seq: number): void {
    const sql = 'UPDATE owners SET folder = NULL, deleted_run = ?, deleted_seq = ? WHERE id = ?';
    this.#db.run(sql, runId, seq, this.#ownerOf(folder));
  }

  deletedOwners(): DeletedOwner[] {
    return this.#db.all('SELECT id, deleted_run AS runId, deleted_seq AS seq FROM owners WHERE folder IS NULL');
  }

  /** The folders of the runs that are not deleted, in pages. */
  *folders(pageSize: number): Generator<string[]> {
    const sql = 'SELECT folder FROM owners WHERE folder > ? ORDER BY folder LIMIT ?';
    for (let after: string | undefined = ''; after !== undefined; ) {
      const page: string[] = this.#db.all<{ folder: string }>(sql, after, pageSize).map((row) => row.folder);
      yield page;
      after = page.at(-1);
    }
  }
}
