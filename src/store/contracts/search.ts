import type { RunFilter } from './filter.ts';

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
  field: 'prompt' | 'reply' | 'args' | 'result';
  snippet: string;
  matchStart: number;
  matchLength: number;
}

export interface TextSearch {
  /** Sees every earlier write. A step that a fork inherited is left out where its source is searched too. */
  search(query: SearchQuery): Promise<SearchHit[]>;
}
