import { statfsSync } from 'node:fs';
import { MIB } from '../client/amounts.ts';
import { UserError } from '../model/errors.ts';

/** What is given up as the disk runs low, in that order, with the reserves that each leaves free. */
const RESERVES = { forks: 4, snapshots: 2, recording: 1 } as const;
/** Imports and the search index stop with the forks: all three can be done later, and a live turn cannot. */
export type DiskUse = keyof typeof RESERVES;
const DISK_USES = Object.keys(RESERVES) as DiskUse[];

const RESERVE = { share: 0.02, minBytes: 2 * MIB, maxBytes: 256 * MIB, names: 250 };

export interface DiskRoom {
  freeBytes: number;
  /** By everything on the disk. */
  usedBytes: number;
  /** What forks and imports may still take. */
  spareBytes: number;
  /** What has stopped, to keep the disk from filling. */
  stopped: DiskUse[];
  /** How much must be free for everything to go on. */
  neededBytes: number;
}

/** Undefined where the system does not tell, as on some network file systems. */
function measure(dir: string): { free: number; used: number; freeNames: number; reserve: number } | undefined {
  try {
    const { bsize, blocks, bavail, bfree, files, ffree } = statfsSync(dir);
    const reserve = Math.min(Math.max(blocks * bsize * RESERVE.share, RESERVE.minBytes), RESERVE.maxBytes);
    // A disk is also full once it has no inodes left. One with no fixed number of them reports none.
    return blocks > 0
      ? { free: bavail * bsize, used: (blocks - bfree) * bsize, freeNames: files > 0 ? ffree : Infinity, reserve }
      : undefined;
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

export function diskRoomOf(dir: string): DiskRoom | undefined {
  const disk = measure(dir);
  if (!disk) return undefined;
  const stopped = DISK_USES.filter((use) => roomFor(use, dir) === 0);
  return {
    freeBytes: disk.free,
    usedBytes: disk.used,
    spareBytes: roomFor('forks', dir),
    stopped,
    neededBytes: Math.ceil(RESERVES.forks * disk.reserve),
  };
}

export const diskIsLow = (consequence: string): UserError =>
  new UserError(
    'QUOTA_EXCEEDED',
    `The store's disk is low, so ${consequence}. \`ocdt doctor\` says what takes the most room.`,
  );
