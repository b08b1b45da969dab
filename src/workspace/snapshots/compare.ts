import { isUserError } from '../../model/errors.ts';
import type { FileComparison, Snapshot } from '../../model/workspace.ts';
import type { SnapshotReader } from '../workspaces.ts';

/** Undefined unless both snapshots were recorded, and their files are in the store. An import's may not be. */
export async function compareSnapshots(
  reader: SnapshotReader,
  before: Snapshot | undefined,
  after: Snapshot | undefined,
): Promise<FileComparison | undefined> {
  if (!before || !after) return undefined;
  try {
    return { before, after, changes: await reader.changes(before.tree, after.tree) };
  } catch (error) {
    if (isUserError(error) && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}
