import { noSuchRun } from '../../../model/errors.ts';
import type { DebugRun } from '../../../model/run.ts';
import { markStored } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import { sanitizeCheckpoint, sanitizeRun } from '../../sanitize.ts';
import { tally } from '../../totals.ts';
import { changesRun } from '../../writes.ts';
import type { ContentDb } from '../content/content-db.ts';
import type { IndexEntry } from '../index/index-rows.ts';
import { folderNameOf } from '../layout.ts';
import { type CheckpointLine, type Pack, packOf } from './lines.ts';
import type { RunCache } from './run-cache.ts';
import type { RunFiles } from './run-files.ts';
import { sizesOf } from './run-size.ts';

interface RunChange {
  run: DebugRun | undefined;
  isNew: boolean;
  checkpoints: CheckpointLine[];
  /** Those of them that repeat another run's. */
  copies: CheckpointLine[];
  pack?: Pack;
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
      const stored = writes.filter((write) => changes.has(write.runId) || !changesRun(write));
      for (const [runId, change] of changes) {
        change.pack = packOf(change.copies);
        if (change.pack) stored.push({ runId, contents: [change.pack.content] });
      }
      this.#parts.content.commit(stored, { seq: this.seq, unsettled, settled: this.#settled });
      this.#settled.clear();
      for (const runId of unsettled) this.unsettled.add(runId);
    } catch (error) {
      return new Map(writes.map((write) => [write.runId, error]));
    }
    for (const [runId, { run, isNew, checkpoints, pack, seq }] of changes) {
      if (!run || errors.has(runId)) continue;
      try {
        this.#parts.files.write({ run, seq }, checkpoints, isNew, pack);
        this.#parts.cache.update(run, checkpoints);
        this.#unpublished.push({ run, seq, checkpoints, ...sizesOf(run, this.#parts) });
      } catch (error) {
        errors.set(runId, error);
      }
    }
    // A write that failed is tried again, so its writer has to keep the text.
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

  /** Notes that the run's content is due to be freed, and announces the deletion. Throws if it cannot be noted. */
  commitDeletion({ runId, experimentId }: DebugRun, pruned: boolean): void {
    const { content } = this.#parts;
    const seq = this.seq + 1;
    content.db.transaction(() => {
      content.uses.markDeleted(folderNameOf(runId), runId, seq);
      content.deletions.add(seq, runId, experimentId !== undefined, pruned);
      content.setState('seq', seq);
    });
    this.seq = seq;
    this.#unpublished = this.#unpublished.filter((entry) => entry.run.runId !== runId);
    // Otherwise it is announced with the writes that came before it.
    if (!this.behind) this.#parts.publish([]);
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
      const change = changes.get(runId) ?? { run: stored, isNew: !stored, checkpoints: [], copies: [], seq: 0 };
      const totals = change.run?.totals;
      const run = write.run ? { ...write.run, ...(totals && { totals }) } : change.run;
      if (!run) {
        // Nobody waits for a step of a run that was deleted or dropped, and trying again would not help.
        if (write.done) errors.set(runId, noSuchRun(runId, 'runId'));
        return;
      }
      change.run = { ...run, ...patch };
      if (!Number.isFinite(change.run.startedAt)) change.run.startedAt = Date.now();
      sanitizeRun(change.run);
      change.seq = ++this.seq;
      if (checkpoint) {
        const line = sanitizeCheckpoint({ ...checkpoint, seq: change.seq });
        change.checkpoints.push(line);
        if (write.copyOf) change.copies.push(line);
        change.run.totals = tally(totals, checkpoint);
      }
      changes.set(runId, change);
    } catch (error) {
      errors.set(runId, error);
    }
  }
}
