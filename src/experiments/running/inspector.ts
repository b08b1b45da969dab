import { posix } from 'node:path';
import type { FileEntry, Snapshot } from '../../model/workspace.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';
import type { Inspector } from '../expectations/conditions.ts';
import type { Recording } from '../recording.ts';
import { exitCodeInCopy } from './command.ts';

/** A path from the workspace's root. The agent's own absolute paths are taken too. */
export function pathInWorkspace(path: string, workspaceDir = ''): string {
  const inside =
    path.startsWith(`${workspaceDir}/`) && workspaceDir !== '' ? path.slice(workspaceDir.length + 1) : path;
  return posix.normalize(inside).replace(/\/$/, '');
}

function finalFiles({ run, checkpoints }: Recording): Snapshot {
  const files = checkpoints.at(-1)?.workspace;
  if (!files) throw new Error(`The run's final files were not recorded. ${run.noWorkspace ?? ''}`.trim());
  return files;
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
