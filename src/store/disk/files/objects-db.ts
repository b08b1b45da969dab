import { writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { crc32 } from 'node:zlib';
import { OWNER_ONLY_FILE } from '../../../util/private-files.ts';
import { Database } from '../database.ts';
import { sizeOf } from '../layout.ts';
import { type ContentRow, decode, ENCODING, type EncodedObject } from './encoding.ts';

/** The data has a table of its own, so that counting a reference never rewrites a large row. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS objects (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, refs INTEGER NOT NULL, bytes INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS unreferenced ON objects (id) WHERE refs = 0;
  CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, children TEXT, compressed INTEGER NOT NULL, crc INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS roots (run TEXT NOT NULL, object INTEGER NOT NULL, PRIMARY KEY (run, object)) WITHOUT ROWID`;

const READ = `
  SELECT compressed, crc, data, iif(compressed = ${ENCODING.pieces}, children, NULL) AS pieces FROM json_each(?) AS wanted
  LEFT JOIN objects ON objects.hash = wanted.value LEFT JOIN contents ON contents.id = objects.id`;
const ADD_REFERENCES = 'UPDATE objects SET refs = refs + ?1 WHERE id IN (SELECT value FROM json_each(?2))';
const READ_PIECES = `
  SELECT compressed, crc, data FROM json_each(?) AS wanted LEFT JOIN contents ON contents.id = wanted.value`;
/** Made with its first row, because a store has to open on a full disk too. */
const FORK_BYTES = 'CREATE TABLE IF NOT EXISTS fork_bytes (run TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID';

const bytesOf = ({ hash, data }: EncodedObject, childList: string | null): number =>
  data.length + (childList?.length ?? 0) + 2 * hash.length;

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
  insert(object: EncodedObject): void {
    if (this.idOf(object.hash) !== undefined) return;
    const childList = this.#idsOf(object.children);
    const sql = 'INSERT INTO objects (hash, refs, bytes) VALUES (?, 0, ?)';
    this.#putContents(this.db.run(sql, object.hash, bytesOf(object, childList)), object, childList);
  }

  /** Gives a stored object other contents under the same hash. Call this within a transaction. */
  replace(object: EncodedObject): void {
    const id = this.idOf(object.hash);
    if (id === undefined) return;
    const childList = this.#idsOf(object.children);
    this.#removeContents(id);
    this.db.run('UPDATE objects SET bytes = ? WHERE id = ?', bytesOf(object, childList), id);
    this.#putContents(id, object, childList);
  }

  /** In order, as JSON. A child that is named twice still counts as one reference. */
  #idsOf(children: readonly string[]): string | null {
    const ids = children.map((child) => this.idOf(child));
    if (ids.includes(undefined)) throw new Error('A recorded folder names a file that is not stored.');
    return ids.length > 0 ? JSON.stringify(ids) : null;
  }

  #putContents(id: number, { encoding, data }: EncodedObject, childList: string | null): void {
    const crc = crc32(encoding === ENCODING.pieces ? (childList ?? '') : data);
    this.db.run('INSERT INTO contents VALUES (?, ?, ?, ?, ?)', id, childList, encoding, crc, data);
    if (childList) this.db.run(ADD_REFERENCES, 1, childList);
  }

  #removeContents(id: number): void {
    const children = this.db.get<{ children: string | null }>('SELECT children FROM contents WHERE id = ?', id);
    if (children?.children) this.db.run(ADD_REFERENCES, -1, children.children);
    this.db.run('DELETE FROM contents WHERE id = ?', id);
  }

  async read(hashes: readonly string[]): Promise<(Buffer | undefined)[]> {
    const rows = this.db.all<ContentRow>(READ, JSON.stringify(hashes));
    // Every row is fetched before the first pause, in which a piece could be freed and its id used again.
    const pieceRows = rows.map(({ pieces, crc }) =>
      pieces && crc32(pieces) === crc ? this.db.all<ContentRow>(READ_PIECES, pieces) : undefined,
    );
    const objects = await decode(rows);
    for (const [at, { compressed }] of rows.entries()) {
      if (compressed !== ENCODING.pieces) continue;
      const pieces = pieceRows[at] && (await decode(pieceRows[at]));
      objects[at] = pieces?.every((piece) => piece !== undefined) ? Buffer.concat(pieces) : undefined;
    }
    return objects;
  }

  addRoot(runId: string, hash: string, isFork: boolean): void {
    const id = this.idOf(hash);
    if (id === undefined || this.db.get('SELECT 1 FROM roots WHERE run = ? AND object = ?', runId, id)) return;
    this.db.transaction(() => {
      if (isFork) this.#chargeFork(runId, id);
      this.db.run('INSERT INTO roots VALUES (?, ?)', runId, id);
      this.db.run(ADD_REFERENCES, 1, `[${id}]`);
    });
  }

  /** Notes the room of what nothing but this new root leads to. */
  #chargeFork(runId: string, root: number): void {
    const seen = new Map<number, number>();
    const refsOf = (id: number): number | undefined =>
      this.db.get<{ refs: number }>('SELECT refs FROM objects WHERE id = ?', id)?.refs;
    const own = refsOf(root) === 0 ? [root] : [];
    let total = 0;
    for (const id of own) {
      const { bytes, children } = this.describe(id);
      total += bytes;
      for (const child of new Set(children)) {
        seen.set(child, (seen.get(child) ?? 0) + 1);
        if (seen.get(child) === refsOf(child)) own.push(child);
      }
    }
    if (total === 0) return;
    this.db.exec(FORK_BYTES);
    this.db.run('INSERT INTO fork_bytes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bytes = bytes + ?2', runId, total);
  }

  get #hasForkBytes(): boolean {
    return this.db.get("SELECT 1 FROM sqlite_schema WHERE name = 'fork_bytes'") !== undefined;
  }

  /** The room of the files that forks were the first to store. */
  forkBytes(): number {
    if (!this.#hasForkBytes) return 0;
    return this.db.get<{ bytes: number }>('SELECT total(bytes) AS bytes FROM fork_bytes')?.bytes ?? 0;
  }

  /** The hashes of a run's trees. */
  treesOf(runId: string): string[] {
    const sql = 'SELECT hash FROM roots JOIN objects ON objects.id = roots.object WHERE run = ?';
    return this.db.all<{ hash: string }>(sql, runId).map((row) => row.hash);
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
      if (this.#hasForkBytes) this.db.run('DELETE FROM fork_bytes WHERE run = ?', runId);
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
    this.#removeContents(id);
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
