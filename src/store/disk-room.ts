import { statfsSync } from 'node:fs';
import { UserError } from '../model/errors.ts';

const MIB = 1024 * 1024;

/** What is given up as the disk runs low, in that order, with the reserves that each leaves free. */
const RESERVES = { forks: 4, snapshots: 2, recording: 1 } as const;
/** Imports and the search index stop with the forks: all three can be done later, and a live turn cannot. */
export type DiskUse = keyof typeof RESERVES;
const DISK_USES = Object.keys(RESERVES) as DiskUse[];

const RESERVE = { share: 0.02, minBytes: 2 * MIB, maxBytes: 256 * MIB, names: 250 };

export interface DiskRoom {
  freeBytes: number;
  /** What has stopped, to keep the disk from filling. */
  stopped: DiskUse[];
  /** How much must be free for everything to go on. */
  neededBytes: number;
}

/** Undefined where the system does not tell, as on some network file systems. */
function measure(dir: string): { free: number; freeNames: number; reserve: number } | undefined {
  try {
    const { bsize, blocks, bavail, files, ffree } = statfsSync(dir);
    const reserve = Math.min(Math.max(blocks * bsize * RESERVE.share, RESERVE.minBytes), RESERVE.maxBytes);
    // A disk is also full once it has no inodes left. One with no fixed number of them reports none.
    return blocks > 0 ? { free: bavail * bsize, freeNames: files > 0 ? ffree : Infinity, reserve } : undefined;
  } catch {
    return undefined;
  }
}

/** The bytes that may still be written for this use on the disk that holds `dir`. It costs one system call. */
export function roomFor(use: DiskUse, dir: string): number {
  const disk = measure(dir);
  if (!disk) return Infinity;
  if (disk.freeNames < RESERVES[use] * RESERVE.names) return 0;
  return Math.max(0, Math.floor(disk.free - RESERVES[use] * disk.reserve));
}

/** `what` begins the error's sentence. */
export function requireRoom(use: DiskUse, dir: string, bytes = 0, what = `Storing ${use}`): void {
  if (roomFor(use, dir) > bytes) return;
  const free = ((measure(dir)?.free ?? 0) / MIB).toFixed(1);
  const remedy = 'Free some room: `ocdt doctor` says what takes the most.';
  throw new UserError(
    'QUOTA_EXCEEDED',
    `${what} has stopped, because the disk is low: ${free} MiB are free. ${remedy}`,
  );
}

export function diskRoomOf(dir: string): DiskRoom | undefined {
  const disk = measure(dir);
  if (!disk) return undefined;
  const stopped = DISK_USES.filter((use) => roomFor(use, dir) === 0);
  return { freeBytes: disk.free, stopped, neededBytes: Math.ceil(RESERVES.forks * disk.reserve) };
}
