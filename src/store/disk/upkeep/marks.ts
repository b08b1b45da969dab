import { type Conversation, unstoredLinks } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import type { Pause } from '../background.ts';
import type { ContentDb } from '../content/content-db.ts';
import type { RunFiles } from '../runs/run-files.ts';

/** What a row costs beside its data: its hash twice, and SQLite's own bookkeeping. */
const ROW_BYTES = 70;
const PAGE = 200;

type Table = 'links' | 'blobs';

interface Row {
  id: number;
  hash: string;
  bytes: number;
}

/** One bit a row. */
class IdSet {
  #bits = new Uint8Array(1024);

  has(id: number): boolean {
    return ((this.#bits[Math.floor(id / 8)] ?? 0) & (1 << (id % 8))) !== 0;
  }

  add(id: number): void {
    const at = Math.floor(id / 8);
    if (at >= this.#bits.length) {
      const larger = new Uint8Array(at * 2);
      larger.set(this.#bits);
      this.#bits = larger;
    }
    this.#bits[at] = (this.#bits[at] ?? 0) | (1 << (id % 8));
  }
}

/**
 * One round of mark and sweep over the content. It goes by the runs' files, never by an index, so nothing that can be
 * stale decides what is freed. Recording goes on meanwhile: each write must be shown to `protect` before it is made.
 */
export class Marks {
  readonly #content: ContentDb;
  readonly #files: RunFiles;
  readonly #pause: Pause;
  readonly #marked = { links: new IdSet(), blobs: new IdSet() };
  /** Named by writes during this round. They may have no row yet, so they are kept by hash. */
  readonly #protected = new Set<string>();
  readonly #unvisited: string[] = [];
  readonly #walked = new WeakSet<Conversation>();

  constructor(content: ContentDb, files: RunFiles, pause: Pause) {
    this.#content = content;
    this.#files = files;
    this.#pause = pause;
  }

  protect({ contents = [], conversation, checkpoint, run, patch }: Write): void {
    const { system, tools, messages } = checkpoint?.context ?? {};
    const hashes = [
      ...[system, tools, messages, conversation?.hash, ...Object.values(checkpoint?.refs ?? {})],
      ...[run?.prompt?.ref, run?.reply?.ref, patch?.prompt?.ref, patch?.reply?.ref],
      ...contents.map((content) => content.hash),
    ];
    for (const { hash, parent, message } of unstoredLinks(conversation)) {
      hashes.push(hash, parent.hash, message.hash);
      if (this.#walked.has(parent)) break;
      this.#walked.add(parent);
    }
    for (const hash of hashes) {
      if (typeof hash !== 'string' || this.#protected.has(hash)) continue;
      this.#protected.add(hash);
      this.#unvisited.push(hash);
    }
  }

  /** Marks all that a run's folder names. Gives the bytes that were not marked before. */
  async markFolder(name: string): Promise<number> {
    const seen = new Set<string>();
    let bytes = 0;
    for (const hash of this.#files.hashesIn(name)) {
      if (!seen.has(hash)) bytes += await this.#mark(hash);
      seen.add(hash);
    }
    await this.#pause();
    return bytes;
  }

  async #mark(hash: string): Promise<number> {
    const { db } = this.#content;
    const blob = this.#content.idOf('blobs', hash);
    let bytes = blob === undefined ? 0 : this.#markBlob(blob);
    let id = blob === undefined ? this.#content.idOf('links', hash) : undefined;
    await this.#pause();
    while (id !== undefined && !this.#marked.links.has(id)) {
      const link = db.get<{ parent: number | null; blob: number }>('SELECT parent, blob FROM links WHERE id = ?', id);
      if (!link) break;
      this.#marked.links.add(id);
      bytes += ROW_BYTES + this.#markBlob(link.blob);
      id = link.parent ?? undefined;
      await this.#pause();
    }
    return bytes;
  }

  #markBlob(id: number): number {
    if (this.#marked.blobs.has(id)) return 0;
    this.#marked.blobs.add(id);
    const row = this.#content.db.get<{ n: number }>('SELECT octet_length(data) AS n FROM blobs WHERE id = ?', id);
    return ROW_BYTES + (row?.n ?? 0);
  }

  /** Newest first: a link goes before the one that it follows, so a crash leaves every stored chain whole. */
  #page(table: Table, before: number): Row[] {
    const bytes = table === 'blobs' ? 'octet_length(data)' : '0';
    const sql = `SELECT id, hash, ${bytes} AS bytes FROM ${table} WHERE id < ? ORDER BY id DESC LIMIT ${PAGE}`;
    return this.#content.db.all<Row>(sql, before);
  }

  /** The bytes of all content, marked or not, counted as `markFolder` counts them. */
  async totalBytes(): Promise<number> {
    let total = 0;
    for (const table of ['links', 'blobs'] as const) {
      for (let rows = this.#page(table, Infinity); rows.length > 0; rows = this.#page(table, rows.at(-1)?.id ?? 0)) {
        for (const row of rows) total += ROW_BYTES + row.bytes;
        await this.#pause();
      }
    }
    return total;
  }

  /** Deletes what is not marked. Gives false if it had to stop because `allowed` no longer held. */
  async sweep(allowed: () => boolean): Promise<boolean> {
    const { db } = this.#content;
    for (const table of ['links', 'blobs'] as const) {
      for (let before: number | undefined = Infinity; before !== undefined; await this.#pause()) {
        for (let hash = this.#unvisited.pop(); hash !== undefined; hash = this.#unvisited.pop()) await this.#mark(hash);
        if (!allowed()) return false;
        const rows = this.#page(table, before);
        db.transaction(() => {
          for (const { id, hash } of rows) {
            if (this.#marked[table].has(id) || this.#protected.has(hash)) continue;
            db.run(`DELETE FROM ${table} WHERE id = ?`, id);
            this.#content.reader.forget(hash);
          }
        });
        before = rows.at(-1)?.id;
      }
    }
    return true;
  }
}
