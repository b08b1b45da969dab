import type { DebugRun, RunMode, RunStatus } from '../../model/run.ts';

/** All conditions must hold. */
export interface RunFilter {
  status?: RunStatus;
  mode?: RunMode;
  /** In a fleet's store: the gateway that the run was copied from. */
  gateway?: string;
  agentId?: string;
  /** For a run that has no key, such as an imported one, its `sessionId`. */
  sessionKey?: string;
  trigger?: string;
  channel?: string;
  /** `provider/model`, or the model alone. */
  model?: string;
  tool?: string;
  /** A call to this tool gave an error, or an exit code other than 0. */
  failedTool?: string;
  /** The same, for any tool. False leaves such runs out. */
  anyToolFailed?: boolean;
  /** One of the run's `findingKinds`. */
  finding?: string;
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
  /** True of a fork, and of the import of one. */
  hasParent?: boolean;
  pinned?: boolean;
  /** Leaves out the heartbeats that completed. */
  hideHeartbeats?: boolean;
  /** Work that the host started by itself. */
  background?: boolean;
  /** The trials of this experiment. */
  experimentId?: string;
  /** Trials are left out unless this is true, or they are asked for by `experimentId`, `runId` or `idPrefix`. */
  includeTrials?: boolean;
}

export function showsTrials({ includeTrials, experimentId, runId, idPrefix }: RunFilter): boolean {
  return includeTrials === true || experimentId !== undefined || runId !== undefined || idPrefix !== undefined;
}

/** A place in the order of runs. */
export type RunPosition = Pick<DebugRun, 'startedAt' | 'runId'>;

export interface RunQuery {
  filter?: RunFilter;
  /**
   * `started`, the default, goes by `startedAt` and then by id. `written` goes by each run's first write, which no
   * change of the clock upsets; a position must then be that of a stored run.
   */
  order?: 'started' | 'written';
  olderThan?: RunPosition;
  newerThan?: RunPosition;
  /** The default is `newest`. */
  first?: 'newest' | 'oldest';
  limit?: number;
}
