import type { RunFilter } from '../../contracts/filter.ts';
import type { SearchHit, SearchQuery, TextSearch } from '../../contracts/search.ts';
import { fold, type Match, snippetAt, systemPromptKey } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import type { DiskWriter } from '../disk-writer.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import type { StoreParts } from '../parts.ts';
import { Candidates, expressionFor, type Page, type Range } from './candidates.ts';
import { inOrder, runIdHits, type Scope, systemPromptHits, systemPromptsAfter } from './run-hits.ts';
import type { SearchIndexer } from './search-indexer.ts';
import { type Step, StepReader } from './steps.ts';

const PAGE = 200;
const SCANNED_LENGTH = 256 * 1024;

interface SearchParts extends StoreParts {
  keeper: IndexKeeper;
  writer: DiskWriter;
  indexer: SearchIndexer;
}

/** What the index can do for one search: narrow it down up to the watermark. */
interface Narrowing {
  candidates: Candidates;
  watermark: number;
  generation: number;
}

/** One search under way. */
interface Search {
  needle: string;
  scope: Scope;
  narrowing: Narrowing | undefined;
  reader: StepReader;
  pause: Pause;
}

async function matchIn(text: string, needle: string, pause: Pause): Promise<Match | undefined> {
  for (let from = 0; from < text.length; from += SCANNED_LENGTH) {
    await pause();
    const at = fold(text.slice(from, from + SCANNED_LENGTH + needle.length)).indexOf(needle);
    if (at >= 0) return snippetAt(text, from + at, needle.length);
  }
  return undefined;
}

/** Finds text in checkpoints. What the index has not reached is read instead, so a search never waits for it. */
export class DiskSearch implements TextSearch {
  readonly #parts: SearchParts;

  constructor(parts: SearchParts) {
    this.#parts = parts;
  }

  /** Resolves once the index holds everything that was written. Searches are right before that too, only slower. */
  async indexed(): Promise<void> {
    await this.#parts.writer.settled();
    await this.#parts.indexer.catchUp();
  }

  async search({ text, filter = {}, olderThan, newerThan, first, limit, signal }: SearchQuery): Promise<SearchHit[]> {
    const { keeper, writer, indexer, files } = this.#parts;
    await writer.settled();
    if (text === '' || limit <= 0) return [];
    const pause = indexer.background.pauser(signal);
    const end = (await keeper.ask(() => keeper.lastSeq)) + 1;
    const range = { after: newerThan ?? 0, before: Math.min(olderThan ?? end, end) };
    const narrowing = await this.#narrowing(text, filter, pause);
    const reader = new StepReader(this.#parts, pause);
    const scope = { filter, range, rising: first === 'oldest', limit };
    const search = { needle: fold(text), scope, narrowing, reader, pause };
    const hits = await this.#stepHits(search);
    // A full page of steps leaves room only for hits that come before its last.
    const edge = hits[limit - 1]?.seq;
    if (edge !== undefined) range[scope.rising ? 'before' : 'after'] = edge;
    const ofRuns = [
      ...(await this.#systemPromptHits(search)),
      ...(await keeper.ask((index) => runIdHits(index, text, scope))),
    ];
    const oneEach = new Map([...ofRuns, ...hits].map((hit) => [hit.seq, hit]));
    return inOrder([...oneEach.values()], scope.rising)
      .filter((hit) => files.has(hit.runId))
      .slice(0, limit);
  }

  async #stepHits({ needle, scope, narrowing, reader, pause }: Search): Promise<SearchHit[]> {
    const { filter, rising, limit } = scope;
    const range = { ...scope.range };
    const hitIn = this.#matcher(needle, filter, reader, pause);
    let hits: SearchHit[] = [];
    while (range.after + 1 < range.before) {
      for await (const step of reader.steps(await this.#nextPage(range, rising, narrowing, pause), filter)) {
        const hit = await hitIn(step);
        // A run can be deleted meanwhile, and the page should still be full.
        if (hit && hits.push(hit) >= limit) hits = hits.filter(({ runId }) => this.#parts.files.has(runId));
        if (hits.length >= limit) return hits;
      }
      await pause();
    }
    return hits;
  }

  async #systemPromptHits({ needle, scope, narrowing, reader, pause }: Search): Promise<SearchHit[]> {
    const indexed = await narrowing?.candidates.systemPrompts(pause).catch(async (error: unknown) => {
      await this.#giveUpIndex(error, narrowing.generation, pause);
      return undefined;
    });
    const match = async (hash: string): Promise<Match | undefined> =>
      matchIn((await reader.textOf(systemPromptKey(hash))) ?? '', needle, pause);
    return this.#parts.keeper.ask((index) => {
      const unindexed = systemPromptsAfter(index, indexed ? (narrowing?.watermark ?? 0) : 0);
      return systemPromptHits(index, new Set([...(indexed ?? []), ...unindexed]), scope, match, pause);
    });
  }

  #matcher(
    needle: string,
    filter: RunFilter,
    reader: StepReader,
    pause: Pause,
  ): (step: Step) => Promise<SearchHit | undefined> {
    const searchedRuns = new Map<string, boolean>();
    const isSearched = async (runId: string): Promise<boolean> => {
      const answer = searchedRuns.get(runId) ?? (await this.#parts.keeper.ask((index) => index.matches(runId, filter)));
      searchedRuns.set(runId, answer);
      return answer;
    };
    return async (step) => {
      // Without this, each fork of a run would put its copy of a step ahead of the original.
      const sourceId = reader.copiedFrom(step);
      if (sourceId !== undefined && (await isSearched(sourceId))) return undefined;
      const { seq, runId, checkpointId } = step.header;
      for (const { field, key } of step.texts) {
        const match = await matchIn((await reader.textOf(key)) ?? '', needle, pause);
        if (match) return { seq, runId, checkpointId, field, ...match };
      }
      return undefined;
    };
  }

  async #narrowing(text: string, filter: RunFilter, pause: Pause): Promise<Narrowing | undefined> {
    const { searchIndex, indexer, keeper } = this.#parts;
    const copiesIn = await keeper.ask((index) => index.childrenWithoutParent(filter));
    let { generation } = searchIndex;
    try {
      const watermark = indexer.watermark();
      ({ generation } = searchIndex);
      const { db } = searchIndex;
      const expression = await expressionFor(db, text, pause);
      if (expression === undefined) return undefined;
      return { candidates: new Candidates(db, expression, copiesIn), watermark, generation };
    } catch (error) {
      await this.#giveUpIndex(error, generation, pause);
      return undefined;
    }
  }

  /** A search that was stopped ends here, and an index that was only reset meanwhile is not at fault. */
  async #giveUpIndex(error: unknown, generation: number, pause: Pause): Promise<void> {
    await pause();
    if (generation === this.#parts.searchIndex.generation) this.#parts.indexer.failed(error);
  }

  /** The next checkpoints worth reading, in order. Takes what they cover off the range. */
  async #nextPage(range: Range, rising: boolean, narrowing: Narrowing | undefined, pause: Pause): Promise<number[]> {
    const { searchIndex, keeper } = this.#parts;
    const order = rising ? 'ASC' : 'DESC';
    const watermark = narrowing?.generation === searchIndex.generation ? narrowing.watermark : 0;
    let { after, before } = range;
    let page: Page;
    if (narrowing && (rising ? after + 1 : before - 1) <= watermark) {
      before = Math.min(before, watermark + 1);
      try {
        page = await narrowing.candidates.page({ after, before }, order, pause);
      } catch (error) {
        await this.#giveUpIndex(error, narrowing.generation, pause);
        narrowing.watermark = 0;
        return [];
      }
    } else {
      after = Math.max(after, watermark);
      const seqs = await keeper.ask((index) => index.seqsBetween(after, before, order, PAGE));
      page = { seqs, last: seqs[PAGE - 1] };
    }
    if (rising) range.after = page.last ?? before - 1;
    else range.before = page.last ?? after + 1;
    return page.seqs;
  }
}
