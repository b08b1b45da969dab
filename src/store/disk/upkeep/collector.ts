import { messageOf } from '../../../model/errors.ts';
import { Holds } from '../../holds.ts';
import { Background, type Pause } from '../background.ts';
import { freeSome } from '../content/garbage.ts';
import { type DeletedOwner, hashesNeededBy } from '../content/uses.ts';
import { isFull } from '../database.ts';
import type { DiskWriter } from '../disk-writer.ts';
import type { Extensions } from '../extensions.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import { folderNameOf } from '../layout.ts';
import type { StoreParts } from '../parts.ts';
import type { SearchIndexer } from '../search/search-indexer.ts';
import { recountUses } from './recount.ts';
import { Trash } from './trash.ts';

const RESUME_MS = 500;
const RETRY_MS = 60_000;

export interface CollectorParts extends StoreParts {
  keeper: IndexKeeper;
  writer: DiskWriter;
  indexer: SearchIndexer;
  extensions: Extensions;
}

/** Garbage collection: frees what only deleted runs used, in time that grows with them and not with the store. */
export class Collector {
  readonly trash: Trash;
  /** Runs that cannot be deleted. */
  readonly heldRuns = new Holds();
  /** Runs that are being read. Once deleted, they wait to be freed. */
  readonly heldContent = new Holds();
  readonly #parts: CollectorParts;
  readonly #background = new Background();
  readonly #waiting = new Set<string>();

  constructor(parts: CollectorParts) {
    this.#parts = parts;
    this.trash = new Trash(parts);
    const { content } = parts;
    const isDue = this.trash.names.length > 0 || content.uses.deletedOwners().length > 0 || !content.state('counted');
    if (isDue) this.#collectLater(RESUME_MS);
  }

  holdContent(runId: string): () => void {
    const release = this.heldContent.add(runId);
    return () => {
      release();
      if (!this.heldContent.has(runId) && this.#waiting.delete(runId)) void this.collect();
    };
  }

  /** Tells the databases of a run in the trash. */
  noteDeletion(name: string): void {
    const run = this.trash.unnotedRun(name);
    // If the id is in use again, the old run's content goes when the new run does.
    if (run && !this.#parts.files.has(run.runId)) this.#parts.writer.noteDeletion(run, this.trash.wasPruned(name));
    this.trash.markNoted(name);
  }

  /** The deleted runs whose space has not been freed yet. */
  unfreed(): string[] {
    const unnoted = this.trash.names.map((name) => this.trash.unnotedRun(name)?.runId);
    const noted = this.#parts.content.uses.deletedOwners().map((owner) => owner.runId);
    return [...unnoted, ...noted].filter((runId) => typeof runId === 'string');
  }

  /** Runs a job once all uses are known, and while nothing is being freed. */
  withUses<T>(job: (pause: Pause) => Promise<T>): Promise<T> {
    return this.#background.run(async (pause) => {
      await this.#countUses(pause);
      return job(pause);
    });
  }

  #collectLater(delayMs: number): void {
    this.#background.later(delayMs, () => void this.collect());
  }

  /** Never rejects: the runs are gone already, and what is left undone is taken up again. */
  async collect(): Promise<void> {
    try {
      await this.#background.run((pause) =>
        this.#collect(pause).catch((error: unknown) => {
          if (!isFull(error)) throw error;
          return this.#collectOnFullDisk(pause);
        }),
      );
    } catch (error) {
      if (this.#background.stopped) return;
      this.#parts.warn(`The space of deleted runs cannot be freed yet: ${messageOf(error)}`);
      this.#collectLater(RETRY_MS);
    }
  }

  /** Deleting rows needs room for their log. The search index gives up its own, and the log is kept short. */
  async #collectOnFullDisk(pause: Pause): Promise<void> {
    const { content, indexer } = this.#parts;
    indexer.startOver();
    await this.#collect(() => {
      content.db.emptyLog();
      return pause();
    });
  }

  async #collect(pause: Pause): Promise<void> {
    const { content, index, indexer, extensions } = this.#parts;
    const { names } = this.trash;
    for (const name of names) await this.trash.removeSteps(name);
    await this.#parts.keeper.ask(() => {});
    for (const name of names) {
      this.noteDeletion(name);
      await pause();
    }
    await this.#countUses(pause);
    const owners = content.uses.deletedOwners().filter(({ runId }) => {
      const isHeld = runId !== null && this.heldContent.has(runId);
      if (isHeld) this.#waiting.add(runId);
      return !isHeld;
    });
    const runs = owners.flatMap(({ runId, seq }) => (runId === null ? [] : [{ runId, seq }]));
    // The search index comes first, because it needs a text to take it out.
    await indexer.purge(runs);
    for (const extension of extensions.all) await extension.runsDeleted(runs.map(({ runId }) => runId));
    for (const owner of owners) await this.#free(owner, pause);
    await content.db.shrink(pause);
    await index.db.shrink(pause);
    for (const name of names) await this.trash.remove(name);
  }

  async #countUses(pause: Pause): Promise<void> {
    const { content, keeper, writer, indexer } = this.#parts;
    await keeper.ask(() => {});
    // After a crash, the uses of the runs that were open are known only once the store has been checked.
    if (!keeper.checked) throw new Error('the store has not been checked since it was last open');
    const awaited = (): string[] => [...writer.queuedRunIds, ...this.heldRuns.runIds];
    while (!content.state('counted')) if (await recountUses(this.#parts, awaited, pause)) indexer.startOver();
  }

  async #free(owner: DeletedOwner, pause: Pause): Promise<void> {
    const { content, writer } = this.#parts;
    for (let done = false; !done; await pause()) {
      await writer.settled();
      done = content.db.transaction(() => {
        // A write that is still queued may name stored content, and have no text to store it again.
        for (const [runId, writes] of Map.groupBy(writer.pending, (write) => write.runId)) {
          if (writer.has(runId)) content.uses.add(folderNameOf(runId), hashesNeededBy(writes));
        }
        return freeSome(content, owner.id);
      });
    }
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }
}
