import { LRUCache } from 'lru-cache';
import { paceReading } from '../background.ts';
import type { Database } from '../database.ts';
import { isGzip, type Packed, unpack, unpackGzips, unpackNow } from './codec.ts';

const CACHED_CHARACTERS = 8 * 1024 * 1024;
/** Asking for rows together is three times as fast as one by one. In larger groups, this thread waits for the first. */
const GROUP_SIZE = 96;
/** Enough to keep another core busy, while leaving room in Node's thread pool. */
const GROUPS_AHEAD = 2;
/** A larger value is fetched by itself, so that no one query holds the event loop. */
const SMALL_BYTES = 16 * 1024;

const SMALL_BLOBS = `
  SELECT key, iif(length(data) <= ${SMALL_BYTES}, data, NULL) AS data
  FROM json_each(?) CROSS JOIN blobs ON hash = value`;
const ONE_BLOB = 'SELECT data FROM blobs WHERE hash = ?';

/** One value on its way from the disk. `data` is null if it is too large to come with its group. */
interface Wanted {
  hash: string;
  json: string | undefined;
  data?: Packed | null;
}

/** Reads content by its hash, through a cache. The next groups are decompressed off the thread while one is converted. */
export class ContentReader {
  readonly #db: Database;
  readonly #cache = new LRUCache<string, string>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (json) => json.length + 100,
  });

  #forgotten = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  /** What `convert` makes of the JSON text under each hash, or undefined where that is missing or damaged. */
  async read<T>(
    hashes: readonly string[],
    convert: (json: string) => T,
    signal?: AbortSignal,
  ): Promise<(T | undefined)[]> {
    const results: (T | undefined)[] = [];
    const forgotten = this.#forgotten;
    const ahead: Promise<Wanted[]>[] = [];
    for (let next = 0; results.length < hashes.length; ) {
      for (; next < hashes.length && ahead.length <= GROUPS_AHEAD; next += GROUP_SIZE) {
        ahead.push(this.#fetch(hashes.slice(next, next + GROUP_SIZE)));
      }
      for (const wanted of (await ahead.shift()) ?? []) {
        await paceReading();
        signal?.throwIfAborted();
        const { hash, data } = wanted;
        const json = wanted.json ?? (data === undefined ? undefined : await this.#unpackOne(hash, data));
        // What was freed while it was being decoded must not come back through the cache.
        if (json !== undefined && data !== undefined && forgotten === this.#forgotten) this.#cache.set(hash, json);
        results.push(json === undefined ? undefined : convert(json));
      }
    }
    return results;
  }

  /** For a small value that is needed at once. It passes the cache by. */
  readNow(hash: string): string | undefined {
    const data = this.#db.get<{ data: Packed }>(ONE_BLOB, hash)?.data;
    return data === undefined ? undefined : unpackNow(hash, data);
  }

  forget(hash: string): void {
    this.#cache.delete(hash);
    this.#forgotten += 1;
  }

  /** Throws at once or not at all, so the promise can wait its turn with no handler. */
  #fetch(hashes: string[]): Promise<Wanted[]> {
    const group: Wanted[] = hashes.map((hash) => ({ hash, json: this.#cache.get(hash) }));
    if (group.every(({ json }) => json !== undefined)) return Promise.resolve(group);
    const asked = JSON.stringify(group.map(({ hash, json }) => (json === undefined ? hash : null)));
    for (const { key, data } of this.#db.all<{ key: number; data: Packed | null }>(SMALL_BLOBS, asked)) {
      const wanted = group[key];
      if (wanted) wanted.data = data;
    }
    const gzips = group.filter((wanted): wanted is Wanted & { data: Uint8Array } => isGzip(wanted.data));
    return unpackGzips(gzips.map(({ data }) => data)).then((jsons) => {
      for (const [n, wanted] of gzips.entries()) wanted.json = jsons[n];
      return group;
    });
  }

  async #unpackOne(hash: string, fetched: Packed | null): Promise<string | undefined> {
    const data = fetched ?? this.#db.get<{ data: Packed }>(ONE_BLOB, hash)?.data;
    return data === undefined ? undefined : unpack(hash, data);
  }
}
