import type { DebugRun, RunMode, RunStatus } from '../../model/run.ts';

/** The value that each type of condition takes. A time is in epoch milliseconds. */
interface ConditionValues {
  text: string;
  id: string;
  flag: boolean;
  time: number;
  status: RunStatus;
  mode: RunMode;
  finding: string;
}

export type ConditionType = keyof ConditionValues;

/** What a user can pick runs by. GraphQL's input and REST's parameters are made from this. */
export const RUN_CONDITIONS = {
  status: { type: 'status', description: 'With this status.' },
  mode: { type: 'mode', description: 'Of this mode.' },
  gateway: { type: 'text', description: "In a fleet's store: copied from this gateway." },
  agentId: { type: 'text', description: 'Of this agent.' },
  sessionKey: { type: 'text', description: 'Of this session. A run that has no key goes by its `sessionId`.' },
  sessionLike: {
    type: 'text',
    description: 'Whose session has a key that holds this text, in any case, or an id that starts with it.',
  },
  trigger: { type: 'text', description: 'Started by this trigger.' },
  channel: { type: 'text', description: 'From this channel.' },
  model: {
    type: 'text',
    description: 'Whose last model call went to this `provider/model`, or to this model of any provider.',
  },
  tool: { type: 'text', description: 'That called this tool.' },
  failedTool: {
    type: 'text',
    description: 'In which a call to this tool failed: it gave an error, or an exit code other than 0.',
  },
  anyToolFailed: { type: 'flag', description: 'Only runs in which a call to any tool failed, or none.' },
  finding: { type: 'finding', description: 'With a finding of this kind.' },
  anyFinding: { type: 'flag', description: 'Only runs with a finding, or none. An idle heartbeat does not count.' },
  problem: { type: 'id', description: 'That have this problem.' },
  startedAfter: { type: 'time', description: 'That began at this time or later.' },
  startedBefore: { type: 'time', description: 'That began before this time.' },
  isFork: { type: 'flag', description: 'Only forks, or none.' },
  parentRunId: { type: 'id', description: 'Only the forks of this run.' },
  pinned: { type: 'flag', description: 'Only pinned runs, or none.' },
  background: { type: 'flag', description: 'Only background work, such as sub-agents and reviews, or none.' },
  hideHeartbeats: { type: 'flag', description: 'Leaves out the heartbeats that completed.' },
  experimentId: { type: 'id', description: 'Only the trials of this experiment.' },
  includeTrials: { type: 'flag', description: "With the experiments' trials, which are otherwise left out." },
} as const satisfies Record<string, { type: ConditionType; description: string }>;

type Conditions = typeof RUN_CONDITIONS;
export type UserFilter = { -readonly [Name in keyof Conditions]?: ConditionValues[Conditions[Name]['type']] };

/** All conditions must hold. Those that are added here are for the service's own use. */
export interface RunFilter extends UserFilter {
  runId?: string;
  idPrefix?: string;
  sessionIdPrefix?: string;
  /** The forks that descend from this run. */
  rootRunId?: string;
  spawnedByRunId?: string;
  /** True of a fork, and of the import of one. */
  hasParent?: boolean;
}

export function showsTrials({ includeTrials, experimentId, runId, idPrefix }: RunFilter): boolean {
  return includeTrials === true || experimentId !== undefined || runId !== undefined || idPrefix !== undefined;
}

/** What a run really spent, or how long it took. */
export type RunMeasure = 'cost' | 'tokens' | 'duration';

/** A place in the order of runs. `measure` is for the orders by one. */
export type RunPosition = Pick<DebugRun, 'startedAt' | 'runId'> & { measure?: number };

export interface RunQuery {
  filter?: RunFilter;
  /**
   * `started`, the default, goes by `startedAt` and then by id. `written` goes by each run's first write, which no
   * change of the clock upsets; a position must then be that of a stored run. In the order by a measure, a run
   * with more of it counts as newer, and equal ones go by their start.
   */
  order?: 'started' | 'written' | RunMeasure;
  olderThan?: RunPosition;
  newerThan?: RunPosition;
  /** The default is `newest`. */
  first?: 'newest' | 'oldest';
  limit?: number;
}
