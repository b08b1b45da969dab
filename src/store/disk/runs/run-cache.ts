import { LRUCache } from 'lru-cache';
import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';
import type { CheckpointLine } from './lines.ts';
import type { RunFiles } from './run-files.ts';

/**
 * The runs held in memory, over their files. Metadata is cheap to read again, and the run that started first leaves.
 * Checkpoints are not, so they have a cache of their own, which a long list cannot empty: the least recently read leave.
 */
export class RunCache {
  readonly #runs = new Map<string, DebugRun>();
  readonly #opened: LRUCache<string, { run: DebugRun; headers: CheckpointHeader[] }>;
  readonly #files: RunFiles;
  readonly #maxRuns: number;

  constructor(files: RunFiles, maxRuns: number) {
    this.#files = files;
    this.#maxRuns = maxRuns;
    // A limit by size, unlike one by count, sets no memory aside in advance.
    this.#opened = new LRUCache({ maxSize: Math.max(1, maxRuns), sizeCalculation: () => 1 });
  }

  run(runId: string): DebugRun | undefined {
    const held = this.#opened.peek(runId)?.run ?? this.#runs.get(runId);
    if (held) return held;
    const run = this.#files.readRun(runId)?.run;
    if (run) this.#admit(run);
    return run;
  }

  /** The list grows in place, so copy it before it leaves the store. */
  headers(runId: string): readonly CheckpointHeader[] {
    const opened = this.#opened.get(runId);
    if (opened) return opened.headers;
    const run = this.run(runId);
    if (!run) return [];
    const headers = this.#files.readCheckpoints(runId);
    this.#opened.set(runId, { run, headers });
    return headers;
  }

  /** The last checkpoint with this id. It does not bring the run's others into memory. */
  find(runId: string, checkpointId: string): CheckpointLine | undefined {
    const line = this.#opened.has(runId) ? undefined : this.#files.findCheckpoint(runId, checkpointId);
    return line ?? this.headers(runId).findLast((header) => header.checkpointId === checkpointId);
  }

  /** The checkpoint with this sequence number. */
  header(runId: string, seq: number): CheckpointHeader | undefined {
    const headers = this.headers(runId);
    let low = 0;
    for (let high = headers.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((headers[middle]?.seq ?? 0) < seq) low = middle + 1;
      else high = middle;
    }
    return headers[low]?.seq === seq ? headers[low] : undefined;
  }

  /** Follows a write to the files. */
  update(run: DebugRun, added: readonly CheckpointLine[]): void {
    this.#admit(run);
    const opened = this.#opened.peek(run.runId);
    if (!opened) return;
    opened.run = run;
    for (const line of added) opened.headers.push({ ...line, index: opened.headers.length });
  }

  forget(runId: string): void {
    this.#runs.delete(runId);
    this.#opened.delete(runId);
  }

  get runIds(): string[] {
    return [...this.#runs.keys()];
  }

  #admit(run: DebugRun): void {
    if (!this.#runs.has(run.runId) && this.#runs.size >= this.#maxRuns) {
      let oldest: DebugRun | undefined;
      for (const held of this.#runs.values()) if (!oldest || held.startedAt < oldest.startedAt) oldest = held;
      this.#runs.delete(oldest?.runId ?? '');
    }
    this.#runs.set(run.runId, run);
  }
}
