import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, open, readdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { LimitError } from '../../model/limit.ts';
import type { CopyLocation } from '../../model/workspace.ts';
import { writingWithin } from '../copies/paths.ts';
import { copyIn, mountedPathHit } from './copy-in.ts';
import { outsideHit } from './limit-signs.ts';
import { locate, type Place, statsOf, type View } from './view.ts';

/** `write` makes the file whole, and `change` needs what it holds. */
export type FileAccess = 'read' | 'list' | 'write' | 'change';

const MAX_SHOWN_BYTES = 256 * 1024 * 1024;

/** Holds what file tools read of the mounts, each under its whole path. No command sees it. */
export const shownDirOf = ({ rootDir }: CopyLocation): string => join(rootDir, 'shown');

/** Like `locate`, but copies a mounted path in first if a file tool cannot do without. */
export async function locateForTool(view: View, path: string, access: FileAccess, signal?: AbortSignal) {
  for (;;) {
    const place = await locate(view, path);
    if (place.kind !== 'mounted' || (!place.isChanged && (access === 'read' || access === 'list'))) return place;
    await copyIn(view, place.mounted, signal);
  }
}

/**
 * File tools see none of a command's mounts. This gives the path within the copy's `rootDir` at which one finds what a
 * command would find at `place`, or throws a LimitError where a real turn would find something else.
 */
export async function pathForTool(view: View, place: Place, access: FileAccess): Promise<string> {
  const { path } = place;
  if (place.kind === 'workspace') return place.at;
  if (place.kind === 'temporary') {
    const isMissing = access !== 'write' && !statsOf(place.at) && existsSync(path);
    if (isMissing || (access === 'list' && path === homedir())) throw new LimitError(outsideHit(path));
    return place.at;
  }
  if (access === 'write' || access === 'change') throw new LimitError(outsideHit(path));
  if (place.kind === 'outside' && existsSync(path)) throw new LimitError(outsideHit(path));

  const shown = join(shownDirOf(view.copy), path);
  const stats = 'at' in place ? statsOf(place.at) : undefined;
  if (!stats || !('at' in place)) return shown;
  await mkdir(stats.isDirectory() ? shown : dirname(shown), { recursive: true });
  if (stats.isDirectory()) {
    if (access === 'list') await showNames(place.at, shown);
    return shown;
  }
  if (!stats.isFile() || stats.size > MAX_SHOWN_BYTES) {
    throw new LimitError(
      place.kind === 'mounted' ? mountedPathHit(path, 'file tools cannot read it') : outsideHit(path),
    );
  }
  // Another call may be reading the file.
  const staged = join(view.copy.scratchDir, randomUUID());
  await copyFile(place.at, staged, constants.COPYFILE_FICLONE);
  await rename(staged, shown);
  return shown;
}

async function showNames(source: string, shown: string): Promise<void> {
  for (const entry of await readdir(source, { withFileTypes: true })) {
    const at = join(shown, entry.name);
    if (statsOf(at)) continue;
    await (entry.isDirectory() ? mkdir(at, { recursive: true }) : writeFile(at, '', { flag: 'a' }));
  }
}

/** Gives a file that only its owner may read the mode of any new file. Follows no symlink that a command has made. */
export async function giveUsualMode({ rootDir }: CopyLocation, at: string): Promise<void> {
  await writingWithin(rootDir, relative(rootDir, at), async (path) => {
    const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      if (((await file.stat()).mode & 0o777) === 0o600) await file.chmod(0o666 & ~process.umask());
    } finally {
      await file.close();
    }
  });
}
