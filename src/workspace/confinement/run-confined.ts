import { UserError } from '../../model/errors.ts';
import type { CopyLocation } from '../../model/workspace.ts';
import { writeLauncher } from './launcher.ts';
import { confinementObstacle } from './self-test.ts';
import { type ConfinedResult, launch, type RunOptions } from './spawn.ts';

/** Runs a shell command in a private copy, at the workspace's path. Where it cannot be confined, it does not run. */
export async function runConfined(copy: CopyLocation, command: string, options: RunOptions): Promise<ConfinedResult> {
  const obstacle = await confinementObstacle();
  if (obstacle) throw new UserError('UNSUPPORTED', `No command can be run in a private copy: ${obstacle}.`);
  return launch(await writeLauncher(copy, { command }), options);
}
