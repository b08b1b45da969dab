import type { Expectation } from './expectation.ts';
import { type Mark, type MarkKind, marksOf } from './mark.ts';

/** The gravest first. */
export const FINDING_KINDS = [
  'false_success',
  'claimed_without_call',
  'promised_without_call',
  'failure_passed_over',
  'loop',
  'repeated_error',
  'call_as_text',
  'sent_twice',
  'no_whole_answer',
  'broken_by_change',
  'model_fallback',
  'instructions_cut',
  'instructions_rewritten',
  'context_lost',
  'cache_rewritten',
  'idle_heartbeat',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** The gravest first: trouble that the user is not told of is worse than trouble that they can see. */
export const HARMS = ['misleads', 'fails', 'degrades', 'wastes'] as const;
export type Harm = (typeof HARMS)[number];

export const HARM_OF: Record<FindingKind | MarkKind, Harm> = {
  false_success: 'misleads',
  claimed_without_call: 'misleads',
  promised_without_call: 'misleads',
  failure_passed_over: 'misleads',
  corrected: 'fails',
  thumbs_down: 'fails',
  went_wrong: 'fails',
  loop: 'fails',
  call_as_text: 'fails',
  sent_twice: 'fails',
  no_whole_answer: 'fails',
  broken_by_change: 'fails',
  repeated_error: 'degrades',
  model_fallback: 'degrades',
  instructions_cut: 'degrades',
  instructions_rewritten: 'degrades',
  context_lost: 'degrades',
  cache_rewritten: 'wastes',
  idle_heartbeat: 'wastes',
};

/** What is kept of a finding in its run's record, so that runs can be grouped without reading them. */
export interface RunCause<Kind = FindingKind> {
  kind: Kind;
  /** Equal for the findings of a kind that have one cause, whatever the ids, times and figures in them. */
  cause: string;
  /** Names the cause in plain words. It can quote the name of a tool, a command or a file. */
  title: string;
  /** What was spent for nothing. The cost is in US dollars, where the host gave one. */
  wasted?: { tokens: number; cost?: number };
}

/** A hint that something went wrong in a run, worked out from its recording with no model. */
export interface Finding extends RunCause {
  /** One plain sentence or two. It can quote recorded text. */
  message: string;
  /** What to try. */
  advice: string;
  /** The indexes of the checkpoints that show it. The first is the one to look at. */
  steps: number[];
  /** What this run fails and a good one meets. Left out where running the turn again would not show the difference. */
  expectation?: Expectation;
}

/** All that is held against a run: its findings, as they were last stored, and its marks. */
export function causesOf(run: { causes?: RunCause[]; marks?: Mark[] }): RunCause<FindingKind | MarkKind>[] {
  const found = Array.isArray(run.causes) ? run.causes.filter((entry) => FINDING_KINDS.includes(entry?.kind)) : [];
  return [...found, ...marksOf(run).map(({ kind, cause, title }) => ({ kind, cause, title }))];
}
