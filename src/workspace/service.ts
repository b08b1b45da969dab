import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { messageOf, UserError } from '../model/errors.ts';
import type { ChangedFile } from '../model/fork-config.ts';
import type { FileChange, Snapshot } from '../model/workspace.ts';
import type { Settings } from '../settings.ts';
import type { Store } from '../store/contracts/store.ts';
import type { FileStore, ObjectLease } from '../store/file-store.ts';
import type { Logger } from '../util/logger.ts';
import { FolderCopy } from './copies/private-copy.ts';
import { removeTree } from './copies/remove-tree.ts';
import { TodaysFiles } from './copies/todays-files.ts';
import { WorkspaceTracker } from './live/tracker.ts';
import { compilePatterns } from './snapshots/ignore-rules.ts';
import { type Patch, patchFor, patchTree } from './snapshots/patch.ts';
import { isWithin, NotRecorded, PrivatePaths, realPathOf } from './snapshots/private-paths.ts';
import { StoredSnapshots } from './snapshots/reader.ts';
import { Scanner, type ScanResult } from './snapshots/scanner.ts';
import type { ScanOptions } from './snapshots/walk.ts';
import type { PrivateCopy, Workspaces } from './workspaces.ts';

/** Each takes memory in proportion to its workspace. One that was dropped has to read every file again. */
const REMEMBERED_WORKSPACES = 8;
const CLOSING_WAIT_MS = 1000;
/** Long enough for a fork to write the checkpoint that keeps the tree from then on. */
const FRESH_SCAN_KEPT_MS = 60_000;

export interface WorkspaceServiceParts {
  /** It may be opened later. */
  store: Pick<Store, 'files' | 'awaitBeforeReading'>;
  /** `workspace` is read at each scan, since an exclusion applies from the moment that it is saved. */
  settings: Pick<Settings, 'workspace' | 'storeDir' | 'copyLimits'>;
  /** OpenClaw's state folder. */
  stateDir?: string;
  /** Anything else that must never be recorded or mounted, such as a config file. */
  privatePaths?: readonly string[];
  logger: Logger;
}

/** Records workspaces, reads their snapshots, and makes private copies. */
export class WorkspaceService extends StoredSnapshots implements Workspaces {
  readonly tracker: WorkspaceTracker;
  readonly files: FileStore;
  readonly #parts: WorkspaceServiceParts;
  readonly #copiesDir: string;
  readonly #scanners = new LRUCache<string, Scanner>({ max: REMEMBERED_WORKSPACES });
  readonly #copies = new Set<PrivateCopy>();
  readonly #closing = new AbortController();
  #knownPrivatePaths: PrivatePaths | undefined;
  #leftoversRemoved: Promise<void> | undefined;

  constructor(parts: WorkspaceServiceParts) {
    const files: FileStore = {
      read: (hashes) => parts.store.files.read(hashes),
      lease: () => parts.store.files.lease(),
    };
    super(files);
    this.files = files;
    this.#parts = parts;
    this.#copiesDir = join(parts.settings.storeDir, '.store', 'copies');
    this.tracker = new WorkspaceTracker({
      lease: files.lease,
      scan: (workspaceDir, lease) => this.#scan(workspaceDir, lease),
    });
    parts.store.awaitBeforeReading(() => this.tracker.heldWrites());
  }

  /** Call this once the store is ours alone. It removes the copies that a crash left, and never rejects. */
  start(): Promise<void> {
    this.#leftoversRemoved ??= this.#removeLeftovers();
    return this.#leftoversRemoved;
  }

  async #removeLeftovers(): Promise<void> {
    try {
      const names = existsSync(this.#copiesDir) ? readdirSync(this.#copiesDir) : [];
      for (const name of names) await removeTree(join(this.#copiesDir, name));
    } catch (error) {
      this.#parts.logger.warn(`The private copies of earlier forks could not be removed: ${messageOf(error)}`);
    }
  }

  /** Real paths can be told only once the store's folder exists. */
  get #privatePaths(): PrivatePaths {
    const { settings, stateDir, privatePaths } = this.#parts;
    this.#knownPrivatePaths ??= new PrivatePaths(settings.storeDir, stateDir, privatePaths);
    return this.#knownPrivatePaths;
  }

  #scanOptions(workspaceDir: string): ScanOptions {
    const { maxFiles, maxSizeMb, maxFileSizeMb, exclude } = this.#parts.settings.workspace;
    return {
      workspaceDir,
      maxFiles,
      maxSizeMb,
      maxFileSizeMb,
      exclude: exclude.length > 0 ? compilePatterns(exclude) : undefined,
      privatePaths: this.#privatePaths.all.filter((path) => isWithin(path, workspaceDir)),
    };
  }

  async #scan(workspaceDir: string, lease: ObjectLease): Promise<ScanResult> {
    const { record, exclude } = this.#parts.settings.workspace;
    if (!record) throw new NotRecorded('The option workspace.record is off.');
    const dir = this.#privatePaths.admit(workspaceDir);
    const key = JSON.stringify([dir, exclude]);
    const scanner =
      this.#scanners.get(key) ?? new Scanner(dir, this.files, this.#scanOptions(dir), this.#closing.signal);
    this.#scanners.set(key, scanner);
    return scanner.scan(lease);
  }

  async scanToday(workspaceDir: string): Promise<Snapshot | undefined> {
    const lease = this.files.lease();
    try {
      const { tree } = await this.#scan(workspaceDir, lease);
      return { tree };
    } catch {
      return undefined;
    } finally {
      setTimeout(() => lease.release(), FRESH_SCAN_KEPT_MS).unref();
    }
  }

  async patched(snapshot: Snapshot, patches: readonly Patch[]): Promise<Snapshot> {
    const lease = this.files.lease();
    setTimeout(() => lease.release(), FRESH_SCAN_KEPT_MS).unref();
    return { ...snapshot, tree: await patchTree(this.files, lease, snapshot.tree, patches) };
  }

  async withFiles(snapshot: Snapshot, files: readonly ChangedFile[]): Promise<Snapshot> {
    const lease = this.files.lease();
    try {
      const patches: Patch[] = [];
      for (const file of files) patches.push(await patchFor(file, await this.entry(snapshot.tree, file.path), lease));
      return await this.patched(snapshot, patches);
    } finally {
      lease.release();
    }
  }

  async changedSince(snapshot: Snapshot, workspaceDir: string): Promise<FileChange[] | undefined> {
    const lease = this.files.lease();
    try {
      return await this.changes(snapshot.tree, (await this.#scan(workspaceDir, lease)).tree);
    } catch {
      return undefined;
    } finally {
      lease.release();
    }
  }

  #todaysFiles(workspaceDir: string): TodaysFiles {
    try {
      return new TodaysFiles(this.#privatePaths.admit(workspaceDir), this.#privatePaths.all);
    } catch {
      return new TodaysFiles(undefined, []);
    }
  }

  async takenFromToday(snapshot: Snapshot, workspaceDir: string): Promise<string[]> {
    const today = this.#todaysFiles(workspaceDir);
    const entries = await this.list(snapshot.tree);
    return entries.filter((entry) => entry.kind === 'left_out' && today.sourceFor(entry)).map(({ path }) => path);
  }

  async checkOut(snapshot: Snapshot, { workspaceDir }: { workspaceDir: string }): Promise<PrivateCopy> {
    if (this.#closing.signal.aborted) throw new UserError('UNAVAILABLE', 'The debugger is stopping.');
    // This lists the leftovers at once, so it cannot take a new copy for one.
    void this.start();
    const copy: PrivateCopy = new FolderCopy({
      copiesDir: this.#copiesDir,
      workspaceDir,
      hidden: this.#privatePaths.all,
      store: this.files,
      today: this.#todaysFiles(workspaceDir),
      scanOptions: { ...this.#scanOptions(realPathOf(workspaceDir)), privatePaths: [] },
      limits: this.#parts.settings.copyLimits,
      logger: this.#parts.logger,
      onRemoved: () => this.#copies.delete(copy),
    });
    this.#copies.add(copy);
    try {
      await copy.moveTo(snapshot);
      return copy;
    } catch (error) {
      await copy.remove();
      throw error;
    }
  }

  /** Writes the checkpoints that wait for a scan, and removes the copies. Call this before the store closes. */
  async close(): Promise<void> {
    await Promise.race([this.tracker.heldWrites(), sleep(CLOSING_WAIT_MS, undefined, { ref: false })]);
    this.tracker.stopWaiting();
    this.#closing.abort();
    await Promise.all([this.#leftoversRemoved, ...[...this.#copies].map((copy) => copy.remove())]);
  }
}
