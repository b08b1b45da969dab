import type { RunFilter } from './filter.ts';

/** Shorter text, such as `fork` or `import`, would find runs by the thousand. */
export const MIN_ID_PREFIX = 8;

export interface SearchQuery {
  /** Found anywhere, in any case. No character has a special meaning. */
  text: string;
  filter?: RunFilter;
  /** Sequence numbers, exclusive. */
  olderThan?: number;
  newerThan?: number;
  /** The default is `newest`. */
  first?: 'newest' | 'oldest';
  limit: number;
  /** Stops the search, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The first match in one checkpoint. The offsets are UTF-16 code units within the snippet. */
export interface SearchHit {
  seq: number;
  runId: string;
  checkpointId: string;
  field: 'prompt' | 'reply' | 'args' | 'result' | 'error' | 'runId' | 'systemPrompt' | 'session' | 'summary';
  snippet: string;
  matchStart: number;
  matchLength: number;
}

export interface TextSearch {
  /**
   * Sees every earlier write. A step that a fork inherited is left out where its source is searched too. A system
   * prompt is found once, where a searched run first used it. A run's id is found whole, or by its first
   * `MIN_ID_PREFIX` characters or more, at the run's first checkpoint.
   */
  search(query: SearchQuery): Promise<SearchHit[]>;
}
