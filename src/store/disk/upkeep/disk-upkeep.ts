import { setTimeout as sleep } from 'node:timers/promises';
import { noSuchRun, UserError } from '../../../model/errors.ts';
import { createPacer } from '../../../util/pacer.ts';
import type { Footprint, StoreStatus, Upkeep } from '../../contracts/upkeep.ts';
import { diskRoomOf } from '../../disk-room.ts';
import { openSnapshots } from '../extensions.ts';
import { Collector, type CollectorParts } from './collector.ts';
import { measureFootprint } from './footprint.ts';

/** The freeing of a very large run goes on after `deleteRun` has answered. */
const MAX_WAIT_MS = 5000;

export class DiskUpkeep implements Upkeep {
  readonly #parts: CollectorParts;
  readonly #collector: Collector;
  readonly #warnings: ReadonlySet<string>;

  constructor(parts: CollectorParts, warnings: ReadonlySet<string>) {
    this.#parts = parts;
    this.#collector = new Collector(parts);
    this.#warnings = warnings;
  }

  hold(runId: string): () => void {
    return this.#collector.heldRuns.add(runId);
  }

  holdContent(runId: string): () => void {
    return this.#collector.holdContent(runId);
  }

  async deleteRun(runId: string): Promise<void> {
    await this.#parts.writer.settled();
    const refusal = await this.#remove(runId, { pruned: false });
    if (refusal) throw refusal;
    await Promise.race([this.#collector.collect(), sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  }

  async deleteRuns(runIds: readonly string[]): Promise<string[]> {
    await this.#parts.writer.settled();
    const pace = createPacer();
    const deleted: string[] = [];
    for (const runId of runIds) {
      if (!(await this.#remove(runId, { pruned: true }))) deleted.push(runId);
      await pace();
    }
    await this.#collector.collect();
    return deleted;
  }

  #refusal(runId: string): UserError | undefined {
    const run = this.#parts.cache.run(runId);
    const conflict = (reason: string): UserError => new UserError('CONFLICT', `The run "${runId}" ${reason}.`, 'runId');
    if (!run) return noSuchRun(runId, 'runId');
    if (run.status === 'running') return conflict('is still running');
    if (run.pinned) return conflict('is pinned: unpin it first');
    if (this.#collector.heldRuns.has(runId)) {
      return conflict('is in use, by a fork for example: try again when that ends');
    }
    return undefined;
  }

  /** Gives the reason if the run has to stay. */
  #remove(runId: string, { pruned }: { pruned: boolean }): Promise<UserError | undefined> {
    const { keeper, cache } = this.#parts;
    return keeper.ask(() => {
      const refusal = this.#refusal(runId);
      if (refusal) return refusal;
      const name = this.#collector.trash.add(runId, pruned);
      cache.forget(runId);
      keeper.forget(runId);
      try {
        this.#collector.noteDeletion(name);
      } catch {
        // The disk is full, most likely. The collector makes room, and tries again.
      }
      return undefined;
    });
  }

  async unfreed(): Promise<string[]> {
    return this.#parts.keeper.ask(() => this.#collector.unfreed());
  }

  async footprint(expiredBefore = -Infinity): Promise<Footprint> {
    const { heldRuns, heldContent } = this.#collector;
    const isHeld = (runId: string): boolean => heldRuns.has(runId) || heldContent.has(runId);
    await this.#parts.writer.settled();
    await this.#parts.indexer.catchUp();
    return this.#collector.withUses((pause) => measureFootprint(this.#parts, { expiredBefore, isHeld }, pause));
  }

  async status(): Promise<StoreStatus> {
    const { keeper, writer, content, searchIndex, extensions } = this.#parts;
    const sums = await keeper.ask((index) => index.sums());
    return {
      ...writer.status(),
      warnings: [...this.#warnings],
      runs: sums.runs,
      bytes: {
        content: content.bytes,
        runs: sums.bytes,
        index: keeper.index.bytes,
        search: searchIndex.bytes,
        extensions: extensions.bytes,
      },
      importedBytes: sums.imported,
      forkBytes: sums.forks + extensions.get(openSnapshots).forkBytes,
      disk: diskRoomOf(this.#parts.storeDir),
    };
  }

  stop(): Promise<void> {
    return this.#collector.stop();
  }
}
