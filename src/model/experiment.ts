import { randomBytes } from 'node:crypto';
import type { StandIn } from './basis.ts';
import type { CaseResult, CheckCase, CheckDesign, CheckProbe, Differences } from './check.ts';
import type { Expectation, ExpectationResult } from './expectation.ts';
import type { Fix, FixProbe } from './fix.ts';
import type { Change, ForkConfig } from './fork-config.ts';
import type { BlameCause, Guess, GuessSource, GuessState, Place, TextEdit } from './guess.ts';
import type { Message } from './message.ts';
import type { Usage } from './usage.ts';

export const EXPERIMENT_PREFIX = 'exp-';
export const newExperimentId = (): string => EXPERIMENT_PREFIX + randomBytes(8).toString('hex');

const EXPERIMENT_STATUSES = ['running', 'completed', 'stopped', 'cancelled', 'interrupted', 'failed'] as const;
export type ExperimentStatus = (typeof EXPERIMENT_STATUSES)[number];

export const SERVICE_STOPPED = 'The service stopped before the experiment ended.';

const TRIAL_OUTCOMES = ['pass', 'fail', 'invalid'] as const;
export type TrialOutcome = (typeof TRIAL_OUTCOMES)[number];

const INVALID_CAUSES = [
  'model_error',
  'rate_limit',
  'time_limit',
  'missed_result',
  'stale_result',
  'limit',
  'undecided',
  'stopped',
  'error',
] as const;
export type InvalidCause = (typeof INVALID_CAUSES)[number];

/** Hard limits on a whole experiment, the time before a resume included. */
export interface Budget {
  maxTrials: number;
  maxTokens: number;
  /** In US dollars. The default binds only where the host knows the model's prices. */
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
  /** The time that it has run for, up to its latest trial or model call. */
  elapsedMs: number;
}

/** What a fork takes, apart from where it starts. */
export type TrialSettings = Omit<ForkConfig, 'sourceRunId' | 'sourceCheckpointId'>;

/** How tool calls are answered. */
export type ToolOptions = Omit<Change, 'modelOverride' | 'edits'>;

/** One way to run a trial, from one fork point. */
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
  forkPoint: number;
  /** The ids of the sections of the context that it puts to the test, by leaving them out. */
  sections: string[];
  /** The id of the section whose parts are being searched. Left out in the search for a step. */
  within?: string;
  /** On a fresh trial that tests a suspect: the suspect's position among the candidates. */
  confirms?: number;
  /** It helps to tell whether the drop at a confirmed step is one stair of a decline. */
  weighsDrop?: boolean;
  /** Set on the trials that come before the blind search. A `control` has no change. */
  role?: 'control' | 'screen' | 'confirm';
  /** The position of the guess that it is for. Left out on the controls that reproduce the failure. */
  guess?: number;
  /** Its fork point lies in the run of a sub-agent. */
  inSubagent?: boolean;
}

const BLAME_VERDICTS = ['confirmed', 'likely', 'inconclusive'] as const;
export type BlameVerdict = (typeof BLAME_VERDICTS)[number];

/** The fresh trials on one side of a suspect. */
export interface BlameSide {
  label: string;
  passed: number;
  failed: number;
}

/** How one guess has fared. */
export interface GuessResult extends Pick<Guess, 'name' | 'source'> {
  state: GuessState;
  changed: BlameSide;
  control: BlameSide;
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
  /** Unless a step is guilty: the change under which the reruns passed. */
  change?: Change;
  /** These are as in the guess that was borne out. A cause that the blind search found is put as one too. */
  name?: string;
  source?: GuessSource;
  forkPoint?: number;
  edits?: TextEdit[];
  places?: Place[];
  subagentRunId?: string;
  guesses?: GuessResult[];
  /** It has not ended, and further trials have a fair chance to improve its answer. */
  mayImprove?: boolean;
  withoutCause?: BlameSide;
  withCause?: BlameSide;
  pValue?: number;
  passingRunId?: string;
  failingRunId?: string;
}

/** Searches for an edit that makes the first source pass, and breaks none of the others. */
export interface FixDesign {
  kind: 'fix';
  /** The search for the cause. It runs first, unless an earlier one has given `cause`. */
  search: BlameDesign;
  cause?: Blame;
  /** Where the agent's files are. */
  workspaceDir: string;
  /** The saved cases and good runs. */
  cases: CheckCase[];
}

export type Design = ComparisonDesign | BlameDesign | CheckDesign | FixDesign;

/** What an experiment has found so far, beside the rates that its trials give. */
export interface Answer {
  blame?: Blame;
  /** What a search has guessed, in the order of trying, whether its proposer has been asked, and why proposals were passed over. */
  guesses?: { list: Guess[]; hasProposed: boolean; refused?: string[] };
  /** One for each case. */
  check?: CaseResult[];
  fix?: Fix;
}

export interface Experiment<Kind extends Design = Design> extends Answer {
  experimentId: string;
  /** The runs that its trials are forks of. */
  sourceRunIds: string[];
  design: Kind;
  expect: Expectation[];
  /** They hold in every trial, under the trial's own change. */
  tools: ToolOptions;
  /** How many of its first trials ran under other `tools`, before a resume. They count in no result. */
  supersededTrials?: number;
  budget: Budget;
  spending: Spending;
  status: ExperimentStatus;
  /** Why it ended before its work was done. */
  stopReason?: string;
  /** It stopped because the next model call would not fit, which no resume on the same budget can change. */
  isOutOfBudget?: boolean;
  /** The user gave `maxCost`, so no model is called whose prices are not known. */
  limitsCost?: boolean;
  createdAt: number;
  endedAt?: number;
}

/** Whether it looks into a run that went wrong, for the cause or for a fix. */
export const isSearch = ({ design }: Experiment): boolean => design.kind === 'blame' || design.kind === 'fix';

/** The runs that an experiment asks about. A search's other sources are its sub-agents, and a fix's must stay whole. */
export const runsInQuestion = ({ design, sourceRunIds }: Experiment): string[] =>
  design.kind === 'check' ? sourceRunIds : sourceRunIds.slice(0, 1);

/** The answer that a real look-up gave. `key` says who asked what. */
export interface Lookup {
  key: string;
  result: Message;
  durationMs?: number;
}

/** A finished trial. It outlives its run, which retention may delete. */
export interface Trial {
  /** Left out if the fork could not start. */
  runId?: string;
  /** The fork point. */
  checkpointId: string;
  /** The position of its variant, in a comparison. */
  variant?: number;
  /** What the search asked for, in a blame. */
  probe?: Probe;
  /** Its place in a check. */
  check?: CheckProbe;
  /** Its place in the proof of a fix. */
  fix?: FixProbe;
  outcome: TrialOutcome;
  invalidCause?: InvalidCause;
  /** Why it failed or is invalid. */
  reason?: string;
  /** Its first call with a missed or stale result, and whether allowing a look-up would have answered that. */
  doubtfulCall?: { toolName: string; canLookUp: boolean };
  /** Its similar, dry-run and looked-up calls. */
  standIns?: StandIn[];
  /** One for each expectation, or none if the trial broke off. */
  results: ExpectationResult[];
  /** The tools that it called after the fork point, in order. */
  path: string[];
  /** How its first output compares with the source's at that step. */
  firstStep?: { calls: string; sameCalls: boolean; sameResults: boolean };
  /** In a check: how it differs from the recording. Left out if it broke off. */
  differences?: Differences;
  /** The notices of its fork that the source lacks, such as that it read a file which has changed since. */
  notices?: string[];
  /** The source's runtime, where the trial ran on the built-in one in its place. */
  rerunFrom?: string;
  /** What the fork alone took. */
  took?: { usage: Usage; durationMs: number };
  /** With the judge's calls. */
  spent: Usage;
}
