import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';
import type { CheckpointLine, RunFiles } from './run-files.ts';

interface Entry {
  run: DebugRun;
  headers?: CheckpointHeader[];
}

/** The runs held in memory, over their files. When it is full, the run that started first leaves. */
export class RunCache {
  readonly #entries = new Map<string, Entry>();
  readonly #files: RunFiles;
  readonly #maxRuns: number;

  constructor(files: RunFiles, maxRuns: number) {
    this.#files = files;
    this.#maxRuns = maxRuns;
  }

  run(runId: string): DebugRun | undefined {
    return this.#load(runId)?.run;
  }

  /** The list grows in place, so copy it before it leaves the store. */
  headers(runId: string): readonly CheckpointHeader[] {
    const entry = this.#load(runId);
    if (!entry) return [];
    entry.headers ??= this.#files.readCheckpoints(runId);
    return entry.headers;
  }

  /** The last checkpoint with this id. It does not bring the run's others into memory. */
  find(runId: string, checkpointId: string): CheckpointLine | undefined {
    const line = this.#load(runId)?.headers ? undefined : this.#files.findCheckpoint(runId, checkpointId);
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
    const entry = this.#entries.get(run.runId) ?? this.#admit(run);
    entry.run = run;
    for (const line of added) entry.headers?.push({ ...line, index: entry.headers.length });
  }

  forget(runId: string): void {
    this.#entries.delete(runId);
  }

  get runIds(): string[] {
    return [...this.#entries.keys()];
  }

  #load(runId: string): Entry | undefined {
    const held = this.#entries.get(runId);
    if (held) return held;
    const record = this.#files.readRun(runId);
    return record && this.#admit(record.run);
  }

  #admit(run: DebugRun): Entry {
    if (this.#entries.size >= this.#maxRuns) {
      let oldest: DebugRun | undefined;
      for (const held of this.#entries.values())
        if (!oldest || held.run.startedAt < oldest.startedAt) oldest = held.run;
      this.#entries.delete(oldest?.runId ?? '');
    }
    const entry = { run };
    this.#entries.set(run.runId, entry);
    return entry;
  }
}
