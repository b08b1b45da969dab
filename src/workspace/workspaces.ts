import type { ChangedFile } from '../model/fork-config.ts';
import type { CopyLocation, FileChange, FileEntry, Snapshot } from '../model/workspace.ts';
import type { Patch } from './snapshots/patch.ts';

/** A snapshot, checked out for one fork. Every snapshot that it starts at, gives or moves to is kept until `remove`. */
export interface PrivateCopy extends CopyLocation {
  /** Aborts with a LimitError when the copy passes a limit on disk, memory or processes. Its commands are then killed. */
  readonly overLimit: AbortSignal;
  /** Rejects with that error if it has by now. Call this when a command has ended. */
  checkLimits(): Promise<void>;
  /** Ends the jobs that its commands left running. */
  killCommands(): Promise<void>;
  /** Records the copy's files as they are now. Unchanged files give the tree that was checked out. */
  scan(): Promise<Snapshot>;
  /** Makes the copy hold these files, by writing only what differs. */
  moveTo(snapshot: Snapshot): Promise<void>;
  /** Never rejects, and may be called twice. Write the checkpoints that name its snapshots first. */
  remove(): Promise<void>;
}

/** Reads recorded files. A tree that is not in the store gives NOT_FOUND. */
export interface SnapshotReader {
  has(tree: string): Promise<boolean>;
  /**
   * What differs, in the order of paths: files, symlinks and empty folders. A repository's own state counts as one
   * change, to its `.git`. What was left out is not compared, so two trees can differ and have no changes.
   */
  changes(before: string, after: string): Promise<FileChange[]>;
  /** Symlinks are not followed. A path within something that was left out gives the entry of what was left out. */
  entry(tree: string, path: string): Promise<FileEntry | undefined>;
  /** What is directly in an entry of the kind `folder`. */
  children(folder: { hash: string; path: string }): Promise<FileEntry[]>;
  /** Everything at or below `under`, each folder before its contents. */
  list(tree: string, under?: string): Promise<FileEntry[]>;
  /** The bytes of an entry of the kind `file`. */
  read(file: { hash: string }): Promise<Buffer>;
}

/** Recorded workspaces, and the private copies that forks make of them. */
export interface Workspaces extends SnapshotReader {
  checkOut(snapshot: Snapshot, where: { workspaceDir: string }): Promise<PrivateCopy>;
  /** How the real workspace differs from the snapshot. Undefined where it cannot be scanned, or recording is off. */
  changedSince(snapshot: Snapshot, workspaceDir: string): Promise<FileChange[] | undefined>;
  /** The unrecorded paths that a copy would take from today's workspace. */
  takenFromToday(snapshot: Snapshot, workspaceDir: string): Promise<string[]>;
  /** The snapshot with these paths changed. It is kept long enough for a checkpoint to name it. */
  patched(snapshot: Snapshot, patches: readonly Patch[]): Promise<Snapshot>;
  /** The same for files whose content is not stored yet. */
  withFiles(snapshot: Snapshot, files: readonly ChangedFile[]): Promise<Snapshot>;
  /** Records the real workspace, for a fork that ran a tool there. Undefined where it cannot be scanned. */
  scanToday(workspaceDir: string): Promise<Snapshot | undefined>;
}
