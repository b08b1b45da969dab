import { posix } from 'node:path';
import type { FileEntry, Snapshot } from '../../model/workspace.ts';
import { runConfined } from '../../workspace/confinement/run-confined.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';
import type { Inspector } from '../expectations/conditions.ts';
import type { Recording } from '../recording.ts';

/** A path from the workspace's root. The agent's own absolute paths are taken too. */
function pathInWorkspace(path: string, workspaceDir = ''): string {
  const inside =
    path.startsWith(`${workspaceDir}/`) && workspaceDir !== '' ? path.slice(workspaceDir.length + 1) : path;
  return posix.normalize(inside).replace(/\/$/, '');
}

function finalFiles({ run, checkpoints }: Recording): Snapshot {
  const files = checkpoints.at(-1)?.workspace;
  if (!files) throw new Error(`The run's final files were not recorded. ${run.noWorkspace ?? ''}`.trim());
  return files;
}

const TIME_LIMIT_MS = 5 * 60 * 1000;

interface CommandPlace {
  workspaceDir: string | undefined;
  /** The copy that a trial worked in. Only that has what it built or installed in folders that are not recorded. */
  ownCopy?: PrivateCopy;
  signal: AbortSignal;
}

/** Runs a command confined to a copy of these files. Rejects with a LimitError if a limit stood in its way. */
async function exitCodeInCopy(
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

/** Looks at the files that a run left. */
export function fileInspector(
  workspaces: Workspaces,
  recording: Recording,
  signal: AbortSignal,
  ownCopy?: PrivateCopy,
): Omit<Inspector, 'judge'> {
  const { workspaceDir } = recording.run;
  const entryAt = async (given: string): Promise<FileEntry | undefined> => {
    const path = pathInWorkspace(given, workspaceDir);
    if (/^(\/|\.\.(\/|$))/.test(path)) throw new Error(`${given} lies outside the workspace.`);
    const entry = await workspaces.entry(finalFiles(recording).tree, path);
    if (entry?.kind === 'left_out') throw new Error(`${entry.path} is left out of snapshots (${entry.reason}).`);
    return entry;
  };
  return {
    fileExists: async (path) => (await entryAt(path)) !== undefined,
    async fileText(path) {
      const entry = await entryAt(path);
      if (entry && entry.kind !== 'file') throw new Error(`${entry.path} is a ${entry.kind}.`);
      return entry && new TextDecoder().decode(await workspaces.read(entry));
    },
    exitCode: async (command) =>
      exitCodeInCopy(workspaces, finalFiles(recording), command, { workspaceDir, ownCopy, signal }),
  };
}
