import { existsSync, readdirSync, readFileSync, statfsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CopyLocation } from '../../model/workspace.ts';
import { createPacer } from '../../util/pacer.ts';

/** Bubblewrap writes the id of a command's first process to this file, in the command's folder. */
export const INFO_FILE = 'info';

/** Holds a folder for each command that was started in the copy. */
export const commandsDirOf = ({ scratchDir }: Pick<CopyLocation, 'scratchDir'>): string => join(scratchDir, 'commands');

/** Processes come and go while they are looked at. */
function orElse<T>(work: () => T, fallback: T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}

const textOf = (path: string): string => orElse(() => readFileSync(path, 'latin1'), '');

function sumOf(text: string, fields: RegExp): number {
  return [...text.matchAll(fields)].reduce((sum, [, value]) => sum + Number(value), 0);
}

export interface Load {
  /** Threads count, as they do for the kernel. */
  processes: number;
  /** A page that processes share counts for each of them. */
  memoryBytes: number;
}

/** The confined commands of one copy, whichever process started them, with all that they have left running. */
export class RunningCommands {
  readonly #dir: string;
  readonly #ended = new Set<string>();

  constructor(copy: Pick<CopyLocation, 'scratchDir'>) {
    this.#dir = commandsDirOf(copy);
  }

  get anyStarted(): boolean {
    return existsSync(this.#dir);
  }

  /** Stops counting once `maxProcesses` is passed. */
  async load(maxProcesses: number): Promise<Load> {
    const processes = this.#processDirs();
    const load = { processes: processes.length, memoryBytes: this.#sharedMemoryBytes() };
    const pace = createPacer();
    for (const dir of processes) {
      if (load.processes > maxProcesses) break;
      const status = textOf(join(dir, 'status'));
      load.processes += Math.max(0, sumOf(status, /^Threads:\s*(\d+)/gm) - 1);
      load.memoryBytes += 1024 * sumOf(status, /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
      await pace();
    }
    return load;
  }

  /** Counts a shared page once. This is slow, so it only confirms that `load` is past a limit. */
  async exactMemoryBytes(): Promise<number> {
    let bytes = this.#sharedMemoryBytes();
    for (const dir of this.#processDirs()) {
      const shares = await readFile(join(dir, 'smaps_rollup'), 'latin1').catch(() => '');
      bytes += shares.includes('Pss_Anon')
        ? 1024 * sumOf(shares, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)/gm)
        : 1024 * sumOf(textOf(join(dir, 'status')), /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
    }
    return bytes;
  }

  /** The kernel ends a sandbox's other processes with its first. Gives whether any was still there. */
  kill(): boolean {
    const running = this.#running();
    for (const { pid } of running) orElse(() => process.kill(pid, 'SIGKILL'), false);
    return running.length > 0;
  }

  /** An id can be used again, so a process counts only while its command line has the command's name. */
  #running(): { name: string; pid: number }[] {
    const names = orElse(() => readdirSync(this.#dir), []).filter((name) => !this.#ended.has(name));
    return names.flatMap((name) => {
      const pid = Number(/"child-pid": (\d+)\D/.exec(textOf(join(this.#dir, name, INFO_FILE)))?.[1]);
      if (!pid) return [];
      if (textOf(`/proc/${pid}/cmdline`).includes(name)) return { name, pid };
      this.#ended.add(name);
      return [];
    });
  }

  /** Until a sandbox is set up, its root is still the machine's. */
  #roots(): string[] {
    return this.#running()
      .filter(({ name, pid }) => textOf(`/proc/${pid}/root/proc/1/cmdline`).includes(name))
      .map(({ pid }) => `/proc/${pid}/root`);
  }

  #processDirs(): string[] {
    return this.#roots().flatMap((root) =>
      orElse(() => readdirSync(`${root}/proc`), [])
        .filter((name) => /^\d+$/.test(name))
        .map((name) => `${root}/proc/${name}`),
    );
  }

  /** A sandbox's /dev, with /dev/shm, is held in memory. */
  #sharedMemoryBytes(): number {
    const usedIn = (root: string): number => {
      const { blocks, bfree, bsize } = statfsSync(`${root}/dev`);
      return (blocks - bfree) * bsize;
    };
    return this.#roots().reduce((sum, root) => sum + orElse(() => usedIn(root), 0), 0);
  }
}
