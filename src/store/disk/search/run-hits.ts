import type { RunFilter } from '../../contracts/filter.ts';
import { MIN_ID_PREFIX, type SearchHit } from '../../contracts/search.ts';
import { AFTER_ANY_TEXT } from '../../run-conditions.ts';
import { type Match, snippetAt } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import { conditionsOf } from '../index/run-filter.ts';
import type { RunIndex } from '../index/run-index.ts';
import type { Range } from './candidates.ts';

type Place = Pick<SearchHit, 'seq' | 'runId' | 'checkpointId'>;

const PLACE = 'checkpoints.seq, runs.id AS runId, checkpoints.id AS checkpointId';

/** The part of the store that one search covers, and how much it wants from which end. */
export interface Scope {
  filter: RunFilter;
  range: Range;
  rising: boolean;
  limit: number;
}

export const inOrder = <T extends { seq: number }>(items: readonly T[], rising: boolean): T[] =>
  items.toSorted((a, b) => (rising ? a.seq - b.seq : b.seq - a.seq));

/** The runs whose id is the text, or starts with it, each at its first checkpoint. */
export function runIdHits(index: RunIndex, text: string, { filter, range, rising, limit }: Scope): SearchHit[] {
  const { sql, values } = conditionsOf(filter);
  const select = `SELECT ${PLACE} FROM runs INDEXED BY runs_by_id
    CROSS JOIN checkpoints ON checkpoints.seq = (SELECT min(seq) FROM checkpoints WHERE run = runs.key)
    WHERE runs.id >= ? AND runs.id <= ? AND checkpoints.seq > ? AND checkpoints.seq < ? AND ${sql.join(' AND ')}
    ORDER BY checkpoints.seq ${rising ? 'ASC' : 'DESC'} LIMIT ?`;
  const last = text.length < MIN_ID_PREFIX ? text : text + AFTER_ANY_TEXT;
  return index.db
    .all<Place>(select, text, last, range.after, range.before, ...values, limit)
    .map((place) => ({ ...place, field: 'runId', ...snippetAt(place.runId, 0, text.length) }));
}

/** The hashes of the system prompts that were used after a sequence number. */
export function systemPromptsAfter(index: RunIndex, seq: number): string[] {
  const sql = 'SELECT DISTINCT hash FROM system_prompts NOT INDEXED WHERE seq > ?';
  return index.db.all<{ hash: string }>(sql, seq).map((row) => row.hash);
}

/** Those of the system prompts that match, each where a searched run first used it. */
export async function systemPromptHits(
  index: RunIndex,
  hashes: Iterable<string>,
  { filter, range, rising, limit }: Scope,
  matchIn: (hash: string) => Promise<Match | undefined>,
  pause: Pause,
): Promise<SearchHit[]> {
  const { sql, values } = conditionsOf(filter);
  const select = `SELECT ${PLACE} FROM system_prompts
    CROSS JOIN runs ON runs.key = system_prompts.run CROSS JOIN checkpoints ON checkpoints.seq = system_prompts.seq
    WHERE hash = ? AND ${sql.join(' AND ')} ORDER BY system_prompts.seq LIMIT 1`;
  const firstUses: (Place & { hash: string })[] = [];
  for (const hash of hashes) {
    const place = index.db.get<Place>(select, hash, ...values);
    if (place && place.seq > range.after && place.seq < range.before) firstUses.push({ ...place, hash });
    await pause();
  }
  const hits: SearchHit[] = [];
  for (const { hash, ...place } of inOrder(firstUses, rising)) {
    const match = await matchIn(hash);
    if (match && hits.push({ ...place, field: 'systemPrompt', ...match }) >= limit) break;
  }
  return hits;
}
