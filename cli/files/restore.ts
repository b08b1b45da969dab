import { mkdirSync, readdirSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { systemCodeOf } from '../../src/model/errors.ts';
import type { TreeEntry } from '../../src/model/workspace.ts';
import { removeTree } from '../../src/workspace/copies/remove-tree.ts';
import { TreeWriter } from '../../src/workspace/copies/tree-writer.ts';
import { fileError, invalid } from '../errors.ts';
import type { ListedFileFragment } from '../generated/graphql.ts';

/** A repository is of no use without its objects, and a `.git` file would tie the folder to the real one. */
export const isRestored = ({ kind, name }: ListedFileFragment): boolean => kind !== 'LEFT_OUT' && name !== '.git';

/** Paths stand in for hashes, since the writer only hands them back. */
function entryOf({ path, name, kind, mode, size, target }: ListedFileFragment): TreeEntry {
  if (kind === 'SYMLINK') return { name, kind: 'symlink', target: target ?? '' };
  if (kind === 'FOLDER') return { name, kind: 'folder', mode: mode ?? 0o700, hash: path };
  return { name, kind: 'file', mode: mode ?? 0o600, size: size ?? 0, hash: path };
}

interface Target {
  dir: string;
  isNew: boolean;
}

function prepareFolder(folder: string): Target {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || readdirSync(folder).length > 0)) {
    const problem = stats.isDirectory() ? 'is not empty' : 'is not a folder';
    throw invalid(`${folder} ${problem}. Files are restored only into a new or empty folder.`);
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { dir: realpathSync(folder), isNew: !stats };
}

async function undo({ dir, isNew }: Target, topLevel: readonly ListedFileFragment[]): Promise<void> {
  const ours = new Set(topLevel.map(({ name }) => name));
  for (const name of readdirSync(dir)) if (ours.has(name)) await removeTree(join(dir, name));
  if (isNew && readdirSync(dir).length === 0) rmdirSync(dir);
}

/** Writes what `under` holds into a new or empty folder. After a failure, nothing of it is left. */
export async function restore(
  folder: string,
  under: string,
  files: readonly ListedFileFragment[],
  read: (path: string) => Promise<Buffer>,
): Promise<void> {
  const byFolder = Map.groupBy(files.filter(isRestored), ({ path }) => posix.dirname(path));
  let target: Target | undefined;
  try {
    target = prepareFolder(folder);
    const writer = new TreeWriter({
      folder: async (path) => (byFolder.get(path) ?? []).map(entryOf),
      files: (paths) => Array.fromAsync(paths, (path) => read(path)),
    });
    await writer.fill(target.dir, under || '.');
  } catch (error) {
    if (target) await undo(target, byFolder.get(under || '.') ?? []);
    throw systemCodeOf(error)?.match(/^E[A-Z]+$/) ? fileError('write', folder, error) : error;
  }
}
