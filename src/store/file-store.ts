/** A file's bytes, or a folder's listing. */
export interface StoredObject {
  hash: string;
  data: Buffer;
  /** The objects that it names. They are stored before it, and stay as long as it does. */
  children: readonly string[];
}

/** Keeps objects from being freed while no run names them. */
export interface ObjectLease {
  /** False if there is no such object. */
  hold(hash: string): Promise<boolean>;
  /** Stores those that are new, in order, and holds them all. */
  put(objects: readonly StoredObject[]): Promise<void>;
  release(): void;
}

/** The contents of workspace snapshots, by hash. An object stays while a run's checkpoint or a lease leads to it. */
export interface FileStore {
  /** Undefined where an object is missing or damaged. */
  read(hashes: readonly string[]): Promise<(Buffer | undefined)[]>;
  lease(): ObjectLease;
}

/** What it takes to remove files from snapshots that are stored already. */
export interface FileArchive extends FileStore {
  /** Each run that has snapshots, with their trees. */
  trees(): AsyncIterable<{ runId: string; trees: string[] }>;
  /**
   * Gives these listings new contents under their old hashes, by which checkpoints name them. Whatever nothing leads
   * to any more is then wiped from the store's files.
   */
  overwrite(listings: readonly StoredObject[]): Promise<void>;
}
