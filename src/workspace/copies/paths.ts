import { lstat, mkdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { realPathOf } from '../snapshots/private-paths.ts';
import { insideFolder } from './tree-writer.ts';

/** The path as it is given, and its real path if that is another. */
export function spellingsOf(path: string): string[] {
  return [...new Set([path, realPathOf(path)])];
}

/** Whether a symlink lies on the way from `root` to `path`, or at its end. A fork's commands can put one anywhere. */
export async function leadsThroughLink(root: string, path: string): Promise<boolean> {
  let at = root;
  for (const name of path.split(sep).filter(Boolean)) {
    at = join(at, name);
    const stats = await lstat(at).catch(() => undefined);
    if (!stats) return false;
    if (stats.isSymbolicLink()) return true;
  }
  return false;
}

/** Gives `work` a path by which to write `path` within `root`. Makes the folders on the way, and follows no symlink. */
export function writingWithin(root: string, path: string, work: (at: string) => Promise<void>): Promise<void> {
  const [name = '', ...rest] = path.split(sep);
  return insideFolder(root, async (inside) => {
    if (rest.length === 0) return work(inside + name);
    await mkdir(inside + name, { recursive: true });
    return writingWithin(inside + name, rest.join(sep), work);
  });
}
