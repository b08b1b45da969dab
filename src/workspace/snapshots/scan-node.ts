import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';
import { systemCodeOf } from '../../model/errors.ts';
import type { LeftOutReason, TreeEntry } from '../../model/workspace.ts';
import type { IgnoreRules } from './ignore-rules.ts';

/** How far a file's change time can lag behind the clock. Some file systems count in whole seconds, or in twos. */
export const clockTickMs = (changedAt: number): number => (changedAt % 1000 === 0 ? 2000 : 20);

/** What a scan remembers of one name, so that the next reads it only if it changed. */
export class ScanNode {
  readonly name: string;
  /** From the workspace's root. */
  readonly path: string;
  readonly absolutePath: string;
  readonly isFolder: boolean;
  /** Set where the name alone decides that. */
  leftOut: LeftOutReason | undefined;
  /** Undefined while it is still to be read, and once it is gone. */
  entry: TreeEntry | undefined;
  isUnread = false;
  mode = 0;
  size = 0;
  /** Of a folder, sorted by name. */
  children: ScanNode[] = [];
  gitignore: ScanNode | undefined;
  /** The children that only stand in for what a private copy's snapshot left out. */
  standIns: Map<ScanNode, LeftOutReason> | undefined;
  /** A folder's rules, with what they were made from. */
  ignoring:
    | { rules: IgnoreRules; outer: IgnoreRules; isRepository: boolean; text?: string; lists?: string }
    | undefined;
  /** Set on a private copy's git object folder. */
  holdsGitObjects = false;
  #inode = 0;
  #modifiedAt = 0;
  #changedAt = Number.NaN;

  constructor(name: string, path: string, absolutePath: string, isFolder: boolean) {
    this.name = name;
    this.path = path;
    this.absolutePath = absolutePath;
    this.isFolder = isFolder;
  }

  isUnchanged({ ctimeMs, mtimeMs, size, ino }: Stats): boolean {
    return ctimeMs === this.#changedAt && mtimeMs === this.#modifiedAt && size === this.size && ino === this.#inode;
  }

  /** Call this before reading. A second change within the clock's tick would look the same, so it is read again. */
  remember(stats: Stats): void {
    const isTooRecent = stats.ctimeMs > Date.now() - clockTickMs(stats.ctimeMs);
    this.#changedAt = isTooRecent ? Number.NaN : stats.ctimeMs;
    this.#modifiedAt = stats.mtimeMs;
    this.#inode = stats.ino;
    this.size = stats.size;
    this.mode = stats.mode & 0o777;
  }

  forget(): void {
    this.#changedAt = Number.NaN;
  }
}

export const isGone = (error: unknown): boolean => ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(systemCodeOf(error) ?? '');
export const isDenied = (error: unknown): boolean =>
  ['EACCES', 'EPERM', 'ENAMETOOLONG', 'EBUSY'].includes(systemCodeOf(error) ?? '');

/** The name may have become a symlink or a pipe since it was looked at. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/**
 * Reads a regular file of at most `maxBytes`, and gives undefined for anything else. With `verifyPath`, which needs
 * Linux, it also makes sure that no folder on the way was swapped for a symlink.
 */
export function readRegularFile(
  path: string,
  maxBytes: number,
  verifyPath: boolean,
): { data: Buffer; changedAt: number } | undefined {
  const file = openSync(path, READ_FLAGS);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile() || stats.size > maxBytes) return undefined;
    if (verifyPath && readlinkSync(`/proc/self/fd/${file}`) !== path) return undefined;
    const data = Buffer.allocUnsafe(stats.size);
    let length = 0;
    while (length < data.length) {
      const count = readSync(file, data, length, data.length - length, length);
      if (count === 0) break;
      length += count;
    }
    return { data: data.subarray(0, length), changedAt: fstatSync(file).ctimeMs };
  } finally {
    closeSync(file);
  }
}

const MAX_TEXT_BYTES = 1024 * 1024;

/** A file of settings, which may be a symlink. Undefined if it cannot be read: git goes on without it too. */
export function readText(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? new TextDecoder().decode(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}
