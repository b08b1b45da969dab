import type { StandIn } from './basis.ts';
import type { RunStatus } from './checkpoint.ts';
import type { Expectation } from './expectation.ts';
import type { RunCause } from './finding.ts';
import type { ForkConfig } from './fork-config.ts';
import type { LimitHit } from './limit.ts';
import type { Mark, Review } from './mark.ts';
import type { Usage } from './usage.ts';

export { RUN_STATUSES, type RunStatus } from './checkpoint.ts';

export const RUN_MODES = ['live', 'fork', 'import'] as const;
export type RunMode = (typeof RUN_MODES)[number];

/** Who ran, for whom, and with what authority. A fork is held to the same. */
export interface RunFacts {
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  /** `user`, `heartbeat`, `cron` and so on. */
  trigger?: string;
  channel?: string;
  senderId?: string;
  senderIsOwner?: boolean;
  permissionMode?: string;
  thinkingLevel?: string;
  sandboxed?: boolean;
  workspaceDir?: string;
  /** The agent runtime, such as `openclaw` or `codex`. */
  runtime?: string;
  /** The runtime reported whole turns only, so steps were worked out afterwards and have no exact times. */
  coarse?: boolean;
  /** Work that the host started by itself, such as a review or a memory flush. It is never the `last` run. */
  background?: boolean;
  /** The run that started this one as a sub-agent. */
  spawnedByRunId?: string;
  /** Whatever else the host's adapter needs to fork this run. Only the adapter reads it. */
  host?: Record<string, unknown>;
}

/** Points at a stored message, with enough of its text for a list. */
export interface TextRef {
  ref: string;
  /** The length of the text, in UTF-16 code units. */
  size: number;
  preview: string;
}

/** Kept up by the store as checkpoints arrive. */
export interface RunTotals {
  checkpoints: number;
  modelCalls: number;
  toolCalls: number;
  failedToolCalls: number;
  /** Of every model call, inherited and replayed ones too. */
  usage: Usage;
  /** Of the calls that were really made. Left out where that is all of them. */
  spent?: Usage;
}

export const FORK_END_REASONS = [
  'finished',
  'repeated_source',
  'outputs_exhausted',
  'model_error',
  'tool_miss',
  'max_steps',
  'settled',
  'time_limit',
  'resource_limit',
  'cancelled',
  'shutdown',
  'error',
] as const;
export type ForkEndReason = (typeof FORK_END_REASONS)[number];

export interface ForkInfo {
  config: ForkConfig;
  /** The first ancestor that is not a fork. */
  rootRunId: string;
  /** That ancestor is an import, so its facts are a file's claims. */
  ofImport?: boolean;
  /** The runtime of its source, or of an ancestor, in place of which it ran on the built-in one. */
  rerunFrom?: string;
  /** The debug context block. It is sent after the system prompt and stored apart from it. */
  systemPromptAddition?: string;
  /** The fork's first checkpoint at which its context differs from the recording. */
  divergedAt?: string;
  endReason?: ForkEndReason;
  /** What the fork is waiting for a person to do, such as to approve a command. */
  waitingFor?: string;
  /** Tool calls whose results may not be true, the inherited ones too. If either is above 0, the ending is in doubt. */
  staleCalls?: number;
  missedCalls?: number;
  /** The calls that the recording lacks, and that got an answer all the same. */
  standIns?: StandIn[];
  /** The first limit of the debugger's that the fork ran into, in an inherited call too. */
  limit?: LimitHit;
  /** The fork of the parent's run that this fork's answer was carried into, and the other way round. */
  carriedInto?: string;
  carriedFrom?: string;
}

export const INTERRUPTED = 'The recorder stopped before the run ended.';

export interface ImportInfo {
  format: string;
  /** The run's id in the file, where it had one. */
  originalRunId?: string;
  importedAt: number;
  /** The local agent that it was imported for. Its `workspaceDir` is then that agent's, and so are the paths in it. */
  forAgentId?: string;
  /** What this run counts against the import quota. */
  bytes: number;
}

export interface AppliedFixNote {
  experimentId: string;
  at: number;
  expect: Expectation[];
  /** It was taken back. The note stays, so that a fleet learns of that too. */
  undone?: boolean;
}

/** A message that the host sent to a channel during a run, or at its end. */
export interface Delivery {
  /** Epoch milliseconds. */
  at: number;
  /** The start of the message, if it is long. */
  text: string;
  /** The index of the run's last checkpoint before it. */
  afterIndex: number;
}

/** One turn of an agent. Times are epoch milliseconds. */
export interface DebugRun extends RunFacts {
  runId: string;
  mode: RunMode;
  status: RunStatus;
  startedAt: number;
  endedAt?: number;
  parentRunId?: string;
  error?: string;
  /** `provider/model` of the last model call. */
  model?: string;
  prompt?: TextRef;
  reply?: TextRef;
  totals?: RunTotals;
  /** Steps are missing. */
  incomplete?: boolean;
  /** What a reader should know of this record, such as what was truncated or redacted. */
  notices?: string[];
  /** Retention leaves the run alone. */
  pinned?: boolean;
  /** It was saved as a case, which fixes of its agent must not break. */
  savedCase?: { name?: string; expect: Expectation[] };
  /** The proved fix of this run that is in the agent's files. */
  appliedFix?: AppliedFixNote;
  /** Set on a trial. Trials stay out of lists, search and statistics unless they are asked for. */
  experimentId?: string;
  /** What the host sent to a channel, where a file says so or the words were the host's own. */
  deliveries?: Delivery[];
  /** How many checkpoints it had when its trace went to the OTLP receiver. */
  tracedCheckpoints?: number;
  /** In a fleet's store: the gateway that the run was copied from. */
  gateway?: string;
  /** In a fleet's store: its gateway or a server keeps its findings current, with this version of the detectors. */
  markedWith?: number;
  /** The kinds of the run's findings, for lists and filters. */
  findingKinds?: string[];
  /** The distinct causes of its findings. They are written together with the kinds. */
  causes?: RunCause[];
  marks?: Mark[];
  /** Set once a model has been asked to read it. */
  review?: Review;
  /** Why the run's files were not recorded. */
  noWorkspace?: string;
  fork?: ForkInfo;
  import?: ImportInfo;
}

/** The id by which a fleet's run is known on its own gateway. */
export const idOnGateway = ({ runId, gateway }: DebugRun): string =>
  gateway !== undefined && runId.endsWith(`@${gateway}`) ? runId.slice(0, -gateway.length - 1) : runId;

export const TEXT_FACTS = [
  'agentId',
  'sessionKey',
  'sessionId',
  'trigger',
  'channel',
  'senderId',
  'permissionMode',
  'thinkingLevel',
  'workspaceDir',
  'runtime',
  'spawnedByRunId',
] as const;

const FACTS = [
  ...TEXT_FACTS,
  'senderIsOwner',
  'sandboxed',
  'coarse',
  'background',
  'host',
] as const satisfies readonly (keyof RunFacts)[];

export function factsOf(run: RunFacts): RunFacts {
  return Object.fromEntries(FACTS.map((fact) => [fact, run[fact]]));
}
