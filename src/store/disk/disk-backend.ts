import { messageOf } from '../../model/errors.ts';
import type { Logger } from '../../util/logger.ts';
import type { Backend } from '../contracts/store.ts';
import { DiskChangeFeed } from './disk-change-feed.ts';
import { DiskProblems } from './disk-problems.ts';
import { DiskReader } from './disk-reader.ts';
import { DiskWriter } from './disk-writer.ts';
import { Extensions } from './extensions.ts';
import { IndexKeeper } from './index/index-keeper.ts';
import type { IndexEntry } from './index/index-rows.ts';
import { openParts, type StoreParts } from './parts.ts';
import { Committer } from './runs/committer.ts';
import { DiskSearch } from './search/disk-search.ts';
import { SearchIndexer } from './search/search-indexer.ts';
import { Upgrader } from './upgrader.ts';
import { DiskUpkeep } from './upkeep/disk-upkeep.ts';

const MAX_WARNINGS = 100;

export interface DiskOptions {
  storeDir: string;
  maxRuns: number;
  logger: Logger;
}

/** Recordings in a local folder, which one process at a time may have open. This class only wires the parts. */
export class DiskBackend implements Backend {
  readonly writer: DiskWriter;
  readonly reader: DiskReader;
  readonly changes: DiskChangeFeed;
  readonly textSearch: DiskSearch;
  readonly upkeep: DiskUpkeep;
  readonly problems: DiskProblems;
  readonly extensions: Extensions;
  readonly upgrader: Upgrader;
  readonly #logger: Logger;
  readonly #parts: StoreParts;
  readonly #committer: Committer;
  readonly #keeper: IndexKeeper;
  readonly #indexer: SearchIndexer;
  readonly #warnings = new Set<string>();
  #closed = false;

  constructor({ storeDir, maxRuns, logger }: DiskOptions) {
    this.#logger = logger;
    const warn = (message: string): void => this.#warn(message);
    const parts = openParts(storeDir, maxRuns, warn);
    const committer = new Committer({ ...parts, publish: (entries) => this.#publish(entries) });
    const keeper = new IndexKeeper({ ...parts, committer });
    const indexer = new SearchIndexer({ ...parts, keeper });
    const extensions = new Extensions({ storeDir, warn, hasRun: (runId) => this.writer.has(runId) });
    const writer = new DiskWriter({ ...parts, committer, extensions, indexer, logger });
    this.#parts = parts;
    this.#committer = committer;
    this.#keeper = keeper;
    this.#indexer = indexer;
    this.extensions = extensions;
    this.writer = writer;
    this.reader = new DiskReader({ ...parts, keeper, writer });
    this.changes = new DiskChangeFeed({ ...parts, keeper, logger });
    this.textSearch = new DiskSearch({ ...parts, keeper, writer, indexer });
    this.upkeep = new DiskUpkeep({ ...parts, keeper, writer, indexer, extensions }, this.#warnings);
    this.problems = new DiskProblems({ ...parts, keeper });
    this.upgrader = new Upgrader({ ...parts, keeper, extensions });
  }

  /** Resolves once reads can be answered. Writes are taken before that. */
  get ready(): Promise<void> {
    return this.#keeper.ready;
  }

  #warn(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MAX_WARNINGS) return;
    this.#warnings.add(message);
    this.#logger.warn(message);
  }

  #publish(entries: IndexEntry[]): void {
    this.#keeper.put(entries);
    this.#indexer.indexSoon();
    this.changes.announce();
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    const { content, index, searchIndex } = this.#parts;
    const written = this.writer.close().then(() => this.#keeper.stop());
    await Promise.all([written, this.upkeep.stop(), this.#indexer.stop(), this.upgrader.stop()]);
    try {
      this.#committer.commit([]);
      if (this.#keeper.recovered && !this.#committer.behind) content.setState('open', 0);
    } catch (error) {
      this.#logger.warn(`The store could not be marked as closed, so the next start checks it: ${messageOf(error)}`);
    }
    await this.extensions.close();
    searchIndex.close();
    index.close();
    content.close();
  }
}
