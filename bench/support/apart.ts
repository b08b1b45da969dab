import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Starts an export of a module in `work/`, in a process of its own. OCDT_BENCH_PROFILE names a folder for CPU profiles. */
export function startApart(work: string, ...args: unknown[]): ChildProcess {
  const folder = process.env.OCDT_BENCH_PROFILE;
  const profile = folder ? ['--cpu-prof', `--cpu-prof-dir=${folder}`, `--cpu-prof-name=${work}.cpuprofile`] : [];
  return fork(join(import.meta.dirname, 'child.ts'), [work, JSON.stringify(args)], {
    execArgv: ['--expose-gc', ...profile],
    env: { ...process.env, LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' },
  });
}

/** Gives what `module.name` returns, so that no trial inherits another's heap or caches. */
export async function apart<Result>(work: string, ...args: unknown[]): Promise<Result> {
  const child = startApart(work, ...args);
  let result: unknown;
  child.on('message', (message) => {
    result = message;
  });
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${work} ended with ${code}.`);
  return result as Result;
}
