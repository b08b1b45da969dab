import type { WriteSink } from '../../recording/write.ts';
import type { ChangeFeed } from './change-feed.ts';
import type { StoreReader } from './reader.ts';
import type { TextSearch } from './search.ts';
import type { Upkeep } from './upkeep.ts';

/** A place to keep recordings. `test/store/conformance` says what each side must do. Depend on one side, not on this. */
export interface Backend {
  readonly writer: WriteSink;
  readonly reader: StoreReader;
  readonly changes: ChangeFeed;
  readonly textSearch: TextSearch;
  readonly upkeep: Upkeep;
  /** Makes the writes that wait. */
  close(): Promise<void>;
}
