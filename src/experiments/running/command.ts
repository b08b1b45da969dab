import type { Snapshot } from '../../model/workspace.ts';
import { runConfined } from '../../workspace/confinement/run-confined.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';

const TIME_LIMIT_MS = 5 * 60 * 1000;

export interface CommandPlace {
  workspaceDir: string | undefined;
  /** The copy that a trial worked in. Only that has what it built or installed in folders that are not recorded. */
  ownCopy?: PrivateCopy;
  signal: AbortSignal;
}

/** Runs a command confined to a copy of these files. Rejects with a LimitError if a limit stood in its way. */
export async function exitCodeInCopy(
  workspaces: Workspaces,
  files: Snapshot,
  command: string,
  { workspaceDir, ownCopy, signal }: CommandPlace,
): Promise<number> {
  if (workspaceDir === undefined) throw new Error('The run has no workspace to run a command in.');
  // An earlier expectation's command may have changed the files.
  await ownCopy?.moveTo(files);
  const copy = ownCopy ?? (await workspaces.checkOut(files, { workspaceDir }));
  try {
    return (await runConfined(copy, command, { timeoutMs: TIME_LIMIT_MS, signal })).exitCode;
  } finally {
    if (!ownCopy) await copy.remove();
  }
}
