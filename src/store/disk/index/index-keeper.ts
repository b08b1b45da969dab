import { messageOf, UserError } from '../../../model/errors.ts';
import { isCorrupt } from '../database.ts';
import { folderNameOf } from '../layout.ts';
import type { StoreParts } from '../parts.ts';
import type { Committer } from '../runs/committer.ts';
import type { RunRecord } from '../runs/run-files.ts';
import { sizesOf } from '../runs/run-size.ts';
import type { IndexEntry } from './index-rows.ts';
import { indexMissingRuns, type RecoveryParts, recoverRun } from './recovery.ts';
import type { RunIndex } from './run-index.ts';

const RETRY_MS = 1000;

/** Keeps the index true to the files: after a crash, and when it is missing or damaged. */
export class IndexKeeper {
  /** Another promise while the index is built again. It never rejects. */
  ready: Promise<void>;
  /** The highest sequence number that readers can see. */
  lastSeq: number;
  /** False while a failing disk keeps the repairs from being made. They are tried again until it works. */
  recovered = false;
  /** Whether the repairs were made once, so that what the last process left open is accounted for. */
  checked = false;
  readonly index: RunIndex;
  readonly #parts: StoreParts;
  readonly #committer: Committer;
  readonly #recovery: RecoveryParts;
  readonly #leftOpen: Set<string>;
  #mustCompare: boolean;
  #damaged = false;
  #stopped = false;
  #retry: NodeJS.Timeout | undefined;

  constructor({ committer, ...parts }: StoreParts & { committer: Committer }) {
    this.#parts = parts;
    this.#committer = committer;
    this.index = parts.index;
    const nextSeq = (seen: number): number => {
      committer.seq = Math.max(committer.seq, seen) + 1;
      return committer.seq;
    };
    this.#recovery = { ...parts, nextSeq };
    this.#leftOpen = new Set(parts.content.unsettledRuns());
    // A power cut can take the note of an unsettled run and leave its folder.
    this.#mustCompare = parts.content.state('open') === 1;
    this.lastSeq = committer.seq;
    this.ready = this.#recover();
  }

  async #recover(): Promise<void> {
    clearTimeout(this.#retry);
    this.recovered = false;
    try {
      await this.#repair().catch((error: unknown) => {
        if (!isCorrupt(error)) throw error;
        this.#damaged = true;
        return this.#repair();
      });
      this.recovered = !this.#stopped;
      this.checked ||= this.recovered;
    } catch (error) {
      this.#parts.warn(`The store cannot be checked yet, so runs may be missing from lists: ${messageOf(error)}`);
      this.#retrySoon();
    }
  }

  async #repair(): Promise<void> {
    const { content, files, index, searchIndex, warn } = this.#parts;
    const committer = this.#committer;
    if (this.#stopped) return;
    if (this.#damaged) {
      warn('The index was damaged, and is being built again from the runs.');
      index.reset();
      this.#damaged = false;
    }
    // A power cut took the content's latest commits, and with them the notes of who uses what.
    if (index.lastSeq > content.state('seq')) content.askRecount();
    committer.seq = Math.max(committer.seq, index.lastSeq);
    if (!this.checked) content.setState('open', 1);
    for (const runId of this.#leftOpen) {
      const record = files.readRun(runId);
      if (record) index.put([this.#entryOf(record)]);
      else if (index.revision(runId) !== undefined) index.remove(runId);
      else if (index.complete) files.removeIfNeverWritten(runId);
      if (!this.checked && !committer.unsettled.has(runId)) this.#repairUses(runId);
      if (!committer.unsettled.has(runId)) committer.settle(runId);
      this.#leftOpen.delete(runId);
    }
    if (this.#mustCompare || !index.complete) {
      const entryOf = (record: RunRecord): IndexEntry => this.#entryOf(record);
      // The search index only looks ahead, and would never learn of runs that turn up behind it.
      if (await indexMissingRuns(this.#recovery, entryOf, () => this.#stopped)) searchIndex.reset();
      this.#mustCompare = false;
    }
    committer.seq = Math.max(committer.seq, index.lastSeq);
    // The repairs took sequence numbers. Were those only in the runs, deleting one would let the count fall back.
    if (committer.seq > content.state('seq')) content.setState('seq', committer.seq);
    if (!committer.behind) this.lastSeq = committer.seq;
  }

  /** For a run that the last process left open. */
  #repairUses(runId: string): void {
    const { content, files } = this.#parts;
    const folder = folderNameOf(runId);
    if (files.has(runId)) content.db.transaction(() => content.uses.add(folder, new Set(files.hashesIn(folder))));
    else if (content.uses.find(folder) !== undefined) content.uses.markDeleted(folder, runId, this.#committer.seq + 1);
  }

  #entryOf(record: RunRecord): IndexEntry {
    const { files, cache } = this.#parts;
    const { runId } = record.run;
    if (this.#committer.unsettled.has(runId)) {
      return { ...record, checkpoints: files.readCheckpoints(runId), ...sizesOf(record.run, this.#parts) };
    }
    cache.forget(runId);
    return recoverRun(record, this.#recovery);
  }

  #rebuild(): void {
    if (this.#damaged) return;
    this.#damaged = true;
    this.ready = this.ready.then(() => this.#recover());
  }

  /** Asks the index, which is built again if it turns out to be damaged. */
  async ask<T>(question: (index: RunIndex) => T | Promise<T>, mayRebuild = true): Promise<T> {
    for (let awaited: unknown; awaited !== this.ready; await awaited) awaited = this.ready;
    if (this.#stopped) throw new UserError('UNAVAILABLE', 'The store is closed.');
    try {
      return await question(this.index);
    } catch (error) {
      if (!isCorrupt(error) || !mayRebuild) throw error;
      this.#rebuild();
      return this.ask(question, false);
    }
  }

  put(entries: readonly IndexEntry[]): void {
    try {
      this.index.put(entries);
    } catch (error) {
      if (!isCorrupt(error)) throw error;
      this.#rebuild();
    }
    this.lastSeq = this.#committer.seq;
  }

  /** Takes out a run whose folder is gone. If the disk refuses, that is made up for once it works. */
  forget(runId: string): void {
    try {
      this.index.remove(runId);
    } catch {
      this.#leftOpen.add(runId);
      this.recovered = false;
      this.#retrySoon();
    }
  }

  /** Takes out a run whose folder was damaged or removed by hand. The content of a removed one goes at the next freeing. */
  dropUnreadable(runId: string): void {
    if (this.index.revision(runId) === undefined) return;
    this.index.remove(runId);
    if (!this.#parts.files.has(runId)) this.#parts.content.askRecount();
  }

  #retrySoon(): void {
    clearTimeout(this.#retry);
    if (this.#stopped) return;
    this.#retry = setTimeout(() => {
      this.ready = this.ready.then(() => this.#recover());
    }, RETRY_MS).unref();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#retry);
    await this.ready;
    // Damage that there was no time to repair must not pass for a whole index at the next start.
    if (this.#damaged) this.index.discard();
  }
}
