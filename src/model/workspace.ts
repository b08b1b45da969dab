/** The files of a workspace at one moment. */
export interface Snapshot {
  /** The hash of the root folder's tree. Equal files give equal hashes. */
  tree: string;
  /** Why the files may not have been exactly these, such as a tool call that began before the scan was done. */
  inexact?: string;
}

export const LEFT_OUT_REASONS = [
  'ignored',
  'credentials',
  'excluded',
  'too_large',
  'git_data',
  'private',
  'special',
  'unreadable',
] as const;
export type LeftOutReason = (typeof LEFT_OUT_REASONS)[number];

/** One name in a recorded folder. */
export type TreeEntry =
  | { name: string; kind: 'file'; mode: number; size: number; hash: string }
  | { name: string; kind: 'folder'; mode: number; hash: string }
  | { name: string; kind: 'symlink'; target: string }
  | { name: string; kind: 'left_out'; reason: LeftOutReason };

/** An entry with its path from the workspace's root. Paths use `/` on every system. */
export type FileEntry = TreeEntry & { path: string };

const FILE_CHANGE_KINDS = ['added', 'modified', 'deleted'] as const;

export interface FileChange {
  path: string;
  kind: (typeof FILE_CHANGE_KINDS)[number];
  before?: TreeEntry;
  after?: TreeEntry;
}

/** What the kernel holds each command of a private copy to, in case the copy's own watch comes late. */
export interface KernelLimits {
  diskBytes: number;
  processes: number;
  /** The process that watches the copy. No command outlives it. */
  watcherPid: number;
}

/** A folder that stands in for the workspace, and belongs to one fork. */
export interface CopyLocation {
  /** Holds all that the fork's file tools may reach: `dir`, and its temporary and home folders. */
  rootDir: string;
  /** Holds the fork's files. */
  dir: string;
  /** The real workspace: the path that the model knows the files by. */
  workspaceDir: string;
  /**
   * Paths within the workspace that were not recorded, and come from today's: copied if small, or else mounted.
   * The copy has an empty folder or file at each, to mount it on. The list changes when the copy moves to a snapshot.
   */
  mountPoints: string[];
  /**
   * Today's git object folders, each to be mounted read-only at `target`, a path within the workspace. The copy's
   * repositories name these as alternates, and keep their new objects in the copy.
   */
  gitObjects?: { source: string; target: string }[];
  /** Absolute paths that the shell must not read: the store, which holds every copy, and OpenClaw's state. */
  hidden?: string[];
  /** An empty folder that goes with the copy, outside `rootDir`, for what starts and mounts its commands. */
  scratchDir: string;
  limits: KernelLimits;
}

/** How the files differ between two snapshots. */
export interface FileComparison {
  before: Snapshot;
  after: Snapshot;
  changes: FileChange[];
}
