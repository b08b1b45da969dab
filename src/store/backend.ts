import type { WriteSink } from '../recording/write.ts';
import type { ChangeFeed } from './contracts/change-feed.ts';
import type { StoreReader } from './contracts/reader.ts';
import type { TextSearch } from './contracts/search.ts';
import type { Upkeep } from './contracts/upkeep.ts';

export type { Changes } from './contracts/change-feed.ts';
export type { RunFilter, RunPosition, RunQuery } from './contracts/filter.ts';
export type { RunStats, ToolStats } from './contracts/reader.ts';
export type { SearchHit, SearchQuery } from './contracts/search.ts';
export type { Footprint, StoreStatus } from './contracts/upkeep.ts';

/** @deprecated Take the one contract that you need, from `contracts/`. */
export interface StoreBackend extends WriteSink, StoreReader, ChangeFeed, TextSearch, Upkeep {
  readonly lastSeq: number;
  retain(runId?: string): () => void;
}
