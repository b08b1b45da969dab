import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import { messageOf } from '../../../model/errors.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import type { SearchHit, SearchQuery } from '../../contracts/search.ts';
import { Background, type Pause } from '../background.ts';
import { isCorrupt } from '../database.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import type { StoreParts } from '../parts.ts';
import { type Piece, piecesOf } from './search-index.ts';
import { fold, searchedIn, searchedText, snippetAt } from './search-text.ts';

/** Indexing waits for a pause in the writes, so that it takes no time from a turn or an import. */
const INDEX_AFTER = { quietMs: 2000, longestMs: 60_000 };
const PAGE = 200;
const COMMITTED_LENGTH = 64 * 1024;
const SCANNED_LENGTH = 256 * 1024;

interface Step {
  header: CheckpointHeader;
  fields: ReturnType<typeof searchedIn>;
}

/** What the index can do for one search: narrow it down up to the watermark. */
interface Narrowing {
  expression: string;
  watermark: number;
  generation: number;
}

/** Finds text in checkpoints. What the index has not reached is read instead, so a search never waits for it. */
export class Search {
  readonly #parts: StoreParts & { keeper: IndexKeeper };
  readonly #background = new Background();

  constructor(parts: StoreParts & { keeper: IndexKeeper }) {
    this.#parts = parts;
    this.indexSoon();
  }

  async find({ text, filter, olderThan, newerThan, first, limit, signal }: SearchQuery): Promise<SearchHit[]> {
    const hits: SearchHit[] = [];
    if (text === '' || limit <= 0) return hits;
    const { keeper } = this.#parts;
    const pause = this.#background.pauser(signal);
    const end = (await keeper.ask(() => keeper.lastSeq)) + 1;
    const range = { after: newerThan ?? 0, before: Math.min(olderThan ?? end, end) };
    const narrowing = await this.#narrowing(text);
    const needle = fold(text);
    while (range.after + 1 < range.before) {
      const seqs = await this.#nextPage(range, first === 'oldest', narrowing);
      for await (const step of this.#steps(seqs, filter, pause)) {
        const hit = await this.#match(step, needle, pause);
        if (!hit || (await this.#isFoundInSource(step, filter))) continue;
        if (hits.push(hit) >= limit) return hits;
      }
      await pause();
    }
    return hits;
  }

  async #narrowing(text: string): Promise<Narrowing | undefined> {
    const { searchIndex } = this.#parts;
    try {
      const watermark = this.#watermark();
      const { generation } = searchIndex;
      const expression = await searchIndex.expressionFor(text);
      return expression === undefined ? undefined : { expression, watermark, generation };
    } catch (error) {
      this.#failed(error);
      return undefined;
    }
  }

  #watermark(): number {
    const { searchIndex, keeper } = this.#parts;
    // After a power cut the index can be ahead of the store, whose sequence numbers will then be used again.
    if (searchIndex.watermark > keeper.lastSeq) searchIndex.reset();
    return searchIndex.watermark;
  }

  /** The next checkpoints worth reading, in order. Takes what they cover off the range. */
  async #nextPage(range: { after: number; before: number }, rising: boolean, narrowing?: Narrowing): Promise<number[]> {
    const { searchIndex, keeper } = this.#parts;
    const order = rising ? 'ASC' : 'DESC';
    const watermark = narrowing?.generation === searchIndex.generation ? narrowing.watermark : 0;
    let { after, before } = range;
    let seqs: number[];
    if (narrowing && (rising ? after + 1 : before - 1) <= watermark) {
      before = Math.min(before, watermark + 1);
      try {
        seqs = searchIndex.seqsBetween(narrowing.expression, after, before, order, PAGE);
      } catch (error) {
        this.#failed(error);
        narrowing.watermark = 0;
        return [];
      }
    } else {
      after = Math.max(after, watermark);
      seqs = await keeper.ask((index) => index.seqsBetween(after, before, order, PAGE));
    }
    const last = seqs[PAGE - 1];
    if (rising) range.after = last ?? before - 1;
    else range.before = last ?? after + 1;
    return [...new Set(seqs)];
  }

  /** The checkpoints with these sequence numbers, in their order, as far as their runs match. */
  async *#steps(seqs: number[], filter: RunFilter | undefined, pause: Pause): AsyncGenerator<Step> {
    const { cache, keeper } = this.#parts;
    const rows = await keeper.ask((index) => index.checkpointsAmong(seqs, filter));
    const byRun = Map.groupBy(rows, (row) => row.runId);
    const runOf = new Map(rows.map((row) => [row.seq, row.runId]));
    const steps = new Map<number, Step>();
    for (const seq of seqs) {
      const runId = runOf.get(seq) ?? '';
      // A run's checkpoints are taken together, because an old run leaves memory as soon as another is read.
      for (const row of byRun.get(runId) ?? []) {
        const header = cache.header(runId, row.seq);
        if (header) steps.set(row.seq, { header, fields: searchedIn(header, cache.headers(runId)) });
      }
      byRun.delete(runId);
      const step = steps.get(seq);
      if (step?.fields.length) yield step;
      await pause();
    }
  }

  async #textOf([field, hash]: Step['fields'][number]): Promise<string> {
    const [json] = await this.#parts.content.reader.read([hash], String);
    return json === undefined ? '' : searchedText(field, json);
  }

  async #match({ header, fields }: Step, needle: string, pause: Pause): Promise<SearchHit | undefined> {
    const { seq, runId, checkpointId } = header;
    for (const searched of fields) {
      const text = await this.#textOf(searched);
      for (let from = 0; from < text.length; from += SCANNED_LENGTH) {
        await pause();
        const at = fold(text.slice(from, from + SCANNED_LENGTH + needle.length)).indexOf(needle);
        if (at >= 0)
          return { seq, runId, checkpointId, field: searched[0], ...snippetAt(text, from + at, needle.length) };
      }
    }
    return undefined;
  }

  /** Without this, each fork of a run would put its copy of a step ahead of the original. */
  async #isFoundInSource({ header: { origin, runId }, fields }: Step, filter: RunFilter = {}): Promise<boolean> {
    const { cache, keeper } = this.#parts;
    const isCopy = origin === 'INHERITED' || origin === 'REPLAYED';
    const sourceId = isCopy && filter.runId === undefined && cache.run(runId)?.parentRunId;
    if (!sourceId || (await keeper.ask((index) => index.count({ ...filter, runId: sourceId }) === 0))) return false;
    const source = cache.headers(sourceId);
    return fields.every(([, hash]) => source.some(({ refs = {} }) => Object.values(refs).includes(hash)));
  }

  indexSoon(): void {
    this.#background.later(INDEX_AFTER.quietMs, () => void this.catchUp(), INDEX_AFTER.longestMs);
  }

  /** Indexes what has been written. Never rejects. */
  catchUp(): Promise<void> {
    return this.#background.run((pause) => this.#index(pause)).catch((error: unknown) => this.#failed(error));
  }

  async #index(pause: Pause): Promise<void> {
    const { searchIndex, keeper } = this.#parts;
    const end = await keeper.ask(() => keeper.lastSeq);
    if (end === 0 || !keeper.recovered) return;
    const range = { after: this.#watermark(), before: end + 1 };
    const { generation } = searchIndex;
    let pieces: Piece[] = [];
    let length = 0;
    const commit = (watermark: number): Promise<void> => {
      if (generation !== searchIndex.generation) throw new Error('it was reset');
      searchIndex.add(pieces, watermark);
      pieces = [];
      length = 0;
      return searchIndex.merge(pause);
    };
    while (range.after < end) {
      for await (const { header, fields } of this.#steps(
        await this.#nextPage(range, true),
        { includeTrials: true },
        pause,
      )) {
        for (const searched of fields) {
          for (const piece of piecesOf(header.seq, await this.#textOf(searched))) {
            pieces.push(piece);
            length += piece.text.length;
            if (length >= COMMITTED_LENGTH) await commit(header.seq - 1);
            await pause();
          }
        }
      }
      await commit(range.after);
    }
  }

  /** Takes deleted checkpoints out of the index. */
  async purge(): Promise<void> {
    const { searchIndex, keeper } = this.#parts;
    const existing = (seqs: number[]): Promise<Set<number>> =>
      keeper.ask((index) => new Set(index.checkpointsAmong(seqs, { includeTrials: true }).map((row) => row.seq)));
    try {
      await this.#background.run((pause) => searchIndex.purge(existing, pause));
    } catch (error) {
      if (this.#background.stopped) throw error;
      // Merging needs room. Throwing the index away needs none, and leaves no trace of the text either.
      searchIndex.reset();
      this.indexSoon();
    }
  }

  #failed(error: unknown): void {
    if (this.#background.stopped) return;
    const { searchIndex, warn } = this.#parts;
    warn(`The search index cannot be used, so searches are slower until it is built again: ${messageOf(error)}`);
    try {
      if (isCorrupt(error)) searchIndex.reset();
    } catch {
      // The disk refuses that too. The next try will end up here again.
    }
    this.indexSoon();
  }

  get bytes(): number {
    return this.#parts.searchIndex.bytes;
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  close(): void {
    this.#parts.searchIndex.close();
  }
}
