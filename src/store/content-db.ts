import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { ContextRef } from '../model/checkpoint.ts';
import { createPacer } from '../util/pacer.ts';
import type { ConversationEntry, Write } from './backend.ts';
import type { Content, Conversation } from './content.ts';
import { Database } from './database.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, data NOT NULL);
  CREATE TABLE IF NOT EXISTS links (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, parent INTEGER, blob INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS unsettled (run TEXT PRIMARY KEY) WITHOUT ROWID`;

const CHAIN = `
  WITH RECURSIVE chain(parent, blob, position) AS (
    SELECT parent, blob, ?2 - 1 FROM links WHERE hash = ?1
    UNION ALL
    SELECT links.parent, links.blob, position - 1 FROM chain JOIN links ON links.id = chain.parent WHERE position > ?3
  )
  SELECT hash FROM chain JOIN blobs ON blobs.id = chain.blob WHERE position < ?4 ORDER BY position`;

/** Shorter text does not shrink. */
const MIN_COMPRESSED_LENGTH = 256;
const CACHED_CHARACTERS = 8 * 1024 * 1024;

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
  readonly #db: Database;
  readonly #cache = new LRUCache<string, string>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (json) => json.length + 100,
  });

  constructor(path: string) {
    this.#db = new Database(path, SCHEMA);
  }

  /** All or nothing. */
  commit(writes: readonly Write[], bookkeeping: Bookkeeping): void {
    const contents: Content[] = [];
    const links: Conversation[] = [];
    this.#db.transaction(() => {
      for (const write of writes) {
        for (const content of write.contents ?? []) {
          if (content.json !== undefined) this.#putBlob(content, contents);
        }
        if (write.conversation?.unstored) this.#putChain(write.conversation, contents, links);
      }
      for (const runId of bookkeeping.settled) this.#db.run('DELETE FROM unsettled WHERE run = ?', runId);
      for (const runId of bookkeeping.unsettled) this.#db.run('INSERT OR IGNORE INTO unsettled VALUES (?)', runId);
      this.setState('seq', bookkeeping.seq);
    });
    for (const content of contents) content.json = undefined;
    for (const link of links) link.unstored = undefined;
  }

  #putBlob(content: Content, written: Content[]): number {
    written.push(content);
    const known = this.#db.get<{ id: number }>('SELECT id FROM blobs WHERE hash = ?', content.hash);
    if (known) return known.id;
    // Content that was stored once and is gone now. The row keeps the chain whole; reading it reports the loss.
    const json = content.json ?? '';
    const data = json.length < MIN_COMPRESSED_LENGTH ? json : zstdCompressSync(json);
    return this.#db.run('INSERT INTO blobs (hash, data) VALUES (?, ?)', content.hash, data);
  }

  #putChain(tip: Conversation, contents: Content[], links: Conversation[]): void {
    const missing: { hash: string; message: Content }[] = [];
    let parentId: number | undefined;
    for (let link = tip; link.hash !== undefined; ) {
      links.push(link);
      parentId = this.#db.get<{ id: number }>('SELECT id FROM links WHERE hash = ?', link.hash)?.id;
      if (parentId !== undefined || !link.unstored) break;
      missing.push({ hash: link.hash, message: link.unstored.message });
      link = link.unstored.parent;
    }
    for (const { hash, message } of missing.reverse()) {
      const blobId = this.#putBlob(message, contents);
      parentId = this.#db.run(
        'INSERT INTO links (hash, parent, blob) VALUES (?, ?, ?)',
        hash,
        parentId ?? null,
        blobId,
      );
    }
  }

  /** The JSON text, or undefined if it is missing or damaged. */
  read(hash: string): string | undefined {
    const cached = this.#cache.get(hash);
    if (cached !== undefined) return cached;
    const json = decode(
      this.#db.get<{ data: string | Uint8Array }>('SELECT data FROM blobs WHERE hash = ?', hash)?.data,
    );
    if (json !== undefined) this.#cache.set(hash, json);
    return json;
  }

  async readAll(hashes: readonly string[]): Promise<(string | undefined)[]> {
    const pace = createPacer();
    const texts: (string | undefined)[] = [];
    for (const hash of hashes) {
      texts.push(this.read(hash));
      await pace();
    }
    return texts;
  }

  async conversation(ref: ContextRef, start: number, end: number): Promise<ConversationEntry[]> {
    if (!ref.messages || start >= end) return [];
    const hashes = this.#db.all<{ hash: string }>(CHAIN, ref.messages, ref.length, start, end).map((row) => row.hash);
    const texts = await this.readAll(hashes);
    return hashes.map((hash, at) => ({ hash, json: texts[at] }));
  }

  state(key: 'seq' | 'open'): number {
    return this.#db.get<{ value: number }>('SELECT value FROM state WHERE key = ?', key)?.value ?? 0;
  }

  setState(key: 'seq' | 'open', value: number): void {
    this.#db.run('INSERT OR REPLACE INTO state VALUES (?, ?)', key, value);
  }

  unsettledRuns(): string[] {
    return this.#db.all<{ run: string }>('SELECT run FROM unsettled').map((row) => row.run);
  }

  get bytes(): number {
    return this.#db.bytes;
  }

  close(): void {
    this.#db.close();
  }
}

function decode(data: string | Uint8Array | undefined): string | undefined {
  if (data === undefined || typeof data === 'string') return data || undefined;
  try {
    return zstdDecompressSync(data).toString();
  } catch {
    return undefined;
  }
}
