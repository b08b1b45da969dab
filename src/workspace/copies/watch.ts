import { execFile } from 'node:child_process';
import { freemem, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { inMib, MIB } from '../../client/amounts.ts';
import { LimitError, type LimitHit } from '../../model/limit.ts';
import type { CopyLocation, KernelLimits } from '../../model/workspace.ts';
import type { Settings } from '../../settings.ts';
import { roomFor } from '../../store/disk-room.ts';
import { RunningCommands } from './commands.ts';

const TICK_MS = 100;
/** Measuring a copy's size takes at most one part in this many of the time, unless the disk is filling fast. */
const MEASURING_SHARE = 20;
/** With less memory left on the machine, a copy that holds more than this is stopped. */
const MIN_FREE_MEMORY = 256 * MIB;
const MAX_KILL_WAIT_MS = 5000;

type CopyLimits = Settings['copyLimits'];

export const DISK_LOW: LimitHit = {
  name: 'disk',
  message: "The store's disk is nearly full, and what is left is kept for recording. Free some disk.",
};

export const diskLimitHit = (bytes: number): LimitHit => ({
  name: 'disk',
  message: `The private copy needed more than ${inMib(bytes)} of disk. Raise copyLimits.diskMb, or free some disk.`,
});

/**
 * Holds a private copy to its limits. It looks ten times a second, because control groups are not open to most users
 * and the kernel's own limits do not bind root, go by process, and do not say that they were hit.
 */
export class CopyWatch {
  readonly #dir: string;
  readonly #limits: CopyLimits;
  readonly #commands: RunningCommands;
  readonly #exceeded = new AbortController();
  readonly #closed = new AbortController();
  #size = { bytes: 0, spareBytes: Number.POSITIVE_INFINITY, dueAt: 0 };
  #measuring: Promise<void> | undefined;

  /** `dir` holds all that belongs to the copy. */
  constructor(dir: string, copy: Pick<CopyLocation, 'scratchDir'>, limits: CopyLimits) {
    this.#dir = dir;
    this.#limits = limits;
    this.#commands = new RunningCommands(copy);
    void this.#keepWatch();
  }

  /** Aborts with a LimitError at the first limit that is passed. The copy's commands are then killed. */
  get signal(): AbortSignal {
    return this.#exceeded.signal;
  }

  get kernelLimits(): KernelLimits {
    const diskBytes = Math.min(this.#limits.diskMb * MIB, this.#size.bytes + roomFor('forks', this.#dir));
    return { diskBytes, processes: this.#limits.processes, watcherPid: process.pid };
  }

  /** Looks now, since a command can end between two looks. Rejects with the LimitError if a limit has been passed. */
  async check(): Promise<void> {
    if (this.#commands.anyStarted) {
      await this.#measuring;
      await Promise.all([this.#measure(), this.#checkLoad()]);
    }
    this.signal.throwIfAborted();
  }

  /** Resolves once no command is left that could write to the copy. */
  async killCommands(): Promise<void> {
    const deadline = Date.now() + MAX_KILL_WAIT_MS;
    while (this.#commands.kill() && Date.now() < deadline) await sleep(10);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.killCommands();
  }

  async #keepWatch(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      if (this.signal.aborted) this.#commands.kill();
      else if (this.#commands.anyStarted) {
        this.#checkDisk();
        await this.#checkLoad();
      }
      await sleep(TICK_MS, undefined, { ref: false });
    }
  }

  #stop(hit: LimitHit): void {
    this.#commands.kill();
    this.#exceeded.abort(new LimitError(hit));
  }

  #checkDisk(): void {
    const spareBytes = roomFor('forks', this.#dir);
    if (spareBytes === 0) {
      this.#stop(DISK_LOW);
      return;
    }
    const mayBeOver = this.#size.bytes + this.#size.spareBytes - spareBytes > this.#limits.diskMb * MIB;
    if (mayBeOver || performance.now() >= this.#size.dueAt) void this.#measure();
  }

  #measure(): Promise<void> {
    const [startedAt, spareBytes] = [performance.now(), roomFor('forks', this.#dir)];
    this.#measuring ??= bytesIn(this.#dir, this.#closed.signal).then((bytes) => {
      this.#measuring = undefined;
      const dueAt = startedAt + Math.max(1000, MEASURING_SHARE * (performance.now() - startedAt));
      this.#size = { bytes, spareBytes, dueAt };
      if (bytes > this.#limits.diskMb * MIB) this.#stop(diskLimitHit(this.#limits.diskMb * MIB));
    });
    return this.#measuring;
  }

  async #checkLoad(): Promise<void> {
    const { processes, memoryMb } = this.#limits;
    const load = await this.#commands.load(processes);
    if (load.processes > processes) {
      const message = `The private copy ran more than ${processes} processes and threads. Raise copyLimits.processes.`;
      return this.#stop({ name: 'processes', message });
    }
    const allowed = memoryMb ? memoryMb * MIB : Math.min(totalmem(), process.constrainedMemory() || totalmem()) / 2;
    const isMachineShort = allowed > MIN_FREE_MEMORY && freemem() < MIN_FREE_MEMORY;
    const maxBytes = isMachineShort ? MIN_FREE_MEMORY : allowed;
    if (load.memoryBytes <= maxBytes || (await this.#commands.exactMemoryBytes()) <= maxBytes) return;
    const message = isMachineShort
      ? 'The machine was running out of memory. Run fewer forks at once.'
      : `The private copy took more than ${inMib(maxBytes)} of memory. Raise copyLimits.memoryMb.`;
    this.#stop({ name: 'memory', message });
  }
}

/** `du` also fails for a file that has just gone, and still prints its sum. */
function bytesIn(dir: string, signal: AbortSignal): Promise<number> {
  return new Promise((resolve) => {
    execFile('/bin/sh', ['-c', 'exec du -skx . 2>/dev/null'], { cwd: dir, signal }, (_, output) =>
      resolve(1024 * (Number.parseInt(output, 10) || 0)),
    );
  });
}
