import { lstat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import type { Snapshot } from '../../model/workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { DecidedCall } from '../decide/call-decider.ts';

/** A file's time comes from a clock that can lag by a tick. */
const CLOCK_TICK_MS = 10;

/**
 * For calls that are about to run in the real workspace, in a fork that has files of its own. The function that this
 * gives takes the fork's files once they have run, and gives them with what the calls wrote, but with none of the
 * user's later work. It gives undefined where the workspace cannot be scanned.
 */
export async function followRealChanges(
  workspaces: Workspaces,
  workspaceDir: string,
  calls: readonly DecidedCall[],
): Promise<(own: Snapshot) => Promise<Snapshot | undefined>> {
  const before = await workspaces.scanToday(workspaceDir);
  const startedAt = Date.now() - CLOCK_TICK_MS;
  const wasTouched = async (path: string): Promise<boolean> =>
    ((await lstat(join(workspaceDir, path)).catch(() => undefined))?.ctimeMs ?? 0) >= startedAt;

  return async (own) => {
    const after = await workspaces.scanToday(workspaceDir);
    if (!before || !after) return undefined;
    const paths = new Set((await workspaces.changes(before.tree, after.tree)).map(({ path }) => path));
    // The source made the same change, so making it again may leave the real workspace as it was.
    const aimedAt = new Set((await Promise.all(calls.map((call) => pathsMeantBy(call, workspaces)))).flat());
    for (const { path } of await workspaces.changes(own.tree, after.tree)) {
      if (aimedAt.has(path) || (path !== '.git' && (await wasTouched(path)))) paths.add(path);
    }
    const patches = [...paths].map(async (path) => ({ path, entry: await workspaces.entry(after.tree, path) }));
    return workspaces.patched(own, await Promise.all(patches));
  };
}

/** The files that a call names, and those that it alone deleted in the recording. */
async function pathsMeantBy({ call, match }: DecidedCall, workspaces: Workspaces): Promise<string[]> {
  const { records = [], filesBefore, filesAfter } = match?.record?.batch ?? {};
  const isKnown = records.length === 1 && filesBefore && filesAfter;
  const recorded = isKnown ? await workspaces.changes(filesBefore.tree, filesAfter.tree) : [];
  const deleted = recorded.filter(({ kind }) => kind === 'deleted').map(({ path }) => path);
  return [...call.writes.files.filter((path) => !isAbsolute(path)), ...deleted];
}
