import { createHash, randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { cp, lstat, mkdir, opendir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { MIB } from '../../client/amounts.ts';
import type { CopyLocation } from '../../model/workspace.ts';
import { realPathOf } from '../snapshots/private-paths.ts';
import { writingWithin } from './paths.ts';

/** A mount point cannot be removed, as by `rm -rf dist`, so a path within these limits is copied instead. */
const MAX_COPIED = { entries: 300, bytes: 64 * MIB };
const MAX_COPIED_BYTES_IN_ALL = 256 * MIB;

/** An unrecorded file or folder of today's workspace that is too large to copy for every fork. */
export interface MountedPath {
  /** Within the workspace. */
  path: string;
  /** Today's file or folder. */
  source: string;
  /** Holds what the fork's commands change in a folder. Absent for a file, which is read-only. */
  changesDir?: string;
}

/** The calls of one batch start together, and each path must be copied once. */
const queues = new LRUCache<string, PQueue>({ max: 256, memoMethod: () => new PQueue({ concurrency: 1 }) });

/** Runs `job` after the copy's earlier ones. */
export function oneAtATime<T>(purpose: string, { scratchDir }: CopyLocation, job: () => Promise<T>): Promise<T> {
  return queues.memo(`${purpose} ${scratchDir}`).add(job);
}

/** Copies the small unrecorded paths into the copy, the first time, and gives those that have to be mounted. */
export function mountedPathsOf(copy: CopyLocation): Promise<MountedPath[]> {
  return oneAtATime('mounting', copy, async () => {
    const mounted: MountedPath[] = [];
    let bytesLeft = Math.min(MAX_COPIED_BYTES_IN_ALL, copy.limits.diskBytes / 2);
    for (const path of copy.mountPoints) {
      const source = join(realPathOf(copy.workspaceDir), path);
      const stats = realPathOf(source) === source ? await lstat(source).catch(() => undefined) : undefined;
      const stateDir = stateDirOf(copy, path);
      if (!(stats?.isDirectory() || stats?.isFile()) || existsSync(join(stateDir, 'copied'))) continue;
      const changesDir = join(stateDir, 'changes');
      const bytes = existsSync(changesDir) ? undefined : await sizeIfSmall(source);
      const staged = join(copy.scratchDir, randomUUID());
      if (bytes !== undefined && bytes <= bytesLeft && (await tryCopy(source, staged))) {
        bytesLeft -= bytes;
        await replaceMountPoint(copy, path, staged);
      } else {
        await mkdir(changesDir, { recursive: true });
        mounted.push({ path, source, ...(stats.isDirectory() && { changesDir }) });
      }
    }
    return mounted;
  });
}

/** Moves `staged` to the path's place in the copy. From then on the path is the fork's own, and is not mounted. */
export async function replaceMountPoint(copy: CopyLocation, path: string, staged: string): Promise<void> {
  await writingWithin(copy.dir, path, (at) => rename(staged, at));
  await mkdir(join(stateDirOf(copy, path), 'copied'), { recursive: true });
}

/** Both the gateway's process and the debugger's start commands, so what was decided for a path is kept on disk. */
function stateDirOf({ scratchDir }: CopyLocation, path: string): string {
  return join(scratchDir, 'mounted', createHash('sha256').update(path).digest('hex').slice(0, 16));
}

function tryCopy(source: string, target: string): Promise<boolean> {
  const how = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };
  return cp(source, target, how).then(
    () => true,
    () => false,
  );
}

/** A folder that holds a socket, or anything that cannot be read, is not small: it cannot be copied. */
async function sizeIfSmall(root: string): Promise<number | undefined> {
  let bytes = 0;
  const paths = [root];
  try {
    for (const path of paths) {
      const stats = await lstat(path);
      if (stats.isFile()) bytes += stats.size;
      else if (stats.isDirectory()) {
        for await (const { name } of await opendir(path)) {
          if (paths.push(join(path, name)) > MAX_COPIED.entries) return undefined;
        }
      } else if (!stats.isSymbolicLink()) return undefined;
      if (bytes > MAX_COPIED.bytes) return undefined;
    }
    return bytes;
  } catch {
    return undefined;
  }
}
