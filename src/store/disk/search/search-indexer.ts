import { messageOf } from '../../../model/errors.ts';
import { roomFor } from '../../disk-room.ts';
import { piecesOf } from '../../search-text.ts';
import { Background, type Pause } from '../background.ts';
import { isCorrupt } from '../database.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import type { StoreParts } from '../parts.ts';
import { type DeletedRun, purgeRuns } from './purge.ts';
import type { Additions, Place } from './search-index.ts';
import { StepReader } from './steps.ts';

/** Indexing waits for a pause in the writes, so that it takes no time from a turn or an import. */
const INDEX_AFTER = { quietMs: 2000, maxDelayMs: 60_000 };
const PAGE = 200;
const COMMITTED_LENGTH = 64 * 1024;

const noAdditions = (): Additions => ({ places: [], pieces: [], whole: new Set() });

/** Ends a round of indexing. Searches read what the index has not reached, and the next write starts another round. */
class DiskIsLow extends Error {}

/** Keeps the search index up with the store, in the background. */
export class SearchIndexer {
  readonly background = new Background();
  readonly #parts: StoreParts & { keeper: IndexKeeper };

  constructor(parts: StoreParts & { keeper: IndexKeeper }) {
    this.#parts = parts;
    this.indexSoon();
  }

  indexSoon(): void {
    this.background.later(INDEX_AFTER.quietMs, () => void this.catchUp(), INDEX_AFTER.maxDelayMs);
  }

  /** Indexes what has been written. Never rejects. */
  catchUp(): Promise<void> {
    return this.background.run((pause) => this.#index(pause)).catch((error: unknown) => this.failed(error));
  }

  /** Every checkpoint up to this sequence number is in the index. */
  watermark(): number {
    const { searchIndex, keeper } = this.#parts;
    // After a power cut the index can be ahead of the store, whose sequence numbers will then be used again.
    if (searchIndex.watermark > keeper.lastSeq) searchIndex.reset();
    return searchIndex.watermark;
  }

  async #index(pause: Pause): Promise<void> {
    const { searchIndex, keeper } = this.#parts;
    const end = await keeper.ask(() => keeper.lastSeq);
    if (end === 0 || !keeper.recovered) return;
    const start = this.watermark();
    const { generation } = searchIndex;
    const reader = new StepReader(this.#parts, pause);
    let additions = noAdditions();
    let length = 0;
    const commit = (watermark: number): Promise<void> => {
      if (generation !== searchIndex.generation) throw new Error('it was reset');
      if (roomFor('forks', this.#parts.storeDir) === 0) throw new DiskIsLow();
      searchIndex.add(additions, watermark);
      additions = noAdditions();
      length = 0;
      return searchIndex.merge(pause);
    };
    for (let after = start; after < end; await commit(after)) {
      const seqs = await keeper.ask((index) => index.seqsBetween(after, end + 1, 'ASC', PAGE));
      for await (const step of reader.steps(seqs, { includeTrials: true })) {
        const { seq, runId } = step.header;
        const role = reader.copiedFrom(step) === undefined ? 'own' : 'copy';
        const places = step.texts.map(({ key }): Place => ({ key, seq, runId, role }));
        if (step.systemPrompt) places.push({ key: step.systemPrompt, seq, runId, role: 'system' });
        for (const place of places) {
          const { key } = place;
          const isKnown = additions.whole.has(key) || searchIndex.hasWhole(key);
          const text = isKnown ? undefined : await reader.textOf(key);
          if (isKnown || text) additions.places.push(place);
          if (!text) continue;
          for (const piece of piecesOf(key, text)) {
            if (length >= COMMITTED_LENGTH) await commit(seq - 1);
            additions.pieces.push(piece);
            length += piece.text.length;
            await pause();
          }
          additions.whole.add(key);
        }
      }
      after = seqs[PAGE - 1] ?? end;
    }
  }

  /** Takes deleted runs out of the index. Their content must still be stored. */
  async purge(runs: readonly DeletedRun[]): Promise<void> {
    const { searchIndex } = this.#parts;
    if (runs.length === 0) return;
    try {
      await this.background.run(async (pause) => {
        const reader = new StepReader(this.#parts, pause);
        if (searchIndex.bytes === 0) return;
        if (!(await purgeRuns(searchIndex, runs, (key) => reader.textOf(key), pause))) this.startOver();
      });
    } catch (error) {
      if (this.background.stopped) throw error;
      this.startOver();
    }
  }

  /** Throwing the index away needs no room, and leaves no trace of any text. */
  startOver(): void {
    this.#parts.searchIndex.reset();
    this.indexSoon();
  }

  failed(error: unknown): void {
    if (this.background.stopped || error instanceof DiskIsLow) return;
    const { searchIndex, warn } = this.#parts;
    warn(`The search index cannot be used, so searches are slower until it is built again: ${messageOf(error)}`);
    try {
      if (isCorrupt(error)) searchIndex.reset();
    } catch {
      // The disk refuses that too. The next try will end up here again.
    }
    this.indexSoon();
  }

  stop(): Promise<void> {
    return this.background.stop();
  }
}
