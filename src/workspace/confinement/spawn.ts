import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Launcher } from './launcher.ts';

const MAX_OUTPUT_LENGTH = 64 * 1024;

export interface RunOptions {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface ConfinedResult {
  /** Null if the command was killed, as when its time was up. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of what it printed, on both streams. */
  output: string;
}

/** Rejects if `signal` aborts. However it ends, nothing that the command started is left running. */
export async function launch({ dir, name }: Launcher, { timeoutMs, signal }: RunOptions): Promise<ConfinedResult> {
  signal?.throwIfAborted();
  const child = spawn('/bin/sh', [name], { cwd: dir, env: {}, stdio: ['ignore', 'pipe', 'pipe'] });

  const kill = () => child.kill('SIGKILL');
  const timer = setTimeout(kill, timeoutMs);
  signal?.addEventListener('abort', kill);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT_LENGTH);
    });
  }
  await once(child, 'close').finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
  });
  signal?.throwIfAborted();
  return { exitCode: child.exitCode, timedOut: child.killed && child.exitCode === null, output };
}
