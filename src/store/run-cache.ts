import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { DebugRun } from '../model/run.ts';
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
      const oldest = this.#entries.values().reduce((a, b) => (b.run.startedAt < a.run.startedAt ? b : a));
      this.#entries.delete(oldest.run.runId);
    }
    const entry = { run };
    this.#entries.set(run.runId, entry);
    return entry;
  }
}
