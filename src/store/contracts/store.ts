import type { Checkpoint } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';
import type { WriteSink } from '../../recording/write.ts';
import type { FileArchive } from '../file-store.ts';
import type { ChangeFeed } from './change-feed.ts';
import type { ExperimentStore } from './experiments.ts';
import type { ProblemStore } from './problems.ts';
import type { StoreReader } from './reader.ts';
import type { TextSearch } from './search.ts';
import type { Upkeep } from './upkeep.ts';

/** A place to keep recordings. `test/store/conformance` says what each side must do. */
export interface Backend {
  readonly writer: WriteSink;
  readonly reader: StoreReader;
  readonly changes: ChangeFeed;
  readonly textSearch: TextSearch;
  readonly upkeep: Upkeep;
  readonly problems: ProblemStore;
  /** Makes the writes that wait. */
  close(): Promise<void>;
}

/** For whoever only reads runs. Each method sees every earlier write, which `reader` by itself may not. */
export interface RunSource {
  readonly reader: StoreReader;
  /** The reader, once it shows every earlier write. */
  current(): Promise<StoreReader>;
  getRun(runId: string): Promise<DebugRun | undefined>;
  getCheckpoints(runId: string): Promise<Checkpoint[]>;
}

/** All that the service can ask of its store. Opening and closing it is for its owner. Pick the members that you need. */
export interface Store extends Omit<Backend, 'close'>, RunSource {
  readonly storeDir: string;
  readonly isOpen: boolean;
  /** The runs are in a fleet's database, which has no workspace files and no experiments. */
  readonly isFleet: boolean;
  readonly files: FileArchive;
  readonly experiments: ExperimentStore;
  /** For whoever holds writes back: `current` first waits for the promise that `heldWrites` gives, if it gives one. */
  awaitBeforeReading(heldWrites: () => Promise<void> | undefined): void;
  updateRun(runId: string, patch: Partial<DebugRun>): Promise<void>;
}
