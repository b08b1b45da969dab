import { lstatSync } from 'node:fs';
import PQueue from 'p-queue';
import { MIB } from '../../client/amounts.ts';
import type { TreeEntry } from '../../model/workspace.ts';
import type { FileStore, ObjectLease, StoredObject } from '../../store/file-store.ts';
import { createPacer } from '../../util/pacer.ts';
import { holdsCredentials } from './credentials.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { NotRecorded } from './private-paths.ts';
import { isDenied, isGone, readRegularFile, ScanNode } from './scan-node.ts';
import { encodeFolder, fileObject } from './trees.ts';
import { leaveOut, type ScanOptions, Walk } from './walk.ts';

const BATCH_OBJECTS = 256;
const BATCH_BYTES = MIB;

export interface ScanResult {
  tree: string;
  /** The latest change to any recorded file or folder. The tree is how the files stood from then on. */
  newestChange: number;
}

/** Makes snapshots of one folder, one at a time. It only ever reads there. */
export class Scanner {
  readonly #dir: string;
  readonly #store: FileStore;
  readonly #options: ScanOptions;
  readonly #signal: AbortSignal | undefined;
  readonly #rules = IgnoreRules.defaults('');
  #root: ScanNode | undefined;
  readonly #scans = new PQueue({ concurrency: 1 });
  #next: { result: Promise<ScanResult>; leases: ObjectLease[] } | undefined;

  /** `dir` is a real path. */
  constructor(dir: string, store: FileStore, options: ScanOptions, signal?: AbortSignal) {
    this.#dir = dir;
    this.#store = store;
    this.#options = options;
    this.#signal = signal;
  }

  /** Gives a scan that begins after this call, and adds its tree to the lease. Callers who wait share the next one. */
  scan(lease: ObjectLease): Promise<ScanResult> {
    if (!this.#next) {
      const leases: ObjectLease[] = [];
      const result = this.#scans.add(async () => {
        // An idle queue starts a job at once, before its caller has added a lease.
        await Promise.resolve();
        this.#next = undefined;
        return this.#scan(leases);
      });
      this.#next = { result, leases };
    }
    this.#next.leases.push(lease);
    return this.#next.result;
  }

  /** Has the next scan list every folder again. Call this between scans. */
  relistFolders(): void {
    const forget = (folder: ScanNode): void => {
      folder.forget();
      for (const child of folder.children) if (child.isFolder) forget(child);
    };
    if (this.#root) forget(this.#root);
  }

  async #scan(callers: readonly ObjectLease[]): Promise<ScanResult> {
    const lease = this.#store.lease();
    const pace = createPacer();
    const pause = (): Promise<void> | undefined => {
      this.#signal?.throwIfAborted();
      return pace();
    };
    try {
      const root = await this.#takeRoot(lease);
      const walk = new Walk(this.#options, pause);
      const stats = lstatSync(this.#dir);
      if (!stats.isDirectory()) throw new NotRecorded(`The workspace ${this.#dir} is no longer a folder.`);
      walk.sawChange(stats.ctimeMs);
      await walk.folder(root, stats, this.#rules);
      const tree = await new Reading(walk, lease, this.#options, pause).store(root);
      for (const caller of callers) await caller.hold(tree);
      this.#root = root;
      return { tree, newestChange: walk.newestChange };
    } finally {
      lease.release();
    }
  }

  /** What the last scan found is of use only if that scan ended well, and its files have not been freed since. */
  async #takeRoot(lease: ObjectLease): Promise<ScanNode> {
    const root = this.#root;
    this.#root = undefined;
    if (root?.entry?.kind === 'folder' && (await lease.hold(root.entry.hash))) return root;
    return new ScanNode('', '', this.#dir, true);
  }
}

/** The second half of a scan: it reads and stores what the walk marked. */
class Reading {
  readonly #walk: Walk;
  readonly #lease: ObjectLease;
  readonly #options: ScanOptions;
  readonly #pause: () => Promise<void> | undefined;
  #batch: StoredObject[] = [];
  #batchBytes = 0;

  constructor(walk: Walk, lease: ObjectLease, options: ScanOptions, pause: () => Promise<void> | undefined) {
    this.#walk = walk;
    this.#lease = lease;
    this.#options = options;
    this.#pause = pause;
  }

  async store(root: ScanNode): Promise<string> {
    if (!root.isUnread && root.entry?.kind === 'folder') return root.entry.hash;
    const tree = await this.#folder(root);
    await this.#flush();
    return tree;
  }

  async #folder(folder: ScanNode): Promise<string> {
    const entries: TreeEntry[] = [];
    for (const child of folder.children) {
      if (child.isUnread) {
        if (child.isFolder) await this.#folder(child);
        else this.#file(child);
        if (this.#batch.length >= BATCH_OBJECTS || this.#batchBytes >= BATCH_BYTES) await this.#flush();
        await this.#pause();
      }
      if (child.entry) entries.push(child.entry);
    }
    const { pages, tree } = encodeFolder(entries);
    for (const object of [...pages, tree]) this.#add(object);
    folder.entry = { name: folder.name, kind: 'folder', mode: folder.mode, hash: tree.hash };
    folder.isUnread = false;
    // Until git adds an object in a copy, the copy's tree must equal the one that was checked out.
    if (folder.holdsGitObjects && entries.length === 0) leaveOut(folder, 'git_data');
    return tree.hash;
  }

  #file(node: ScanNode): void {
    // A fork's shell may still be at work in a copy, and must not get the scan to read what it cannot read itself.
    const verifyPath = this.#options.standIns !== undefined && process.platform === 'linux';
    let file: ReturnType<typeof readRegularFile>;
    try {
      file = readRegularFile(node.absolutePath, this.#options.maxFileSizeMb * MIB, verifyPath);
    } catch (error) {
      if (isDenied(error)) {
        leaveOut(node, 'unreadable');
        return;
      }
      if (!isGone(error)) throw error;
    }
    if (!file) {
      this.#walk.vanished(node);
      return;
    }
    this.#walk.sawChange(file.changedAt);
    if (holdsCredentials(node.path, file.data)) {
      leaveOut(node, 'credentials');
      return;
    }
    const object = fileObject(file.data);
    this.#add(object);
    node.entry = { name: node.name, kind: 'file', mode: node.mode, size: file.data.length, hash: object.hash };
    node.isUnread = false;
  }

  #add(object: StoredObject): void {
    this.#batch.push(object);
    this.#batchBytes += object.data.length;
  }

  async #flush(): Promise<void> {
    const batch = this.#batch;
    this.#batch = [];
    this.#batchBytes = 0;
    await this.#lease.put(batch);
  }
}
