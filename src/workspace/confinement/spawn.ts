import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Launcher } from './launcher.ts';

const MAX_OUTPUT_LENGTH = 64 * 1024;

export interface RunOptions {
  timeoutMs: number;
  maxOutputLength?: number;
  signal?: AbortSignal;
}

export interface ConfinedResult {
  /** Null if its time was up. */
  exitCode: number | null;
  /** The end of what it printed, on both streams. */
  output: string;
}

/** Rejects if `signal` aborts. However it ends, nothing that the command started is left running. */
export async function launch({ dir, name }: Launcher, options: RunOptions): Promise<ConfinedResult> {
  const { timeoutMs, maxOutputLength = MAX_OUTPUT_LENGTH, signal } = options;
  signal?.throwIfAborted();
  const child = spawn('/bin/sh', [name], { cwd: dir, env: {}, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });

  const kill = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The whole group has ended already.
    }
  };
  child.on('exit', kill);
  const timer = setTimeout(kill, timeoutMs);
  signal?.addEventListener('abort', kill);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-maxOutputLength);
    });
  }
  await once(child, 'close').finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
  });
  signal?.throwIfAborted();
  return { exitCode: child.exitCode, output };
}
