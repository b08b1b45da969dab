import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Timing {
  ms: number;
  /** Of all the process's threads. */
  cpuMs: number;
}

const inMs = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000;

export async function timed(work: () => unknown): Promise<Timing> {
  const cpu = process.cpuUsage();
  const start = performance.now();
  await work();
  return { ms: performance.now() - start, cpuMs: inMs(process.cpuUsage(cpu)) };
}

export interface Stall extends Timing {
  longestMs: number;
  /** The most that the main thread computed between two ticks. Waiting for the disk or for a core is not in it. */
  longestCpuMs: number;
}

/** Watches the gaps between the ticks of a 1 ms timer. */
export async function watched(work: () => unknown): Promise<Stall> {
  const longest = { longestMs: 0, longestCpuMs: 0 };
  const clocks = (): [number, number] => [performance.now(), inMs(process.threadCpuUsage())];
  globalThis.gc?.();
  let last = clocks();
  const timer = setInterval(() => {
    const now = clocks();
    longest.longestMs = Math.max(longest.longestMs, now[0] - last[0]);
    longest.longestCpuMs = Math.max(longest.longestCpuMs, now[1] - last[1]);
    last = now;
  }, 1);
  const timing = await timed(work);
  await sleep(3);
  clearInterval(timer);
  return { ...timing, ...longest };
}

export interface DiskUse {
  bytes: number;
  allocated: number;
  /** The part of `bytes` that is the search index. */
  search: number;
}

export function diskUse(dir: string): DiskUse {
  const use = { bytes: 0, allocated: 0, search: 0 };
  for (const name of readdirSync(dir, { recursive: true, encoding: 'utf8' })) {
    const stats = statSync(join(dir, name));
    use.allocated += stats.blocks * 512;
    if (stats.isFile()) use.bytes += stats.size;
    if (name.includes('search.db')) use.search += stats.size;
  }
  return use;
}
