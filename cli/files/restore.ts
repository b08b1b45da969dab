import {
  chmodSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, posix } from 'node:path';
import { fileError, invalid, systemCodeOf } from '../errors.ts';
import type { ListedFileFragment } from '../generated/graphql.ts';

/** A repository is of no use without its objects, and a `.git` file would tie the folder to the real one. */
export const isRestored = ({ kind, name }: ListedFileFragment): boolean => kind !== 'LEFT_OUT' && name !== '.git';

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

function undo({ dir, isNew }: Target, topLevel: readonly ListedFileFragment[]): void {
  const ours = new Set(topLevel.map(({ name }) => name));
  for (const name of readdirSync(dir)) if (ours.has(name)) rmSync(join(dir, name), { recursive: true });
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
  const folderModes: [path: string, mode: number][] = [];
  /** Each call fails if its name is taken, so nothing is ever written through a symlink. */
  const fill = async (dir: string, parent: string): Promise<void> => {
    for (const { path, name, kind, mode, target: link } of byFolder.get(parent) ?? []) {
      if (basename(name) !== name || ['', '.', '..'].includes(name)) {
        throw invalid(`The snapshot has a name that is no file's: ${JSON.stringify(name)}.`);
      }
      const at = join(dir, name);
      if (kind === 'SYMLINK') {
        symlinkSync(link ?? '', at);
      } else if (kind === 'FOLDER') {
        mkdirSync(at, 0o700);
        await fill(at, path);
        folderModes.push([at, (mode ?? 0o700) & 0o777]);
      } else {
        writeFileSync(at, await read(path), { flag: 'wx', mode: 0o600 });
        chmodSync(at, (mode ?? 0o600) & 0o777);
      }
    }
  };
  let target: Target | undefined;
  try {
    target = prepareFolder(folder);
    await fill(target.dir, under || '.');
    // Last, and the innermost first: a folder's mode may forbid writing in it, or removing it after a failure.
    for (const [path, mode] of folderModes) chmodSync(path, mode);
  } catch (error) {
    if (target) undo(target, byFolder.get(under || '.') ?? []);
    throw systemCodeOf(error)?.match(/^E[A-Z]+$/) ? fileError('write', folder, error) : error;
  }
}
