import type { Snapshot } from '../../model/workspace.ts';
import { runConfined } from '../../workspace/confinement/run-confined.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';

const TIME_LIMIT_MS = 5 * 60 * 1000;

/** Runs a command confined to a copy of these files, which is then removed. Rejects with a LimitError if one stood in its way. */
export async function exitCodeInCopy(
  workspaces: Workspaces,
  files: Snapshot,
  { command, workspaceDir, signal }: { command: string; workspaceDir: string | undefined; signal: AbortSignal },
): Promise<number> {
  if (workspaceDir === undefined) throw new Error('The run has no workspace to run a command in.');
  const copy = await workspaces.checkOut(files, { workspaceDir });
  try {
    return (await runConfined(copy, command, { timeoutMs: TIME_LIMIT_MS, signal })).exitCode;
  } finally {
    await copy.remove();
  }
}
