import type { Change, Comparison } from './changes.ts';

/** How the trials of one run fared against one expectation. */
export interface ExpectationTally {
  expectation: string;
  passed: number;
  failed: number;
}

export interface Verdict {
  runId: string;
  /** The trial that shows the verdict best. */
  forkId: string | null;
  prompt: string | null;
  outcome: 'unchanged' | 'changed' | 'skipped' | 'error';
  /** The changes that are no noise, and the expectations that were missed. */
  changes: Change[];
  /** Why it was skipped, or what went wrong. */
  reason: string | null;
  durationMs: number;
  /** Of its case in a suite file. */
  name: string | null;
  /** Set whenever a trial's reply is not the recorded one. That alone does not make the run changed. */
  reply: Comparison['reply'];
  expectations: ExpectationTally[];
  /** What was seen and does not count, such as noise. */
  notes: string[];
  experimentIds: string[];
}

export const verdictOf = (
  { runId, name, prompt }: { runId: string; name?: string; prompt: string | null },
  outcome: Verdict['outcome'],
  reason: string | null,
): Verdict => ({
  runId,
  forkId: null,
  prompt,
  outcome,
  changes: [],
  reason,
  durationMs: 0,
  name: name ?? null,
  reply: null,
  expectations: [],
  notes: [],
  experimentIds: [],
});
