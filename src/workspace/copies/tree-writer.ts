import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fstatSync,
  mkdirSync,
  openSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { sep } from 'node:path';
import { UserError } from '../../model/errors.ts';
import type { FileEntry, TreeEntry } from '../../model/workspace.ts';
import { createPacer } from '../../util/pacer.ts';
import { differingEntries, isPlainName, joinPath } from '../snapshots/trees.ts';
import { removeTree } from './remove-tree.ts';

export interface TreeSource {
  folder(hash: string): Promise<TreeEntry[]>;
  /** Asked in the order of the listings. */
  files(hashes: readonly string[]): Promise<Buffer[]>;
  /** Called for each new folder once it is filled, and for what was left out. `at` is the path to write it by. */
  placed?(entry: FileEntry, at: string, siblings: readonly TreeEntry[]): Promise<void> | undefined;
}

type File = TreeEntry & { kind: 'file' };
type Folder = TreeEntry & { kind: 'folder' };

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/fd');
const CREATE_FLAGS = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL;
const OWNER_ONLY = 0o700;
const BATCH_FILES = 128;
const BATCH_BYTES = 1024 * 1024;

/**
 * Opens a folder that is no symlink, and gives a path to it. On Linux that path leads through the open folder, so it
 * stays true even if another process swaps the folder for a symlink.
 */
export async function insideFolder(
  path: string,
  work: (inside: string, descriptor: number) => Promise<void>,
): Promise<void> {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    await work((HAS_PROC ? `/proc/self/fd/${descriptor}` : path) + sep, descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Fails if the name is taken, by a symlink too. */
export function createFile(path: string, data: Buffer | string, mode: number): void {
  writeFileSync(path, data, { flag: 'wx', mode: mode & 0o777 });
}

/** Writes a tree into a folder. Nothing is written outside it, whatever the tree or the folder holds. */
export class TreeWriter {
  readonly #source: TreeSource;
  readonly #pace = createPacer();
  /** Whether a new file gets the mode that it is made with, which the umask decides. */
  readonly #keptModes = new Map<number, boolean>();
  /** Writes that are put off until the next files are being decoded, which happens on another thread. */
  readonly #due: (() => void)[] = [];
  #isShared = false;

  constructor(source: TreeSource) {
    this.#source = source;
  }

  /** For an empty folder that no other process knows of yet. */
  async fill(dir: string, tree: string): Promise<void> {
    await this.#listing(dir + sep, '', undefined, tree);
    await this.#writeDue();
  }

  /** Changes a folder that holds the tree `from`, and in which other processes may be at work. */
  change(dir: string, from: string, to: string): Promise<void> {
    this.#isShared = true;
    return insideFolder(dir, (inside, descriptor) => {
      fchmodSync(descriptor, OWNER_ONLY);
      return this.#listing(inside, '', from, to);
    });
  }

  async #listing(inside: string, path: string, from: string | undefined, to: string): Promise<void> {
    const entries = await this.#source.folder(to);
    let batch: File[] = [];
    let batchBytes = 0;
    const writeBatch = async (): Promise<void> => {
      await this.#files(inside, batch);
      batch = [];
      batchBytes = 0;
    };
    for (const { name, before, after } of differingEntries(from ? await this.#source.folder(from) : [], entries)) {
      if (!isPlainName(name)) {
        throw new UserError('INVALID_INPUT', `The snapshot has a name that is no file's: ${JSON.stringify(name)}.`);
      }
      const at = inside + name;
      const keptTree = before?.kind === 'folder' && after?.kind === 'folder' ? before.hash : undefined;
      if (before && !keptTree) await removeTree(at);
      if (after?.kind === 'file') {
        batch.push(after);
        batchBytes += after.size;
        if (batch.length >= BATCH_FILES || batchBytes >= BATCH_BYTES) await writeBatch();
      } else if (after?.kind === 'symlink') {
        symlinkSync(after.target, at);
      } else if (after) {
        await writeBatch();
        const entry = { ...after, path: joinPath(path, name) };
        if (entry.kind === 'folder') await this.#folder(at, entry, keptTree);
        if (!keptTree) await this.#source.placed?.(entry, at, entries);
      }
    }
    await writeBatch();
  }

  async #folder(at: string, { path, hash, mode }: Folder & FileEntry, from: string | undefined): Promise<void> {
    if (!from) mkdirSync(at, OWNER_ONLY);
    if (!this.#isShared) {
      await this.#listing(at + sep, path, undefined, hash);
      this.#due.push(() => chmodSync(at, mode & 0o777));
      return;
    }
    await insideFolder(at, async (inside, descriptor) => {
      fchmodSync(descriptor, OWNER_ONLY);
      await this.#listing(inside, path, from, hash);
      fchmodSync(descriptor, mode & 0o777);
    });
  }

  async #files(inside: string, files: readonly File[]): Promise<void> {
    if (files.length === 0) return this.#pace();
    const [contents] = await Promise.all([this.#source.files(files.map(({ hash }) => hash)), this.#writeDue()]);
    for (const [at, { name, mode }] of files.entries()) {
      this.#due.push(() => this.#file(inside + name, contents[at] ?? Buffer.alloc(0), mode & 0o777));
    }
    // There, `inside` is a path only for as long as the folder is open.
    if (this.#isShared) await this.#writeDue();
    await this.#pace();
  }

  async #writeDue(): Promise<void> {
    for (const write of this.#due.splice(0)) write();
  }

  #file(path: string, data: Buffer, mode: number): void {
    const file = openSync(path, CREATE_FLAGS, mode);
    try {
      for (let written = 0; written < data.length; ) written += writeSync(file, data, written);
      if (!this.#keptModes.has(mode)) this.#keptModes.set(mode, (fstatSync(file).mode & 0o777) === mode);
      if (!this.#keptModes.get(mode)) fchmodSync(file, mode);
    } finally {
      closeSync(file);
    }
  }
}
