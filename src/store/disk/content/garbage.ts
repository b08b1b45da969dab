import type { ContentDb } from './content-db.ts';

const ROWS_AT_ONCE = 100;
/** Overwriting a large value takes time, and room in the log. */
const BYTES_AT_ONCE = 256 * 1024;
const SCANNED_AT_ONCE = 1000;

const UNUSED = {
  link: `NOT EXISTS (SELECT 1 FROM link_uses WHERE link = links.id)
    AND NOT EXISTS (SELECT 1 FROM links AS later WHERE later.parent = links.id)`,
  blob: `NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob = blobs.id)
    AND NOT EXISTS (SELECT 1 FROM links WHERE links.blob = blobs.id)`,
};

/** Takes away one of the owner's uses, and gives what it named. */
function takeUse({ db }: ContentDb, kind: 'link' | 'blob', owner: number): number | undefined {
  const sql = `DELETE FROM ${kind}_uses WHERE owner = ?1
    AND ${kind} = (SELECT max(${kind}) FROM ${kind}_uses WHERE owner = ?1) RETURNING ${kind} AS id`;
  return db.get<{ id: number }>(sql, owner)?.id;
}

/**
 * Frees a little of what only this deleted owner uses, and gives whether that was all. Call it within a transaction.
 * The owner's uses are the list of work: a freed link puts its message and the link before it there. So a crash loses
 * no work, and leaves every stored chain whole.
 */
export function freeSome(content: ContentDb, owner: number): boolean {
  const { db } = content;
  for (let rows = 0, bytes = 0; rows < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE; rows += 1) {
    const link = takeUse(content, 'link', owner);
    if (link !== undefined) {
      const sql = `DELETE FROM links WHERE id = ? AND ${UNUSED.link} RETURNING parent, blob`;
      const freed = db.get<{ parent: number | null; blob: number }>(sql, link);
      if (freed) db.run('INSERT OR IGNORE INTO blob_uses VALUES (?, ?)', owner, freed.blob);
      if (freed?.parent) db.run('INSERT OR IGNORE INTO link_uses VALUES (?, ?)', owner, freed.parent);
      continue;
    }
    const blob = takeUse(content, 'blob', owner);
    if (blob === undefined) {
      db.run('DELETE FROM owners WHERE id = ?', owner);
      return true;
    }
    const sql = `DELETE FROM blobs WHERE id = ? AND ${UNUSED.blob} RETURNING hash, octet_length(data) AS bytes`;
    const freed = db.get<{ hash: string; bytes: number }>(sql, blob);
    if (freed) content.reader.forget(freed.hash);
    bytes += freed?.bytes ?? 0;
  }
  return false;
}

/** Gives the owner all content that nothing uses, a page for each step of the generator. */
export function* adoptUnused({ db }: ContentDb, owner: number): Generator<void> {
  for (const kind of ['link', 'blob'] as const) {
    const last = db.get<{ id: number | null }>(`SELECT max(id) AS id FROM ${kind}s`)?.id ?? 0;
    const sql = `INSERT OR IGNORE INTO ${kind}_uses SELECT ?, id FROM ${kind}s WHERE id > ? AND id <= ? AND ${UNUSED[kind]}`;
    for (let after = 0; after < last; after += SCANNED_AT_ONCE) {
      db.run(sql, owner, after, after + SCANNED_AT_ONCE);
      yield;
    }
  }
}
