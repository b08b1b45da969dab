import type { DiskRoom } from '../disk-room.ts';
import type { RunPosition } from './filter.ts';

export interface StoreStatus {
  /** Writes that wait, and the memory that they hold. */
  backlog: number;
  backlogBytes: number;
  droppedCheckpoints: number;
  droppedRuns: number;
  /** Why writes fail, while they do. */
  writeError: string | undefined;
  /** Damaged records that were skipped. */
  warnings: string[];
  runs: number;
  bytes: { content: number; runs: number; index: number; search: number; extensions: number };
  /** What the imported runs count against their quota. */
  importedBytes: number;
  /** About what the forks and trials take: their records, their part of the indexes, and the content and files that they added. */
  forkBytes: number;
  /** Left out for a store that is not on a disk of ours. */
  disk?: DiskRoom;
}

export interface Footprint {
  /** The size of the store, without what is already due to be freed. */
  bytes: number;
  /**
   * The runs that can be deleted and freed now: the expired, then forks and trials, then the rest, each oldest first.
   * With each comes about what it frees once those before it are gone.
   */
  deletable: (RunPosition & { bytes: number })[];
}

/** Deletes runs, and says how the store is doing. */
export interface Upkeep {
  /**
   * Keeps the run from being deleted until the returned function is called, and so keeps all content that it names.
   * The run need not exist yet. Nothing else waits for a hold.
   */
  hold(runId: string): () => void;
  /** For a read under way: the run can be deleted, but the content that it names is freed only after the release. */
  holdContent(runId: string): () => void;
  /**
   * Deletes the run and frees the content that nothing else uses. For a very large run the freeing can end later.
   * Throws NOT_FOUND, or CONFLICT for a run that is running, held or pinned.
   */
  deleteRun(runId: string): Promise<void>;
  /**
   * The same for many runs, waiting for the freeing however long it takes.
   * Skips those that cannot be deleted, and gives the ids of the rest.
   */
  deleteRuns(runIds: readonly string[]): Promise<string[]>;
  /** The deleted runs whose space has not been freed yet, because they are being read or the disk fails. */
  unfreed(): Promise<string[]>;
  /** Reads the whole store. Runs that started before `expiredBefore` go first, whatever they are. */
  footprint(expiredBefore?: number): Promise<Footprint>;
  status(): Promise<StoreStatus>;
}
