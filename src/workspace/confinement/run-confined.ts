import { UserError } from '../../model/errors.ts';
import { LimitError } from '../../model/limit.ts';
import { locationOf } from '../copies/private-copy.ts';
import type { PrivateCopy } from '../workspaces.ts';
import { copyInFor } from './copy-in.ts';
import { writeLauncher } from './launcher.ts';
import { limitMetBy } from './limit-signs.ts';
import { loginPathFolders } from './login-path.ts';
import { confinementObstacle } from './self-test.ts';
import { launch, type RunOptions } from './spawn.ts';
import { viewOf } from './view.ts';

/**
 * Runs a shell command in a private copy, at the workspace's path. Where it cannot be confined, it does not run.
 * Rejects with a LimitError if it was stopped by a limit of the copy, or failed for one.
 */
export async function runConfined(
  copy: PrivateCopy,
  command: string,
  options: RunOptions,
): Promise<{ exitCode: number; output: string }> {
  const obstacle = await confinementObstacle();
  if (obstacle) throw new UserError('UNSUPPORTED', `No command can be run in a private copy: ${obstacle}.`);
  const signal = AbortSignal.any([copy.overLimit, ...(options.signal ? [options.signal] : [])]);
  const cwd = copy.workspaceDir;
  const view = await viewOf(locationOf(copy), { pathPrepend: await loginPathFolders() });
  await copyInFor(view, command, cwd, signal);
  const { exitCode, output } = await launch(await writeLauncher(view, { command }), { ...options, signal });
  await copy.checkLimits();
  if (exitCode === null) {
    const message = `The command was stopped after ${options.timeoutMs / 1000} seconds.`;
    throw new LimitError({ name: 'time', message });
  }
  const hit = exitCode === 0 ? undefined : await limitMetBy(view, { command, cwd, output, exitCode });
  if (hit) throw new LimitError(hit);
  return { exitCode, output };
}
