import { UserError } from '../../../model/errors.ts';
import type { DebugRun } from '../../../model/run.ts';
import { markStored } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import { tally } from '../../totals.ts';
import type { ContentDb } from '../content/content-db.ts';
import type { IndexEntry } from '../index/run-index.ts';
import type { RunCache } from './run-cache.ts';
import type { CheckpointLine, RunFiles } from './run-files.ts';

export const noSuchRun = (runId: string): UserError =>
  new UserError('NOT_FOUND', `There is no run "${runId}".`, 'runId');

/** False for a write of content alone, which lasts only while something is retained or a line names it. */
export const changesRun = ({ run, patch, checkpoint }: Write): boolean => Boolean(run ?? patch ?? checkpoint);

interface RunChange {
  run: DebugRun | undefined;
  isNew: boolean;
  checkpoints: CheckpointLine[];
  seq: number;
}

export interface CommitterParts {
  content: ContentDb;
  files: RunFiles;
  cache: RunCache;
  /** Puts the entries in the index and announces them. */
  publish(entries: IndexEntry[]): void;
}

/**
 * Makes a batch of writes in the order that a crash cannot spoil: content, then the lines that name it, then the
 * index, and only then the announcement. The first step also notes which runs the next start must look at.
 */
export class Committer {
  /** The last sequence number handed out. */
  seq: number;
  /** Runs noted as unsettled by this process. */
  readonly unsettled = new Set<string>();
  readonly #settled = new Set<string>();
  readonly #parts: CommitterParts;
  /** In the files, but not yet in the index. */
  #unpublished: IndexEntry[] = [];

  constructor(parts: CommitterParts) {
    this.#parts = parts;
    this.seq = parts.content.state('seq');
  }

  /** Never throws: gives the error for each run whose writes were not made. */
  commit(writes: readonly Write[]): Map<string, unknown> {
    const errors = new Map<string, unknown>();
    const changes = new Map<string, RunChange>();
    try {
      this.#publish();
      for (const write of writes) this.#apply(write, changes, errors);
      const unsettled = [...changes.keys()].filter((runId) => !this.unsettled.has(runId));
      this.#parts.content.commit(writes, { seq: this.seq, unsettled, settled: this.#settled });
      this.#settled.clear();
      for (const runId of unsettled) this.unsettled.add(runId);
    } catch (error) {
      return new Map(writes.map((write) => [write.runId, error]));
    }
    for (const [runId, { run, isNew, checkpoints, seq }] of changes) {
      if (!run || errors.has(runId)) continue;
      try {
        this.#parts.files.write({ run, seq }, checkpoints, isNew);
        this.#parts.cache.update(run, checkpoints);
        this.#unpublished.push({ run, seq, checkpoints, bytes: this.#parts.files.bytesOf(runId) });
      } catch (error) {
        errors.set(runId, error);
      }
    }
    // Only now does a line name the content. Until then it could be freed, so its writer has to keep the text.
    for (const write of writes) {
      if (!changesRun(write) || (changes.has(write.runId) && !errors.has(write.runId))) markStored(write);
    }
    try {
      this.#publish();
    } catch {
      // The writes are safe in their files. The next commit tries the index again, and fails with its error.
    }
    return errors;
  }

  /** Whether writes are in their files that readers cannot see yet. */
  get behind(): boolean {
    return this.#unpublished.length > 0;
  }

  /** The next start need not look at this run. */
  settle(runId: string): void {
    this.unsettled.delete(runId);
    this.#settled.add(runId);
  }

  #publish(): void {
    if (!this.behind) return;
    this.#parts.publish(this.#unpublished);
    for (const { run } of this.#unpublished) if (run.status !== 'running') this.settle(run.runId);
    this.#unpublished = [];
  }

  #apply(write: Write, changes: Map<string, RunChange>, errors: Map<string, unknown>): void {
    const { runId, checkpoint, patch } = write;
    if (!changesRun(write)) return;
    try {
      const stored = changes.has(runId) ? undefined : this.#parts.cache.run(runId);
      const change = changes.get(runId) ?? { run: stored, isNew: !stored, checkpoints: [], seq: 0 };
      const totals = change.run?.totals;
      const run = write.run ? { ...write.run, ...(totals && { totals }) } : change.run;
      if (!run) {
        // Nobody waits for a step of a run that was deleted or dropped, and trying again would not help.
        if (write.done) errors.set(runId, noSuchRun(runId));
        return;
      }
      change.run = { ...run, ...patch };
      if (!Number.isFinite(change.run.startedAt)) change.run.startedAt = Date.now();
      change.seq = ++this.seq;
      if (checkpoint) {
        change.checkpoints.push({ ...checkpoint, seq: change.seq });
        change.run.totals = tally(totals, checkpoint);
      }
      changes.set(runId, change);
    } catch (error) {
      errors.set(runId, error);
    }
  }
}
