import { existsSync } from 'node:fs';
import type { ContextRef } from '../../../model/checkpoint.ts';
import { type Content, type Conversation, type UnstoredLink, unstoredLinks } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import { createPacer } from '../../../util/pacer.ts';
import { hashesNamedBy } from '../../writes.ts';
import type { Database } from '../database.ts';
import { folderNameOf } from '../layout.ts';
import { LARGE_LENGTH, type Packed, pack, packLarge } from './codec.ts';
import { ContentReader } from './content-reader.ts';
import { DELETIONS_SCHEMA, DeletionLog } from './deletion-log.ts';
import { USES_SCHEMA, Uses } from './uses.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, data NOT NULL);
  CREATE TABLE IF NOT EXISTS links (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, parent INTEGER, blob INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS unsettled (run TEXT PRIMARY KEY) WITHOUT ROWID;
  ${USES_SCHEMA};
  ${DELETIONS_SCHEMA}`;

const CHAIN = `
  WITH RECURSIVE chain(parent, blob, position) AS (
    SELECT parent, blob, ?2 - 1 FROM links WHERE hash = ?1
    UNION ALL
    SELECT links.parent, links.blob, position - 1 FROM chain JOIN links ON links.id = chain.parent WHERE position > ?3
  )
  SELECT json_group_array(hash ORDER BY position) AS hashes
  FROM chain CROSS JOIN blobs ON blobs.id = chain.blob WHERE position < ?4`;

/** What a row costs beside its data: its hash twice, its uses, and SQLite's own bookkeeping. */
export const ROW_BYTES = 90;
const STAGED_LINKS = 32;
const ID_OF = { blobs: 'SELECT id FROM blobs WHERE hash = ?', links: 'SELECT id FROM links WHERE hash = ?' };

/**
 * `seq` is the last sequence number handed out. `open` is 1 until a clean stop. `counted` is 1 once every use of
 * content is noted; until then nothing is freed.
 */
type StateKey = 'upgraded' | 'seq' | 'open' | 'counted';

/** The rows that one transaction has already found or made. */
type RowIds = Map<Content | Conversation, number | undefined>;

/** What a commit notes beside its content, for the start after a crash. */
export interface Bookkeeping {
  seq: number;
  /** Runs whose files are about to change. */
  unsettled: Iterable<string>;
  /** Runs that have ended and are in the index. */
  settled: Iterable<string>;
}

/** Content by hash, and the chains over it. Where a link is stored, so are its message and all links before it. */
export class ContentDb {
  readonly db: Database;
  readonly reader: ContentReader;
  readonly uses: Uses;
  readonly deletions: DeletionLog;
  /** Rises with each `askRecount`, so that a count that was under way is not taken for the new one. */
  recountsAsked = 0;
  /** The room of the rows that were added since it was last taken. */
  #addedBytes = 0;

  constructor(db: Database) {
    this.db = db;
    this.reader = new ContentReader(db);
    this.uses = new Uses(db);
    this.deletions = new DeletionLog(db);
    db.transaction(() => {
      db.exec(SCHEMA);
      if (!this.state('counted') && !db.get('SELECT 1 FROM blobs')) this.setState('counted', 1);
    });
  }

  /** All or nothing. */
  commit(writes: readonly Write[], bookkeeping: Bookkeeping): void {
    // SQLite would go on writing to the deleted file, and the lines would name content that is gone at the next start.
    if (!existsSync(this.db.path)) throw new Error(`${this.db.path} was deleted; restart to record again`);
    const ids: RowIds = new Map();
    this.db.transaction(() => {
      for (const runId of bookkeeping.settled) this.db.run('DELETE FROM unsettled WHERE run = ?', runId);
      for (const runId of bookkeeping.unsettled) this.#unsettle(runId);
      for (const [runId, own] of Map.groupBy(writes, (write) => write.runId)) {
        this.#addFor(runId, new Set(own.flatMap(hashesNamedBy)), () => {
          for (const write of own) {
            for (const content of write.contents ?? []) if (content.json !== undefined) this.#putBlob(content, ids);
            for (const link of this.#missingLinks(write.conversation, ids)) this.#putLink(link, ids);
          }
        });
      }
      this.setState('seq', bookkeeping.seq);
    });
  }

  /** Stores the content of heavy writes ahead of their commit: in slices, and compressing large values off the thread. */
  async stage(writes: readonly Write[]): Promise<void> {
    const pace = createPacer();
    for (const { runId, contents = [], conversation } of writes) {
      const links = this.#missingLinks(conversation, new Map());
      for (const { hash, json = '' } of [...contents, ...links.map((link) => link.message)]) {
        if (json.length < LARGE_LENGTH || this.idOf('blobs', hash) !== undefined) continue;
        const data = await packLarge(json);
        this.db.transaction(() =>
          this.#addFor(runId, [hash], () => this.idOf('blobs', hash) ?? this.#insertBlob(hash, data)),
        );
      }
      for (let at = 0; at < links.length; at += STAGED_LINKS) {
        const ids: RowIds = new Map();
        const some = links.slice(at, at + STAGED_LINKS);
        const hashes = some.map((link) => link.hash);
        this.db.transaction(() =>
          this.#addFor(runId, hashes, () => {
            for (const link of some) this.#putLink(link, ids);
          }),
        );
        await pace();
      }
    }
  }

  /** Lets `put` store content, and notes that the run uses what the hashes name. */
  #addFor(runId: string, hashes: Iterable<string>, put: () => unknown): void {
    const folder = folderNameOf(runId);
    this.#addedBytes = 0;
    put();
    // If the run never gets its folder, the next start frees this.
    if (this.uses.find(folder) === undefined) this.#unsettle(runId);
    this.uses.add(folder, hashes, this.#addedBytes);
  }

  #unsettle(runId: string): void {
    this.db.run('INSERT OR IGNORE INTO unsettled VALUES (?)', runId);
  }

  /** For when the runs' files may name content that is not noted as theirs. */
  askRecount(): void {
    this.recountsAsked += 1;
    this.setState('counted', 0);
  }

  #insertBlob(hash: string, data: Packed): number {
    this.#addedBytes += ROW_BYTES + data.length;
    return this.db.run('INSERT INTO blobs (hash, data) VALUES (?, ?)', hash, data);
  }

  idOf(table: 'blobs' | 'links', hash: string): number | undefined {
    return this.db.get<{ id: number }>(ID_OF[table], hash)?.id;
  }

  #putBlob(content: Content, ids: RowIds): number | undefined {
    const { hash, json } = content;
    let id = ids.get(content) ?? this.idOf('blobs', hash);
    if (id === undefined && json !== undefined) id = this.#insertBlob(hash, pack(json));
    ids.set(content, id);
    return id;
  }

  /** First to last. */
  #missingLinks(tip: Conversation | undefined, ids: RowIds): UnstoredLink[] {
    const missing: UnstoredLink[] = [];
    for (const link of unstoredLinks(tip)) {
      if (ids.has(link.link) || this.idOf('links', link.hash) !== undefined) break;
      missing.push(link);
    }
    return missing.reverse();
  }

  #putLink({ link, hash, parent, message }: UnstoredLink, ids: RowIds): void {
    const blobId = this.#putBlob(message, ids);
    const parentId = parent.hash === undefined ? null : (ids.get(parent) ?? this.idOf('links', parent.hash));
    // A link over lost content would pass for whole, and keep a later write of the same conversation from repairing it.
    if (blobId === undefined || parentId === undefined) return;
    this.#addedBytes += ROW_BYTES;
    ids.set(link, this.db.run('INSERT INTO links (hash, parent, blob) VALUES (?, ?, ?)', hash, parentId, blobId));
  }

  messageHashes(ref: ContextRef, start: number, end: number): string[] {
    if (!ref.messages || start >= end) return [];
    // One text crosses from SQLite several times as fast as a row for each hash.
    const row = this.db.get<{ hashes: string }>(CHAIN, ref.messages, ref.length, start, end);
    return JSON.parse(row?.hashes ?? '[]') as string[];
  }

  state(key: StateKey): number {
    return this.db.get<{ value: number }>('SELECT value FROM state WHERE key = ?', key)?.value ?? 0;
  }

  setState(key: StateKey, value: number): void {
    this.db.run('INSERT OR REPLACE INTO state VALUES (?, ?)', key, value);
  }

  unsettledRuns(): string[] {
    return this.db.all<{ run: string }>('SELECT run FROM unsettled').map((row) => row.run);
  }

  get bytes(): number {
    return this.db.bytes;
  }

  close(): void {
    this.db.close();
  }
}
