/** The files of a workspace at one moment. */
export interface Snapshot {
  /** The hash of the root folder's tree. Equal files give equal hashes. */
  tree: string;
  /** Why the files may not have been exactly these, such as a tool call that began before the scan was done. */
  inexact?: string;
}

/** A folder that stands in for the workspace, and belongs to one fork. */
export interface CopyLocation {
  /** Holds the fork's files. */
  dir: string;
  /** The real workspace: the path that the model knows the files by. */
  workspaceDir: string;
  /** Paths within the workspace that were not recorded, and are lent from today's: read-only, or copy-on-write. */
  lent: string[];
  /** An empty folder that goes with the copy, for what the shell writes outside the recorded files. */
  scratchDir: string;
}
