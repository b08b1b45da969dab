import { lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { CopyLocation, FileEntry, TreeEntry } from '../../model/workspace.ts';
import { isGitFolder } from '../snapshots/git-folders.ts';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';
import { readRegularFile } from '../snapshots/scan-node.ts';
import type { StandIn } from '../snapshots/walk.ts';
import { createFile, insideFolder } from './tree-writer.ts';

/** Within a copy's git object folder. */
const TODAYS_OBJECTS = 'info/today';
const MAX_COPIED_BYTES = 1024 * 1024;

const folderOf = (path: string): string => (path.includes('/') ? posix.dirname(path) : '');

/** What is at a path within `root`, unless a symlink leads there. */
function statsWithin(root: string, path: string): Stats | undefined {
  const absolute = join(root, path);
  try {
    return realPathOf(dirname(absolute)) === dirname(absolute) ? lstatSync(absolute) : undefined;
  } catch {
    return undefined;
  }
}

/** Fills a private copy's gaps from today's workspace, which it only reads. */
export class TodaysFiles {
  /** By folder and then by name, for the copy's scanner. */
  readonly standIns = new Map<string, Map<string, StandIn>>();
  readonly #todayDir: string | undefined;
  readonly #privatePaths: readonly string[];
  readonly #mountPoints = new Set<string>();
  readonly #gitObjectFolders = new Set<string>();

  /** `todayDir` is a real path. Without it the gaps stay. */
  constructor(todayDir: string | undefined, privatePaths: readonly string[]) {
    this.#todayDir = todayDir;
    this.#privatePaths = privatePaths;
  }

  /** Undefined where today's workspace has nothing that may stand in for this entry. */
  sourceFor(entry: FileEntry): { source: string; stats: Stats } | undefined {
    if (this.#todayDir === undefined) return undefined;
    if (entry.kind === 'left_out' && ['private', 'special', 'unreadable'].includes(entry.reason)) return undefined;
    // Python makes these again, and a project has too many of them to mount each.
    if (entry.name === '__pycache__') return undefined;
    const source = join(this.#todayDir, entry.path);
    if (this.#privatePaths.some((path) => isWithin(path, source))) return undefined;
    const stats = statsWithin(this.#todayDir, entry.path);
    return stats && { source, stats };
  }

  /** Call this for each entry that is written to the copy. */
  placed(entry: FileEntry, at: string, siblings: readonly TreeEntry[]): Promise<void> | undefined {
    if (entry.name === 'objects' && isGitFolder(folderOf(entry.path), siblings)) {
      const isUnrecorded = entry.kind === 'left_out' && entry.reason === 'git_data';
      if (isUnrecorded) mkdirSync(at);
      if (isUnrecorded || entry.kind === 'folder') return this.#mountGitObjects(entry, at);
    }
    if (entry.kind === 'left_out') this.#fill(entry, at);
    return undefined;
  }

  #fill(entry: FileEntry & { kind: 'left_out' }, at: string): void {
    const today = this.sourceFor(entry);
    const isCopied = today !== undefined && entry.reason !== 'too_large' && copySmall(today, at);
    const isFolder = today?.stats.isDirectory() === true;
    const isMountPoint = !isCopied && (isFolder || today?.stats.isFile() === true);
    if (isFolder) mkdirSync(at);
    else if (isMountPoint) createFile(at, '', 0o400);
    if (isMountPoint) this.#mountPoints.add(entry.path);
    const folder = folderOf(entry.path);
    const standIns = this.standIns.get(folder) ?? new Map<string, StandIn>();
    this.standIns.set(folder, standIns.set(entry.name, { reason: entry.reason, isPresent: isCopied || isMountPoint }));
  }

  async #mountGitObjects(entry: FileEntry, at: string): Promise<void> {
    if (!this.sourceFor(entry)?.stats.isDirectory()) return;
    await insideFolder(at, async (objects) => {
      mkdirSync(`${objects}info`);
      await insideFolder(`${objects}info`, async (info) => {
        mkdirSync(info + posix.basename(TODAYS_OBJECTS));
        createFile(`${info}alternates`, `${TODAYS_OBJECTS}\n`, 0o644);
      });
    });
    this.#gitObjectFolders.add(entry.path);
  }

  /** Forgets the stand-ins that a snapshot no longer has a gap for. */
  async keepOnly(isLeftOut: (path: string) => Promise<boolean>): Promise<void> {
    for (const [folder, names] of this.standIns) {
      for (const name of names.keys()) {
        const path = posix.join(folder, name);
        if (await isLeftOut(path)) continue;
        names.delete(name);
        this.#mountPoints.delete(path);
      }
    }
  }

  /** What to mount in the copy. A mount point that was removed, or that a symlink now leads to, is left out. */
  mountsIn(copyDir: string): Required<Pick<CopyLocation, 'mountPoints' | 'gitObjects'>> {
    const isInPlace = (path: string): boolean => statsWithin(copyDir, path)?.isSymbolicLink() === false;
    const gitObjects = [...this.#gitObjectFolders].map((path) => ({
      source: join(this.#todayDir ?? '', path),
      target: `${path}/${TODAYS_OBJECTS}`,
    }));
    return {
      mountPoints: [...this.#mountPoints].filter(isInPlace),
      gitObjects: gitObjects.filter(({ target }) => isInPlace(target)),
    };
  }
}

/** A copy needs no mount, so file tools see it too, and the fork may write to it. */
function copySmall({ source, stats }: { source: string; stats: Stats }, at: string): boolean {
  if (stats.isSymbolicLink()) {
    symlinkSync(readlinkSync(source), at);
    return true;
  }
  let file: ReturnType<typeof readRegularFile>;
  try {
    file = stats.isFile() ? readRegularFile(source, MAX_COPIED_BYTES, false) : undefined;
  } catch {
    return false;
  }
  if (file) createFile(at, file.data, stats.mode);
  return file !== undefined;
}
