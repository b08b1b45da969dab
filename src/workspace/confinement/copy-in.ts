import { randomUUID } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { effectsOfCommand } from '../../host/shell-effects.ts';
import { LimitError, type LimitHit } from '../../model/limit.ts';
import { type MountedPath, mountedPathsOf, oneAtATime, replaceMountPoint } from '../copies/mounted-paths.ts';
import { isWithin } from '../snapshots/private-paths.ts';
import { canOverlayIn } from './bubblewrap.ts';
import { wordsOf } from './command-words.ts';
import { quoted } from './launch-script.ts';
import { writeLauncher } from './launcher.ts';
import { confinementObstacle } from './self-test.ts';
import { launch } from './spawn.ts';
import type { View } from './view.ts';

const TIME_LIMIT_MS = 4 * 60_000;
const REMOVES = /(^|[\s;&|(])(rm|rmdir|mv|rimraf|git clean)\s/;

export const mountedPathHit = (path: string, problem: string): LimitHit => ({
  name: 'mounted_path',
  message: `${path} is too large to record, so it is mounted from today's workspace, and ${problem}.`,
});

/**
 * Makes a mounted path the fork's own, with the changes that its commands have made. A confined command does the
 * copying, since only that sees those changes, and the copy's limits hold it.
 */
export function copyIn(view: View, { path }: MountedPath, signal?: AbortSignal): Promise<void> {
  const { copy } = view;
  return oneAtATime('copying in', copy, async () => {
    if (!(await mountedPathsOf(copy)).some((mounted) => mounted.path === path)) return;
    const [temporary] = view.temporary;
    if (!temporary || (await confinementObstacle())) {
      throw new LimitError(mountedPathHit(path, 'cannot be changed on a machine that cannot confine commands'));
    }
    const name = `.ocdt-${randomUUID()}`;
    const command = `cp -RPp ${quoted(`./${path}`)} ${quoted(join(temporary.target, name))}`;
    const { exitCode, output } = await launch(await writeLauncher(view, { command }), {
      timeoutMs: TIME_LIMIT_MS,
      signal,
    });
    const why = output.trim().split('\n').at(-1) || 'it took too long';
    if (exitCode !== 0) throw new LimitError(mountedPathHit(path, `could not be copied (${why})`));
    await replaceMountPoint(copy, path, join(temporary.source, name));
  });
}

/** Copies in the mounted paths that a command's words show it to remove, or to change where they are read-only. */
export async function copyInFor(view: View, command: string, cwd: string, signal?: AbortSignal): Promise<void> {
  const mountedPaths = await mountedPathsOf(view.copy);
  const written = mountedPaths.length > 0 ? effectsOfCommand(command).writes.files : [];
  if (written.length === 0) return;
  const named = wordsOf(command, cwd).paths.map((path) => resolve(path));
  for (const mounted of mountedPaths) {
    const targets = view.workspace.map(({ target }) => join(target, mounted.path));
    const isRemoved =
      REMOVES.test(command) &&
      (/git clean.* -\w*[xX]/.test(command) ||
        named.some((path) => path !== view.copy.workspaceDir && targets.some((target) => isWithin(target, path))));
    const isReadOnly = !mounted.changesDir || !(await canOverlayIn(view.copy.scratchDir));
    const isChanged = command.includes(basename(mounted.path)) || written.includes(mounted.path);
    if (isRemoved || (isReadOnly && isChanged)) await copyIn(view, mounted, signal);
  }
}
