import type { CheckpointHeader, ContextRef } from '../../model/checkpoint.ts';
import type { DebugRun, RunMode } from '../../model/run.ts';
import type { Spend, Usage } from '../../model/usage.ts';
import type { RunFilter, RunQuery } from './filter.ts';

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
  /** How many runs have each kind of finding, the commonest first. */
  findings: { kind: string; runs: number }[];
}

/** Every time zone's day begins on a quarter of an hour. */
export const QUARTER_HOUR_MS = 900_000;

export type RunGrouping = 'agent' | 'model' | 'trigger' | 'mode' | 'gateway' | 'quarterHour';

export interface RunGroup {
  /** For a quarter of an hour, its start. Undefined for the runs that have no such label. */
  key: string | number | undefined;
  runs: number;
  failures: number;
  usage: Usage;
  /** Without what forks spent. */
  agentUsage: Usage;
}

/** What the agent spent for nothing, by the findings of its runs. */
export type WasteStats = Record<'idleHeartbeats' | 'rewrittenCaches', Spend & { runs: number }>;

/** The runs of one mode that share a session. Forks are in none. */
export interface SessionRow {
  /** As `RunFilter.sessionKey` takes it. */
  key: string;
  mode: RunMode;
  lastStartedAt: number;
}

export interface SessionQuery {
  /** Only the runs that match count. */
  filter?: RunFilter;
  offset?: number;
  limit: number;
}

/** Reads what is stored by hash. */
export interface ContentSource {
  /** The JSON text under each hash. */
  contents(hashes: readonly string[], signal?: AbortSignal): Promise<(string | undefined)[]>;
  /** The same, parsed. */
  values(hashes: readonly string[], signal?: AbortSignal): Promise<unknown[]>;
  /** Of the messages from `start` up to `end`. */
  messageHashes(ref: ContextRef, start: number, end: number): Promise<string[]>;
}

/**
 * Reads what has been written; the writer's `settled` waits for the rest. Each read takes a batch, and answers in
 * its order. One whose signal is aborted stops soon, and rejects with the signal's reason.
 */
export interface StoreReader extends ContentSource {
  runs(runIds: readonly string[], signal?: AbortSignal): Promise<(DebugRun | undefined)[]>;
  /** Empty for an unknown run. */
  headers(runIds: readonly string[], signal?: AbortSignal): Promise<CheckpointHeader[][]>;
  /** The id of the run that holds each checkpoint. */
  locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]>;
  /** Each checkpoint's context, which is empty if it has none. Undefined where there is no such checkpoint. */
  contextRefs(checkpointIds: readonly string[]): Promise<(ContextRef | undefined)[]>;
  checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]>;
  query(queries: readonly RunQuery[], signal?: AbortSignal): Promise<DebugRun[][]>;
  count(filters: readonly RunFilter[], signal?: AbortSignal): Promise<number[]>;
  stats(filter: RunFilter, signal?: AbortSignal): Promise<RunStats>;
  /** In no order. */
  groups(filter: RunFilter, by: RunGrouping, signal?: AbortSignal): Promise<RunGroup[]>;
  waste(filter: RunFilter, signal?: AbortSignal): Promise<WasteStats>;
  /** What reviews of the matching runs took. The filter's times are taken as those of the reviews. */
  reviewSpend(filter: RunFilter, signal?: AbortSignal): Promise<Spend>;
  /** The latest to have started a run comes first. */
  sessions(query: SessionQuery, signal?: AbortSignal): Promise<SessionRow[]>;
  countSessions(filter: RunFilter, signal?: AbortSignal): Promise<number>;
  /** The sequence number of each run's last change. */
  revisions(runIds: readonly string[]): Promise<(number | undefined)[]>;
}
