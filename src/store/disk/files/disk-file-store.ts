import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { messageOf, UserError } from '../../../model/errors.ts';
import type { FileStore, ObjectLease } from '../../file-store.ts';
import { Background, type Pause } from '../background.ts';
import { isCorrupt } from '../database.ts';
import { sizeOf } from '../layout.ts';
import { ObjectsDb } from './objects-db.ts';

const TIDY_DELAY_MS = 2000;
const FREED_AT_ONCE = 64;

export interface DiskFileStoreOptions {
  /** True for a run that is still queued, too. */
  runExists(runId: string): boolean;
  warn(message: string): void;
}

/** The contents of snapshots, in `files.db`. A store that never recorded a workspace does not have that file. */
export class DiskFileStore implements FileStore {
  readonly #path: string;
  readonly #options: DiskFileStoreOptions;
  readonly #background = new Background();
  readonly #leases = new Set<Set<string>>();
  /** Most checkpoints name the same tree as the one before. */
  readonly #lastKept = new LRUCache<string, string>({ max: 1000 });
  #opened: ObjectsDb | undefined;
  /** A crash can come between a run's deletion and the release of its snapshots. */
  #orphansChecked = false;

  constructor(storeDir: string, options: DiskFileStoreOptions) {
    this.#path = join(storeDir, '.store', 'files.db');
    this.#options = options;
    if (this.#exists) this.#freeLater();
  }

  get #exists(): boolean {
    return this.#opened !== undefined || existsSync(this.#path);
  }

  get #objects(): ObjectsDb {
    if (this.#background.stopped) throw new UserError('UNAVAILABLE', 'The store is closed.');
    this.#opened ??= new ObjectsDb(this.#path);
    return this.#opened;
  }

  get bytes(): number {
    return sizeOf(this.#path) + sizeOf(`${this.#path}-wal`);
  }

  async read(hashes: readonly string[]): Promise<(Buffer | undefined)[]> {
    try {
      if (this.#exists) return this.#objects.read(hashes);
    } catch (error) {
      // The runs themselves are whole, and must stay readable.
      if (!isCorrupt(error)) throw error;
      this.#options.warn(`${this.#path} is damaged. Restore it, or move it away to go on without the recorded files.`);
    }
    return hashes.map(() => undefined);
  }

  lease(): ObjectLease {
    const held = new Set<string>();
    this.#leases.add(held);
    return {
      hold: async (hash) => {
        held.add(hash);
        return this.#exists && this.#objects.idOf(hash) !== undefined;
      },
      put: async (objects) => {
        this.#objects.db.transaction(() => {
          for (const object of objects) this.#objects.insert(object);
        });
        for (const { hash } of objects) held.add(hash);
      },
      release: () => {
        if (this.#leases.delete(held) && held.size > 0) this.#freeLater();
      },
    };
  }

  /** Keeps a tree for as long as the run is stored. Never throws. */
  keep(runId: string, tree: string): void {
    if (this.#lastKept.get(runId) === tree || !this.#exists) return;
    try {
      this.#objects.addRoot(runId, tree);
      this.#lastKept.set(runId, tree);
    } catch (error) {
      this.#options.warn(`A snapshot of a workspace could not be kept: ${messageOf(error)}`);
    }
  }

  /** Frees what only these deleted runs used. Never rejects: what is left undone is taken up again. */
  async releaseRuns(runIds: readonly string[]): Promise<void> {
    for (const runId of runIds) this.#lastKept.delete(runId);
    await this.#free(runIds);
  }

  #freeLater(): void {
    this.#background.later(TIDY_DELAY_MS, () => void this.#free([]));
  }

  async #free(runIds: readonly string[]): Promise<void> {
    if (!this.#exists) return;
    try {
      await this.#background.run(async (pause) => {
        for (const runId of this.#orphansChecked ? runIds : this.#runsWithRoots()) {
          if (!this.#options.runExists(runId)) this.#objects.removeRoots(runId);
          await pause();
        }
        this.#orphansChecked = true;
        if (await this.#collectGarbage(pause)) await this.#objects.db.shrink(pause);
      });
    } catch (error) {
      if (this.#background.stopped) return;
      this.#orphansChecked = false;
      this.#options.warn(`The files of deleted runs cannot be freed yet: ${messageOf(error)}`);
    }
  }

  *#runsWithRoots(): Generator<string> {
    for (let runId = this.#objects.runAfter(''); runId !== undefined; runId = this.#objects.runAfter(runId)) {
      yield runId;
    }
  }

  /** Gives whether anything was freed. */
  async #collectGarbage(pause: Pause): Promise<boolean> {
    const objects = this.#objects;
    let below = Number.MAX_SAFE_INTEGER;
    let freedAny = false;
    for (;;) {
      const rows = objects.unreferencedBelow(below, FREED_AT_ONCE);
      const last = rows.at(-1);
      if (!last) return freedAny;
      const garbage = rows.filter(({ hash }) => !this.#leases.values().some((held) => held.has(hash)));
      objects.db.transaction(() => {
        for (const { id } of garbage) objects.remove(id);
      });
      // What was just removed may have had children within this page.
      if (garbage.length === 0) below = last.id;
      else freedAny = true;
      await pause();
    }
  }

  /** The returned function gives about how much room a run's snapshots take, less what earlier calls counted. */
  measurer(): (runId: string) => Promise<number> {
    if (!this.#exists) return async () => 0;
    const objects = this.#objects;
    const pause = this.#background.pauser();
    const overhead = objects.db.usedBytes / Math.max(1, objects.totalBytes());
    const counted = new Set<number>();
    return async (runId) => {
      let total = 0;
      const waiting = objects.rootsOf(runId);
      for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
        if (counted.has(id)) continue;
        counted.add(id);
        const { bytes, children } = objects.describe(id);
        total += bytes;
        for (const child of children) waiting.push(child);
        await pause();
      }
      return Math.round(total * overhead);
    };
  }

  async close(): Promise<void> {
    await this.#background.stop();
    this.#opened?.db.close();
  }
}
