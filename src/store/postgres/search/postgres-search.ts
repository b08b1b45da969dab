import { messageOf } from '../../../model/errors.ts';
import type { WriteSink } from '../../../recording/write.ts';
import type { Logger } from '../../../util/logger.ts';
import type { ChangeFeed } from '../../contracts/change-feed.ts';
import { MIN_ID_PREFIX, type SearchHit, type SearchQuery, type TextSearch } from '../../contracts/search.ts';
import { AFTER_ANY_TEXT } from '../../run-conditions.ts';
import { fold, indexable, OVERLAP, snippetAt, wholeCharacterAt } from '../../search-text.ts';
import { labelOf } from '../columns.ts';
import type { Pool } from '../connection.ts';
import { conditionsOf, Parameters } from '../reading/conditions.ts';
import { CHECKPOINT_COLUMNS, type CheckpointRow, storedHeaderOf } from '../reading/rows.ts';
import { indexPage, readTexts, textsOf } from './indexing.ts';

const INDEX_AFTER_MS = 2000;
const MAX_PAGE = 100;

export interface SearchParts {
  /** For queries. */
  pool: Pool;
  /** For the index, which must not wait behind them. */
  indexPool: Pool;
  writer: WriteSink;
  changes: ChangeFeed;
  logger: Logger;
}

const directionOf = ({ first }: SearchQuery): string => (first === 'oldest' ? 'ASC' : 'DESC');

const within = (
  column: string,
  { newerThan = 0, olderThan = Number.MAX_SAFE_INTEGER }: SearchQuery,
  parameters: Parameters,
): string => `${column} > ${parameters.add(newerThan)} AND ${column} < ${parameters.add(olderThan)}`;

/** Finds text through PostgreSQL's trigram index. Servers fill that, so it costs a gateway's copying nothing. */
export class PostgresSearch implements TextSearch {
  readonly #parts: SearchParts;
  #timer: NodeJS.Timeout | undefined;
  #page: Promise<number> | undefined;
  #closed = false;

  constructor(parts: SearchParts) {
    this.#parts = parts;
  }

  indexSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#catchUp().catch((error: unknown) => {
        if (!this.#closed) this.#parts.logger.warn(`The search index cannot be filled yet: ${messageOf(error)}`);
      });
    }, INDEX_AFTER_MS).unref();
  }

  async #catchUp(signal?: AbortSignal): Promise<void> {
    const end = await this.#parts.changes.latestSeq();
    for (let reached = 0; reached < end; ) {
      signal?.throwIfAborted();
      this.#page ??= this.#parts.indexPool
        .transaction((sql) => indexPage(sql, end))
        .finally(() => {
          this.#page = undefined;
        });
      reached = await this.#page;
    }
  }

  async search(query: SearchQuery): Promise<SearchHit[]> {
    const { text, first, limit, signal } = query;
    if (text === '' || limit <= 0) return [];
    await this.#parts.writer.settled();
    await this.#catchUp(signal);
    const hits = new Map(
      [...(await this.#runIdHits(query)), ...(await this.#textHits(query))].map((hit) => [hit.seq, hit]),
    );
    return [...hits.values()].sort((a, b) => (first === 'oldest' ? a.seq - b.seq : b.seq - a.seq)).slice(0, limit);
  }

  async #textHits(query: SearchQuery): Promise<SearchHit[]> {
    const needle = fold(query.text);
    const size = Math.min(query.limit, MAX_PAGE);
    const hits: SearchHit[] = [];
    for (let rest = query; hits.length < query.limit; ) {
      const rows = await this.#candidates(rest, size);
      const candidates = rows.flatMap((row) => {
        const header = storedHeaderOf(row);
        return textsOf(header).flatMap((searched) =>
          row.fields.includes(searched.field) ? [{ header, ...searched }] : [],
        );
      });
      // The index was asked only for the start of a long query, and has no NULs.
      const texts = await readTexts(
        this.#parts.pool,
        candidates.map(({ key }) => key),
        query.signal,
      );
      for (const [n, { header, field }] of candidates.entries()) {
        const { seq, runId, checkpointId } = header;
        const text = texts[n] ?? '';
        const at = hits.at(-1)?.seq === seq ? -1 : fold(text).indexOf(needle);
        if (at >= 0) hits.push({ seq, runId, checkpointId, field, ...snippetAt(text, at, needle.length) });
      }
      const last = rows[size - 1]?.seq;
      if (last === undefined) break;
      rest = { ...query, [query.first === 'oldest' ? 'newerThan' : 'olderThan']: last };
    }
    return hits;
  }

  #candidates(query: SearchQuery, size: number): Promise<(CheckpointRow & { fields: string[] })[]> {
    const { text, filter = {}, signal } = query;
    const parameters = new Parameters();
    const start = indexable(text.slice(0, wholeCharacterAt(text, OVERLAP)));
    const pattern = parameters.add(`%${start.replace(/[\\%_]/g, '\\$&')}%`);
    const matches = conditionsOf(filter, parameters);
    const elsewhere = `SELECT FROM ocdt.places AS other JOIN ocdt.runs ON runs.key = other.run WHERE other.key = found.key AND ${matches}`;
    const select = `
      SELECT ${CHECKPOINT_COLUMNS}, fields FROM ocdt.checkpoints JOIN (
        SELECT seq, array_agg(field) AS fields FROM (
          SELECT places.*, runs.parent AS source FROM ocdt.places JOIN ocdt.runs ON runs.key = places.run
          WHERE places.key IN (SELECT key FROM ocdt.texts WHERE folded LIKE ${pattern})
            AND ${within('places.seq', query, parameters)} AND ${matches}) AS found
        WHERE CASE WHEN field = 'systemPrompt' THEN NOT EXISTS (${elsewhere} AND other.seq < found.seq)
          WHEN repeated THEN NOT EXISTS (${elsewhere} AND runs.id = found.source) ELSE true END
        GROUP BY seq ORDER BY seq ${directionOf(query)} LIMIT ${size}) AS page USING (seq)
      ORDER BY seq ${directionOf(query)}`;
    return this.#parts.pool.all(select, parameters.values, signal);
  }

  async #runIdHits(query: SearchQuery): Promise<SearchHit[]> {
    const { text, filter = {}, limit, signal } = query;
    const parameters = new Parameters();
    const start = labelOf(text);
    const select = `SELECT ${CHECKPOINT_COLUMNS} FROM ocdt.runs JOIN ocdt.checkpoints ON run = runs.key AND position = 0
      WHERE runs.id BETWEEN ${parameters.add(start)} AND ${parameters.add(text.length < MIN_ID_PREFIX ? start : start + AFTER_ANY_TEXT)}
        AND ${within('checkpoints.seq', query, parameters)} AND ${conditionsOf(filter, parameters)}
      ORDER BY checkpoints.seq ${directionOf(query)} LIMIT ${parameters.add(limit)}`;
    return (await this.#parts.pool.all<CheckpointRow>(select, parameters.values, signal))
      .map(storedHeaderOf)
      .map(({ seq, runId, checkpointId }) => ({
        seq,
        runId,
        checkpointId,
        field: 'runId',
        ...snippetAt(runId, 0, text.length),
      }));
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }
}
