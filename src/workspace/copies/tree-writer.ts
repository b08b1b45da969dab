import { closeSync, constants, existsSync, fchmodSync, mkdirSync, openSync, symlinkSync, writeFileSync } from 'node:fs';
import { sep } from 'node:path';
import { UserError } from '../../model/errors.ts';
import type { FileEntry, TreeEntry } from '../../model/workspace.ts';
import { createPacer } from '../../util/pacer.ts';
import { differingEntries, isPlainName, joinPath } from '../snapshots/trees.ts';
import { removeTree } from './remove-tree.ts';

export interface TreeSource {
  folder(hash: string): Promise<TreeEntry[]>;
  file(hash: string): Promise<Buffer>;
  /** Called for each entry once it is in place, and for those left out. `at` is the path to write it by. */
  placed?(entry: FileEntry, at: string, siblings: readonly TreeEntry[]): Promise<void> | undefined;
}

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/fd');
const OWNER_ONLY = 0o700;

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
  const file = openSync(path, 'wx', 0o600);
  try {
    writeFileSync(file, data);
    fchmodSync(file, mode & 0o777);
  } finally {
    closeSync(file);
  }
}

/** Changes a folder that holds the tree `from`, or is empty, to hold the tree `to`. Nothing is written outside it. */
export async function writeTree(source: TreeSource, dir: string, from: string | undefined, to: string): Promise<void> {
  const pace = createPacer();

  const writeFolder = async (inside: string, path: string, old: string | undefined, wanted: string): Promise<void> => {
    const entries = await source.folder(wanted);
    for (const { name, before, after } of differingEntries(old ? await source.folder(old) : [], entries)) {
      if (!isPlainName(name)) {
        throw new UserError('INVALID_INPUT', `The snapshot has a name that is no file's: ${JSON.stringify(name)}.`);
      }
      const at = inside + name;
      const keptTree = before?.kind === 'folder' && after?.kind === 'folder' ? before.hash : undefined;
      if (before && !keptTree) await removeTree(at);
      if (!after) continue;
      if (after.kind === 'file') createFile(at, await source.file(after.hash), after.mode);
      if (after.kind === 'symlink') symlinkSync(after.target, at);
      if (after.kind === 'folder') {
        if (!keptTree) mkdirSync(at, OWNER_ONLY);
        await insideFolder(at, async (deeper, descriptor) => {
          if (keptTree) fchmodSync(descriptor, OWNER_ONLY);
          await writeFolder(deeper, joinPath(path, name), keptTree, after.hash);
          fchmodSync(descriptor, after.mode & 0o777);
        });
      }
      if (!keptTree) await source.placed?.({ ...after, path: joinPath(path, name) }, at, entries);
      await pace();
    }
  };

  await insideFolder(dir, (inside) => writeFolder(inside, '', from, to));
}
