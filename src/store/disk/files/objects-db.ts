import { writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { constants, crc32, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { OWNER_ONLY_FILE } from '../../../util/private-files.ts';
import type { StoredObject } from '../../file-store.ts';
import { Database } from '../database.ts';
import { sizeOf } from '../layout.ts';

/** The data has a table of its own, so that counting a reference never rewrites a large row. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS objects (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, refs INTEGER NOT NULL, bytes INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS unreferenced ON objects (id) WHERE refs = 0;
  CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, children TEXT, compressed INTEGER NOT NULL, crc INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS roots (run TEXT NOT NULL, object INTEGER NOT NULL, PRIMARY KEY (run, object)) WITHOUT ROWID`;

const READ = `
  SELECT compressed, crc, data FROM json_each(?) AS wanted
  LEFT JOIN objects ON objects.hash = wanted.value LEFT JOIN contents ON contents.id = objects.id`;
const ADD_REFERENCES = 'UPDATE objects SET refs = refs + ?1 WHERE id IN (SELECT value FROM json_each(?2))';
/** Below this, setting up the decoder takes longer than writing the file into a copy. */
const MIN_COMPRESSED_BYTES = 32 * 1024;
const ZSTD = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

interface ContentRow {
  compressed: number;
  crc: number;
  data: Uint8Array | null;
}

/** Most source files then fit in one page, which halves the time to read them. */
function createWithLargePages(path: string): void {
  writeFileSync(path, '', { mode: OWNER_ONLY_FILE, flag: 'a' });
  const db = new DatabaseSync(path);
  try {
    db.exec('PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL');
  } finally {
    db.close();
  }
}

/** Objects by hash, each with a count of the objects and runs that name it. */
export class ObjectsDb {
  readonly db: Database;

  constructor(path: string) {
    if (sizeOf(path) === 0) createWithLargePages(path);
    this.db = new Database(path, SCHEMA);
  }

  idOf(hash: string): number | undefined {
    return this.db.get<{ id: number }>('SELECT id FROM objects WHERE hash = ?', hash)?.id;
  }

  /** Call this within a transaction. */
  insert({ hash, data, children }: StoredObject): void {
    if (this.idOf(hash) !== undefined) return;
    const childIds = [...new Set(children)].map((child) => this.idOf(child));
    if (childIds.includes(undefined)) throw new Error('A recorded folder names a file that is not stored.');
    const childList = childIds.length > 0 ? JSON.stringify(childIds) : null;
    const smaller = data.length >= MIN_COMPRESSED_BYTES ? zstdCompressSync(data, ZSTD) : data;
    const stored = smaller.length < data.length ? smaller : data;
    const bytes = stored.length + (childList?.length ?? 0) + 2 * hash.length;
    const id = this.db.run('INSERT INTO objects (hash, refs, bytes) VALUES (?, 0, ?)', hash, bytes);
    const compressed = Number(stored !== data);
    this.db.run('INSERT INTO contents VALUES (?, ?, ?, ?, ?)', id, childList, compressed, crc32(stored), stored);
    if (childList) this.db.run(ADD_REFERENCES, 1, childList);
  }

  read(hashes: readonly string[]): (Buffer | undefined)[] {
    return this.db.all<ContentRow>(READ, JSON.stringify(hashes)).map(({ compressed, crc, data: stored }) => {
      if (!stored || (stored.length > 0 && crc32(stored) !== crc)) return undefined;
      const data = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
      return compressed ? zstdDecompressSync(data) : data;
    });
  }

  addRoot(runId: string, hash: string): void {
    const id = this.idOf(hash);
    if (id === undefined || this.db.get('SELECT 1 FROM roots WHERE run = ? AND object = ?', runId, id)) return;
    this.db.transaction(() => {
      this.db.run('INSERT INTO roots VALUES (?, ?)', runId, id);
      this.db.run(ADD_REFERENCES, 1, `[${id}]`);
    });
  }

  rootsOf(runId: string): number[] {
    return this.db.all<{ object: number }>('SELECT object FROM roots WHERE run = ?', runId).map((row) => row.object);
  }

  removeRoots(runId: string): void {
    const roots = this.rootsOf(runId);
    if (roots.length === 0) return;
    this.db.transaction(() => {
      this.db.run(ADD_REFERENCES, -1, JSON.stringify(roots));
      this.db.run('DELETE FROM roots WHERE run = ?', runId);
    });
  }

  /** The next run that has roots, in the order of ids. */
  runAfter(runId: string): string | undefined {
    return this.db.get<{ run: string }>('SELECT run FROM roots WHERE run > ? ORDER BY run LIMIT 1', runId)?.run;
  }

  /** Newest first. An object is newer than its children, so one pass downwards reaches all that it frees. */
  unreferencedBelow(id: number, limit: number): { id: number; hash: string }[] {
    return this.db.all('SELECT id, hash FROM objects WHERE refs = 0 AND id < ? ORDER BY id DESC LIMIT ?', id, limit);
  }

  /** Call this within a transaction. */
  remove(id: number): void {
    const children = this.db.get<{ children: string | null }>('SELECT children FROM contents WHERE id = ?', id);
    if (children?.children) this.db.run(ADD_REFERENCES, -1, children.children);
    this.db.run('DELETE FROM contents WHERE id = ?', id);
    this.db.run('DELETE FROM objects WHERE id = ?', id);
  }

  describe(id: number): { bytes: number; children: number[] } {
    const sql = 'SELECT bytes, children FROM objects JOIN contents USING (id) WHERE id = ?';
    const row = this.db.get<{ bytes: number; children: string | null }>(sql, id);
    return { bytes: row?.bytes ?? 0, children: JSON.parse(row?.children ?? '[]') };
  }

  totalBytes(): number {
    return this.db.get<{ bytes: number }>('SELECT total(bytes) AS bytes FROM objects')?.bytes ?? 0;
  }
}
