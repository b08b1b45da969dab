import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { messageOf, UserError } from '../../../model/errors.ts';
import type { Write } from '../../../recording/write.ts';
import { createPacer } from '../../../util/pacer.ts';
import { diskIsLow, roomFor } from '../../disk-room.ts';
import type { FileArchive, ObjectLease, StoredObject } from '../../file-store.ts';
import { Background, type Pause } from '../background.ts';
import { isCorrupt } from '../database.ts';
import type { Extension, ExtensionHost } from '../extension.ts';
import { databasePath, sizeOf } from '../layout.ts';
import { compress, type EncodedObject, isSplit, joinedFrom, piecesOf } from './encoding.ts';
import { ObjectsDb } from './objects-db.ts';

const TIDY_DELAY_MS = 2000;
const FREED_AT_ONCE = 64;
/** Rebuilding a database holds up the process, for some seconds at this size. */
const MAX_REBUILT_BYTES = 512 * 1024 * 1024;

/** The contents of snapshots, in `files.db`. A store that never recorded a workspace does not have that file. */
export class DiskFileStore implements FileArchive, Extension {
  readonly #path: string;
  readonly #host: ExtensionHost;
  readonly #background = new Background();
  readonly #leases = new Set<Set<string>>();
  /** Most checkpoints name the same tree as the one before. */
  readonly #lastKept = new LRUCache<string, string>({ max: 1000 });
  readonly #openForks = new Set<string>();
  #opened: ObjectsDb | undefined;
  /** A crash can come between a run's deletion and the release of its snapshots. */
  #orphansChecked = false;

  constructor(host: ExtensionHost) {
    this.#path = databasePath(host.storeDir, 'files');
    this.#host = host;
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

  get forkBytes(): number {
    try {
      return this.#exists ? this.#objects.forkBytes() : 0;
    } catch {
      // A damaged file is reported when it is read, and must not fail the store's status.
      return 0;
    }
  }

  async read(hashes: readonly string[]): Promise<(Buffer | undefined)[]> {
    try {
      if (this.#exists) return await this.#objects.read(hashes);
    } catch (error) {
      // The runs themselves are whole, and must stay readable.
      if (!isCorrupt(error)) throw error;
      this.#host.warn(`${this.#path} is damaged. Restore it, or move it away to go on without the recorded files.`);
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
      put: (objects) => this.#put(objects, held),
      release: () => {
        if (this.#leases.delete(held) && held.size > 0) this.#freeLater();
      },
    };
  }

  async #put(objects: readonly StoredObject[], held: Set<string>): Promise<void> {
    const pace = createPacer();
    const added = new Map<string, EncodedObject>();
    /** What is stored already must stay until the rest is written, so it is held at once. */
    const isNew = (hash: string): boolean => {
      held.add(hash);
      return !added.has(hash) && this.#objects.idOf(hash) === undefined;
    };
    for (const object of objects) {
      if (!isNew(object.hash)) continue;
      const pieces: string[] = [];
      for (const piece of object.children.length === 0 && isSplit(object.data) ? piecesOf(object.data) : []) {
        if (isNew(piece.hash)) added.set(piece.hash, compress({ ...piece, children: [] }));
        pieces.push(piece.hash);
        await pace();
      }
      added.set(object.hash, pieces.length > 0 ? joinedFrom(object.hash, pieces) : compress(object));
      await pace();
    }
    if (added.size === 0) return;
    // All of it is written twice, first to the log and then to the database.
    const bytes = added.values().reduce((sum, { data }) => sum + data.length, 0);
    if (roomFor('snapshots', this.#path) <= 2 * bytes + sizeOf(`${this.#path}-wal`))
      throw diskIsLow('no files are stored');
    this.#objects.db.transaction(() => {
      for (const object of added.values()) this.#objects.insert(object);
    });
  }

  async *trees(): AsyncGenerator<{ runId: string; trees: string[] }> {
    for (const runId of this.#exists ? this.#runsWithRoots() : []) yield { runId, trees: this.#objects.treesOf(runId) };
  }

  async overwrite(listings: readonly StoredObject[]): Promise<void> {
    if (!this.#exists) return;
    await this.#background.run(async (pause) => {
      const objects = this.#objects;
      for (const listing of listings) {
        objects.db.transaction(() => objects.replace(compress(listing)));
        await pause();
      }
      await this.#collectGarbage(pause);
      // SQLite zeroes a row that is deleted, but not always the place that a row was once moved from.
      const { usedBytes } = objects.db;
      if (usedBytes < Math.min(MAX_REBUILT_BYTES, roomFor('forks', this.#path) / 2)) objects.db.exec('VACUUM');
      await objects.db.shrink(pause);
    });
  }

  /** Keeps each tree that a checkpoint names for as long as its run is stored. Never throws. */
  onWrite({ runId, run, patch, checkpoint }: Write): void {
    if (run?.mode === 'fork') this.#openForks.add(runId);
    if (typeof checkpoint?.workspace?.tree === 'string') this.#keep(runId, checkpoint.workspace.tree);
    if (((patch ?? run)?.status ?? 'running') !== 'running') this.#openForks.delete(runId);
  }

  #keep(runId: string, tree: string): void {
    if (this.#lastKept.get(runId) === tree || !this.#exists) return;
    try {
      this.#objects.addRoot(runId, tree, this.#openForks.has(runId));
      this.#lastKept.set(runId, tree);
    } catch (error) {
      this.#host.warn(`A snapshot of a workspace could not be kept: ${messageOf(error)}`);
    }
  }

  /** Frees what only these deleted runs used. Never rejects: what is left undone is taken up again. */
  async runsDeleted(runIds: readonly string[]): Promise<void> {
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
          if (!this.#host.hasRun(runId)) this.#objects.removeRoots(runId);
          await pause();
        }
        this.#orphansChecked = true;
        if (await this.#collectGarbage(pause)) await this.#objects.db.shrink(pause);
      });
    } catch (error) {
      if (this.#background.stopped) return;
      this.#orphansChecked = false;
      this.#host.warn(`The files of deleted runs cannot be freed yet: ${messageOf(error)}`);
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
