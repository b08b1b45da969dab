import { LRUCache } from 'lru-cache';
import { textOf } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import type { RunFilter, RunPosition } from '../store/contracts/filter.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import { MIN_ID_PREFIX, type SearchHit, type SearchQuery, type TextSearch } from '../store/contracts/search.ts';
import { fold, snippetAt } from '../store/search-text.ts';
import { createPacer } from '../util/pacer.ts';
import { compactionsOf } from './compactions.ts';
import { readTurn } from './turn.ts';

const RUNS_AT_ONCE = 200;
const REMEMBERED_RUNS = 20_000;
const START_OF_UUID = new RegExp(`^[0-9a-f]{${MIN_ID_PREFIX}}[0-9a-f-]*$`);

/** Where a summary was first given to the model, and the hash of its message. */
type SummaryPlace = Pick<SearchHit, 'seq' | 'runId' | 'checkpointId'> & { hash: string };

/** Adds to the store's search what no checkpoint holds by itself: a session's key and id, and a compaction's summary. */
export class SessionSearch implements TextSearch {
  readonly #store: { reader: StoreReader; textSearch: TextSearch };
  readonly #summaries = new LRUCache<string, SummaryPlace[]>({ max: REMEMBERED_RUNS });

  constructor(store: { reader: StoreReader; textSearch: TextSearch }) {
    this.#store = store;
  }

  async search(query: SearchQuery): Promise<SearchHit[]> {
    const { text, first, limit, newerThan = 0, olderThan = Number.POSITIVE_INFINITY } = query;
    const ofSteps = await this.#store.textSearch.search(query);
    if (text === '') return ofSteps;
    const others = [...(await this.#sessionHits(query)), ...(await this.#summaryHits(query))];
    const inRange = others.filter(({ seq }) => seq > newerThan && seq < olderThan);
    const oneEach = new Map([...ofSteps, ...inRange].map((hit) => [hit.seq, hit]));
    return [...oneEach.values()].sort((a, b) => (first === 'oldest' ? a.seq - b.seq : b.seq - a.seq)).slice(0, limit);
  }

  /** At the first checkpoint of the session's first turn. */
  async #sessionHits({ text, filter, signal }: SearchQuery): Promise<SearchHit[]> {
    const { reader } = this.#store;
    const ways: RunFilter[] = [
      ...((filter?.sessionKey ?? text) === text ? [{ sessionKey: text }] : []),
      ...(START_OF_UUID.test(text) ? [{ sessionIdPrefix: text }] : []),
    ];
    const queries = ways.map((way) => ({
      filter: { ...filter, ...way, hasParent: false },
      first: 'oldest' as const,
      limit: 1,
    }));
    const [run] = (await reader.query(queries, signal)).flat();
    const start = run && (await reader.headers([run.runId], signal))[0]?.[0];
    if (!start) return [];
    const { seq, runId, checkpointId } = start;
    const name = run.sessionKey === text ? text : (run.sessionId ?? text);
    return [{ seq, runId, checkpointId, field: 'session', ...snippetAt(name, 0, text.length) }];
  }

  /** Only a run that is marked with a lost context can have one, so the others are never read. */
  async #summaryHits({ text, filter, signal }: SearchQuery): Promise<SearchHit[]> {
    const { reader } = this.#store;
    const marked: RunFilter = { ...filter, finding: 'context_lost', hasParent: false };
    const needle = fold(text);
    const pace = createPacer();
    const hits: SearchHit[] = [];
    for (let olderThan: RunPosition | undefined; ; ) {
      const [runs = []] = await reader.query([{ filter: marked, olderThan, limit: RUNS_AT_ONCE }], signal);
      const places: SummaryPlace[] = [];
      for (const run of runs) {
        if (!filter?.finding || run.findingKinds?.some((kind) => kind === filter.finding))
          places.push(...(await this.#summariesIn(run)));
        signal?.throwIfAborted();
        await pace();
      }
      const messages = await reader.values(
        places.map(({ hash }) => hash),
        signal,
      );
      for (const [n, { hash: _, ...place }] of places.entries()) {
        const summary = textOf(messages[n]);
        const at = fold(summary).indexOf(needle);
        if (at >= 0) hits.push({ ...place, field: 'summary', ...snippetAt(summary, at, needle.length) });
      }
      olderThan = runs[RUNS_AT_ONCE - 1];
      if (!olderThan) return hits;
    }
  }

  async #summariesIn(run: DebugRun): Promise<SummaryPlace[]> {
    const { reader } = this.#store;
    const key = `${run.import?.importedAt ?? run.startedAt} ${run.totals?.checkpoints} ${run.runId}`;
    const known = this.#summaries.get(key);
    if (known) return known;
    const places: SummaryPlace[] = [];
    for (const { checkpoint } of await compactionsOf(await readTurn(reader, run))) {
      const { seq, runId, checkpointId, context } = checkpoint;
      const [hash] = context ? await reader.messageHashes(context, 0, 1) : [];
      if (hash) places.push({ seq, runId, checkpointId, hash });
    }
    this.#summaries.set(key, places);
    return places;
  }
}
