import { randomBytes } from 'node:crypto';
import type { Expectation, ExpectationResult } from './expectation.ts';
import type { ForkConfig } from './fork-config.ts';
import type { Usage } from './usage.ts';

export const EXPERIMENT_PREFIX = 'exp-';
export const newExperimentId = (): string => EXPERIMENT_PREFIX + randomBytes(8).toString('hex');

export const EXPERIMENT_STATUSES = ['running', 'completed', 'stopped', 'cancelled', 'interrupted', 'failed'] as const;
export type ExperimentStatus = (typeof EXPERIMENT_STATUSES)[number];

export const SERVICE_STOPPED = 'The service stopped before the experiment ended.';

export const TRIAL_OUTCOMES = ['pass', 'fail', 'void'] as const;
export type TrialOutcome = (typeof TRIAL_OUTCOMES)[number];

export const VOID_CAUSES = [
  'model_error',
  'rate_limit',
  'time_limit',
  'missed_result',
  'stale_result',
  'undecided',
  'stopped',
  'error',
] as const;
export type VoidCause = (typeof VOID_CAUSES)[number];

/** Hard limits on a whole experiment, the time before a resume included. */
export interface Budget {
  maxTrials: number;
  maxTokens: number;
  /** In US dollars. It binds only where the host knows the model's prices. */
  maxCost: number;
  maxDurationMs: number;
}

/** What counts against a budget. A trial counts from its start, and a model call from the moment that it is sent. */
export interface Spending {
  trials: number;
  /** Of trials and judges. */
  usage: Usage;
  /** The part of `usage` that is an estimate, since the call is under way, was cut off or reported none. */
  estimatedTokens: number;
}

/** What a fork takes, apart from where it starts. */
export type TrialSettings = Omit<ForkConfig, 'sourceRunId' | 'sourceCheckpointId'>;

/** One way to run a trial, from one cut. */
export interface Variant {
  label: string;
  checkpointId: string;
  settings: TrialSettings;
}

/** Runs each variant `repeat` times. */
export interface ComparisonDesign {
  kind: 'comparison';
  variants: Variant[];
  repeat: number;
}

/** Searches for what made the source run miss the expectations. */
export interface BlameDesign {
  kind: 'blame';
  settings: TrialSettings;
}

/** A trial that a search asks for. */
export interface Probe {
  /** The model call to run again from, counted from 0. */
  cut: number;
  /** The ids of the units of context to blank. */
  blanked: string[];
  /** The id of the unit whose parts are being searched. Left out in the search for a step. */
  within?: string;
  /** On a fresh trial that tests a suspect: the suspect's position among the candidates. */
  confirms?: number;
}

export const BLAME_VERDICTS = ['confirmed', 'likely', 'inconclusive'] as const;
export type BlameVerdict = (typeof BLAME_VERDICTS)[number];

export const BLAME_CAUSES = ['decision', 'step', 'tool_result', 'system_prompt', 'earlier_turn'] as const;
export type BlameCause = (typeof BLAME_CAUSES)[number];

/** The fresh trials on one side of a suspect. */
export interface BlameSide {
  label: string;
  passed: number;
  failed: number;
}

/** What a search has found. */
export interface Blame {
  verdict: BlameVerdict;
  summary: string;
  /** What to try next. */
  advice: string;
  cause?: BlameCause;
  /** The guilty step's `before_model_call`. */
  checkpointId?: string;
  /** The ToolCall whose result misleads. */
  toolCallId?: string;
  /** Where the guilty text is, in words. */
  location?: string;
  /** The workspace file that holds it. */
  path?: string;
  /** Where the text starts in that file, counted from 1. It is known only where the file was recorded. */
  line?: number;
  text?: string;
  withoutCause?: BlameSide;
  withCause?: BlameSide;
  pValue?: number;
  passingRunId?: string;
  failingRunId?: string;
}

export interface Experiment {
  experimentId: string;
  sourceRunId: string;
  design: ComparisonDesign | BlameDesign;
  expect: Expectation[];
  budget: Budget;
  status: ExperimentStatus;
  /** Why it ended before its work was done. */
  stopReason?: string;
  createdAt: number;
  endedAt?: number;
  /** The time that it has run for, up to its last save. */
  elapsedMs: number;
  spending: Spending;
  /** The search's answer so far. */
  blame?: Blame;
}

/** A finished trial. It outlives its run, which retention may delete. */
export interface Trial {
  /** Left out if the fork could not start. */
  runId?: string;
  /** The cut. */
  checkpointId: string;
  /** The position of its variant, in a comparison. */
  variant?: number;
  /** What the search asked for, in a blame. */
  probe?: Probe;
  outcome: TrialOutcome;
  voidCause?: VoidCause;
  /** Why it failed or is void. */
  reason?: string;
  /** One for each expectation, or none if the trial broke off. */
  results: ExpectationResult[];
  /** The tools that it called after the cut, in order. */
  path: string[];
  /** How its first output compares with the source's at that step. */
  firstStep?: { calls: string; sameCalls: boolean; sameResults: boolean };
  /** With the judge's calls. */
  spent: Usage;
}
