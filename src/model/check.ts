import type { Expectation } from './expectation.ts';
import type { Change, ForkConfig } from './fork-config.ts';
import type { Usage } from './usage.ts';

const CASE_OUTCOMES = ['pending', 'unchanged', 'changed', 'cannot_tell', 'error', 'skipped'] as const;
export type CaseOutcome = (typeof CASE_OUTCOMES)[number];

/** A run to check, and what to hold it to. */
export interface CheckCase {
  runId: string;
  name?: string;
  /** Its own, and those of the whole check. */
  expect: Expectation[];
  /** What its trials must have in common with the recording. */
  compares: 'everything' | 'status' | 'nothing';
  /** Its first model call. */
  checkpointId: string;
  /** For an import. */
  agentId?: string;
  /** The position of its change in the design's `changes`. */
  change: number;
  /** Whether trials with no change can be run beside the others. */
  hasControl: boolean;
  /** In the proof of a fix: it is a saved case, and not a recent good run. */
  isSaved?: boolean;
  /** Why no trial of it can run. */
  refusal?: { outcome: 'error' | 'skipped'; reason: string };
  notes: string[];
}

/** Runs recordings again under one change, and says of each whether it went otherwise. */
export interface CheckDesign {
  kind: 'check';
  cases: CheckCase[];
  /** The change as it is for each agent, with today's texts in it. Most cases share one. */
  changes: Change[];
  /** They hold for the control too. */
  settings: Pick<ForkConfig, 'maxSteps' | 'timeoutMs' | 'promptVersion'>;
  repeat?: number;
  /** The share of trials that must meet the expectations. */
  minPassRate: number;
  /** Without it, every difference is a change. */
  control: boolean;
  runsAtOnce: number;
}

export type CheckSide = 'change' | 'control';

export interface CheckProbe {
  /** The position of its case. */
  case: number;
  side: CheckSide;
  /** The first trials look for a difference. Only fresh ones are weighed, since those were not picked for showing it. */
  phase: 'screening' | 'fresh';
}

/** One thing that a run has or lacks, such as a call to a tool, the value of one argument, or a date in its reply. */
export interface Trait {
  /** Equal in all runs that have it. */
  id: string;
  kind: 'status' | 'call' | 'repetition' | 'arguments' | 'argument' | 'fact' | 'meaning';
  /** Left out for the status and the reply. */
  tool?: string;
  /** The argument's path. */
  path?: string;
  /** For a fact: "date", "number" and so on. */
  type?: string;
  /** As the run has it, shortened. */
  text: string;
  /** The index of its checkpoint. */
  at?: number;
  /** Its tool may change something outside the workspace. */
  isEffect?: boolean;
}

/** How a trial differs from the recording. */
export interface Differences {
  /** The ids of the recording's traits that it lacks. */
  lost: string[];
  gained: Trait[];
  /** Set if it got a doubtful result, after which nothing counts: the tools that it was done with by then. */
  knownTools?: string[];
  /** What was doubtful. */
  doubt?: string;
  /** Its reply has other words, and no judge said whether they mean the same. */
  isUnjudged?: boolean;
  /** It made the same calls in another order. */
  isReordered?: boolean;
  /** Pieces of both replies, where they differ. */
  reply?: { before: string; after: string };
}

/** How one side's trials went. The usage and the time are sums over its `trials`, with no judge's. */
export interface SideResult {
  side: CheckSide;
  model: string;
  passed: number;
  failed: number;
  trials: number;
  usage: Usage;
  durationMs: number;
}

export interface CaseResult {
  runId: string;
  name?: string;
  outcome: CaseOutcome;
  /** Why it is neither changed nor unchanged. */
  reason?: string;
  /** The expectations that were missed, and the differences that are no noise. */
  changes: { at?: number; description: string }[];
  /** It has changed, and so has its control. */
  isDrift?: boolean;
  /** It cannot be told, but the change differs more often than the control. */
  isSuspect?: boolean;
  /** The trial that shows the outcome best. */
  exampleRunId?: string;
  reply?: Differences['reply'];
  expectations: { expectation: string; passed: number; failed: number }[];
  sides: SideResult[];
  /** What was seen and does not count, such as noise. */
  notes: string[];
}
