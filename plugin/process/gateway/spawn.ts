import { type ChildProcess, spawn } from 'node:child_process';
import { constants, getPriority, setPriority } from 'node:os';

/** Enough for the gateway to go first, and not so much that a busy machine never gets to the writing. */
const EXTRA_NICENESS = 5;

/** Starts the debugger process. Neither it nor its channel keeps the gateway from exiting. */
export function spawnDebugger(entry: string): ChildProcess {
  const child = spawn(process.execPath, [entry, String(process.pid)], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    serialization: 'advanced',
    // Windows and launchd end a process along with its parent unless it is detached. Linux may schedule each session
    // as a group of its own, which would undo the lower priority.
    detached: process.platform !== 'linux',
    windowsHide: true,
  });
  try {
    const priority = Math.min(getPriority() + EXTRA_NICENESS, constants.priority.PRIORITY_LOW);
    if (child.pid) setPriority(child.pid, priority);
  } catch {
    // Some sandboxes forbid this, and the process works without it.
  }
  child.unref();
  child.channel?.unref();
  return child;
}
