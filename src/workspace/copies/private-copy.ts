import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { messageOf, UserError } from '../../model/errors.ts';
import { LimitError } from '../../model/limit.ts';
import type { CopyLocation, KernelLimits, Snapshot } from '../../model/workspace.ts';
import type { Settings } from '../../settings.ts';
import { roomFor } from '../../store/disk-room.ts';
import type { FileStore, ObjectLease } from '../../store/file-store.ts';
import type { Logger } from '../../util/logger.ts';
import { StoredSnapshots } from '../snapshots/reader.ts';
import { Scanner } from '../snapshots/scanner.ts';
import { readFolder, readObjects } from '../snapshots/trees.ts';
import type { ScanOptions } from '../snapshots/walk.ts';
import type { PrivateCopy } from '../workspaces.ts';
import { removeTree } from './remove-tree.ts';
import type { TodaysFiles } from './todays-files.ts';
import { type TreeSource, TreeWriter } from './tree-writer.ts';
import { CopyWatch, DISK_LOW } from './watch.ts';

export interface CopyParts {
  /** The folder that holds every copy. */
  copiesDir: string;
  workspaceDir: string;
  hidden: readonly string[];
  store: FileStore;
  today: TodaysFiles;
  limits: Settings['copyLimits'];
  scanOptions: ScanOptions;
  logger: Logger;
  onRemoved(): void;
}

/** The copy as it is now, in plain data, which can cross to the gateway's process. */
export function locationOf(copy: CopyLocation): CopyLocation {
  const { rootDir, dir, workspaceDir, mountPoints, gitObjects, hidden, scratchDir, limits } = copy;
  return { rootDir, dir, workspaceDir, mountPoints, gitObjects, hidden, scratchDir, limits };
}

/** A private copy in a folder of its own. It starts empty: `moveTo` fills it. */
export class FolderCopy implements PrivateCopy {
  readonly rootDir: string;
  readonly dir: string;
  readonly scratchDir: string;
  readonly workspaceDir: string;
  readonly hidden: string[];
  mountPoints: string[] = [];
  gitObjects: { source: string; target: string }[] = [];
  readonly #parts: CopyParts;
  readonly #ownDir: string;
  readonly #lease: ObjectLease;
  readonly #scanner: Scanner;
  readonly #watch: CopyWatch;
  #isEmpty = true;
  /** Why the files that the copy was given may be wrong. What is made of them may be, too. */
  #inexact: string | undefined;
  readonly #jobs = new PQueue({ concurrency: 1 });
  #removed: Promise<void> | undefined;

  constructor(parts: CopyParts) {
    mkdirSync(parts.copiesDir, { recursive: true, mode: 0o700 });
    this.#parts = parts;
    this.#ownDir = realpathSync.native(mkdtempSync(join(parts.copiesDir, 'copy-')));
    this.rootDir = join(this.#ownDir, 'root');
    this.dir = join(this.rootDir, 'files');
    this.scratchDir = join(this.#ownDir, 'scratch');
    this.workspaceDir = parts.workspaceDir;
    this.hidden = [...parts.hidden];
    mkdirSync(this.dir, { recursive: true });
    mkdirSync(this.scratchDir);
    this.#lease = parts.store.lease();
    this.#scanner = new Scanner(this.dir, parts.store, { ...parts.scanOptions, standIns: parts.today.standIns });
    this.#watch = new CopyWatch(this.#ownDir, this, parts.limits);
  }

  get limits(): KernelLimits {
    return this.#watch.kernelLimits;
  }

  get overLimit(): AbortSignal {
    return this.#watch.signal;
  }

  checkLimits(): Promise<void> {
    return this.#watch.check();
  }

  killCommands(): Promise<void> {
    return this.#watch.killCommands();
  }

  scan(): Promise<Snapshot> {
    return this.#inTurn(async () => {
      const { tree } = await this.#scanner.scan(this.#lease);
      return this.#inexact === undefined ? { tree } : { tree, inexact: this.#inexact };
    });
  }

  moveTo({ tree, inexact }: Snapshot): Promise<void> {
    const { store, today } = this.#parts;
    const source: TreeSource = {
      folder: (hash) => readFolder(store, hash),
      files: async (hashes) => {
        if (roomFor('forks', this.dir) === 0) throw new LimitError(DISK_LOW);
        return readObjects(store, hashes);
      },
      placed: (entry, at, siblings) => today.placed(entry, at, siblings),
    };
    return this.#inTurn(async () => {
      await this.#lease.hold(tree);
      const current = this.#isEmpty ? undefined : (await this.#scanner.scan(this.#lease)).tree;
      this.#isEmpty = false;
      this.#inexact = inexact;
      if (current === tree) return;
      const snapshots = new StoredSnapshots(store);
      await today.keepOnly(async (path) => {
        const entry = await snapshots.entry(tree, path);
        return entry?.kind === 'left_out' && entry.path === path;
      });
      const writer = new TreeWriter(source);
      await (current ? writer.change(this.dir, current, tree) : writer.fill(this.dir, tree));
      // A stand-in may have come or gone with no trace in its folder's times.
      this.#scanner.relistFolders();
    });
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    if (this.#removed) return Promise.reject(new UserError('UNAVAILABLE', "The fork's private copy was removed."));
    return this.#jobs.add(() => job().finally(() => Object.assign(this, this.#parts.today.mountsIn(this.dir))));
  }

  remove(): Promise<void> {
    this.#removed ??= Promise.all([this.#watch.close(), this.#jobs.onIdle()])
      .then(() => removeTree(this.#ownDir))
      .catch((error: unknown) => {
        this.#parts.logger.warn(`A fork's private copy stays until the next start: ${messageOf(error)}`);
      })
      .then(() => {
        this.#lease.release();
        this.#parts.onRemoved();
      });
    return this.#removed;
  }
}
