import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import type { DebugRun, RunMode, RunStatus } from '../model/run.ts';
import type { Usage } from '../model/usage.ts';
import type { WriteSink } from '../recording/write.ts';

/** All conditions must hold. */
export interface RunFilter {
  status?: RunStatus;
  mode?: RunMode;
  agentId?: string;
  sessionKey?: string;
  trigger?: string;
  channel?: string;
  /** `provider/model`, or the model alone. */
  model?: string;
  tool?: string;
  failedTool?: string;
  /** Inclusive. */
  startedAfter?: number;
  /** Exclusive. */
  startedBefore?: number;
  runId?: string;
  idPrefix?: string;
  parentRunId?: string;
  /** The forks that descend from this run. */
  rootRunId?: string;
  spawnedByRunId?: string;
  isFork?: boolean;
  pinned?: boolean;
  /** Leaves out the heartbeats that completed. */
  hideHeartbeats?: boolean;
}

/** A place in the order of runs: by `startedAt`, then by id. */
export type RunPosition = Pick<DebugRun, 'startedAt' | 'runId'>;

export interface RunQuery {
  filter?: RunFilter;
  olderThan?: RunPosition;
  newerThan?: RunPosition;
  /** The default is `newest`. */
  first?: 'newest' | 'oldest';
  limit?: number;
}

export interface ToolStats {
  name: string;
  calls: number;
  errors: number;
  p50Ms: number | undefined;
  p95Ms: number | undefined;
}

/** Tokens and tool calls count only where they really happened, so a replay adds none. */
export interface RunStats {
  runs: number;
  failures: number;
  usage: Usage;
  tools: ToolStats[];
}

/** What was written after a sequence number, in order. Go on from `scannedTo`; there is no more once it stops rising. */
export interface Changes<T> {
  items: { seq: number; item: T }[];
  scannedTo: number;
}

export interface StoreStatus {
  /** Writes that wait, and the memory that they hold. */
  backlog: number;
  backlogBytes: number;
  droppedCheckpoints: number;
  droppedRuns: number;
  /** Why writes fail, while they do. */
  writeError: string | undefined;
  /** Damaged records that were skipped. */
  warnings: string[];
  runs: number;
  bytes: { content: number; runs: number; index: number; search: number };
  /** What the imported runs count against their quota. */
  importedBytes: number;
}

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

export interface Footprint {
  /** The size of the store, without what is already due to be freed. */
  bytes: number;
  /** The runs that can be deleted, oldest first, each with about what it frees once those before it are gone. */
  deletable: (RunPosition & { bytes: number })[];
}

/**
 * What a place to keep recordings must do. Reads see what has been written: `settled` waits for the rest.
 * Each read takes a batch, and answers in its order.
 */
export interface StoreBackend extends WriteSink {
  /** Resolves once reads can be answered. Writes are taken before that. */
  readonly ready: Promise<void>;

  runs(runIds: readonly string[]): Promise<(DebugRun | undefined)[]>;
  headers(runIds: readonly string[]): Promise<CheckpointHeader[][]>;
  /** Until the returned function is called, this run cannot be deleted, and no stored content is freed. */
  retain(runId?: string): () => void;
  /** The JSON text under each hash. */
  contents(hashes: readonly string[]): Promise<(string | undefined)[]>;
  /** The same, parsed. */
  values(hashes: readonly string[]): Promise<unknown[]>;
  /** Of the messages from `start` up to `end`. */
  messageHashes(ref: ContextRef, start: number, end: number): Promise<string[]>;
  /** The id of the run that holds each checkpoint. */
  locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]>;
  /** Each checkpoint's context, which is empty if it has none. Undefined where there is no such checkpoint. */
  contextRefs(checkpointIds: readonly string[]): Promise<(ContextRef | undefined)[]>;
  checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]>;
  query(queries: readonly RunQuery[]): Promise<DebugRun[][]>;
  count(filters: readonly RunFilter[]): Promise<number[]>;
  stats(filter: RunFilter): Promise<RunStats>;
  /** The highest sequence number that has been announced. */
  readonly lastSeq: number;
  /** The sequence number of each run's last change. */
  revisions(runIds: readonly string[]): Promise<(number | undefined)[]>;
  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>>;
  /** A run that changed several times comes once, as it is now. */
  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>>;
  /** Calls the listener whenever more can be read. Gives the function that ends this. */
  onChange(listener: () => void): () => void;
  /** Sees every earlier write. A step that a fork inherited is left out where its source is searched too. */
  search(query: SearchQuery): Promise<SearchHit[]>;
  /**
   * Deletes the run and frees the content that nothing else uses. During a `retain`, or in a large store, the
   * freeing comes later.
   * Throws NOT_FOUND, or CONFLICT for a run that is running, retained or pinned.
   */
  deleteRun(runId: string): Promise<void>;
  /**
   * The same for many runs at the cost of one, waiting for the freeing however long it takes.
   * Skips those that cannot be deleted, and gives the ids of the rest.
   */
  deleteRuns(runIds: readonly string[]): Promise<string[]>;
  /** Reads the whole store. */
  footprint(): Promise<Footprint>;
  status(): Promise<StoreStatus>;
  close(): Promise<void>;
}
