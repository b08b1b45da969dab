import { createHash } from 'node:crypto';
import { causesOf, type FindingKind, HARM_OF, type Harm, type RunCause } from './finding.ts';
import type { MarkKind } from './mark.ts';
import { previewOf } from './message.ts';
import { withoutFenceIds } from './openclaw-results.ts';
import type { DebugRun } from './run.ts';

export const PROBLEM_PREFIX = 'problem-';
const ID_DIGITS = 12;

export type ProblemKind = FindingKind | MarkKind | 'error';

export const harmOf = (kind: ProblemKind): Harm => (kind === 'error' ? 'fails' : HARM_OF[kind]);

/** One of the things that went wrong in a run. The runs that have the same `problemId` make a problem. */
export interface RunProblem extends RunCause<ProblemKind> {
  problemId: string;
}

/** An agent of one gateway. A fix changes no other. */
export interface AgentPlace {
  gateway?: string;
  agentId?: string;
}

/**
 * What was done about a problem. It holds no recorded words, and outlasts the problem's runs. `reopened` cancels the
 * `fixed` notes before it.
 */
export interface ProblemNote {
  problemId: string;
  /** A note replaces the problem's earlier one with the same key. */
  key: string;
  action: 'dismissed' | 'fixed' | 'reopened';
  at: number;
  /** Set for a fix that the debugger applied, which holds for that agent alone. */
  fix?: AgentPlace & { experimentId: string };
}

export const problemIdOf = ({ kind, cause }: Pick<RunCause<ProblemKind>, 'kind' | 'cause'>): string =>
  PROBLEM_PREFIX + createHash('sha256').update(`${kind}\n${cause}`).digest('hex').slice(0, ID_DIGITS);

const MAX_READ = 600;
const MAX_CAUSE_LENGTH = 160;

/** Any word that has a digit in it: an id, a time, a port or a figure. Dashes, dots and colons join its parts. */
const WORD = /[\p{L}\p{N}_]+(?:[-.:][\p{L}\p{N}_]+)*/gu;
/** An HTTP status tells one failure from another. */
const STATUS = /^[45]\d\d$/;
const QUERY = /(https?:\/\/[^\s/"']+)[^\s"']*/g;

/** An error or a command with all that differs between two of its occurrences left out, so that it can serve as a key. */
export function withoutParticulars(text: string): string {
  const general = withoutFenceIds(previewOf(text.trimStart(), MAX_READ))
    .replace(QUERY, '$1')
    .replace(WORD, (word) => (/\d/.test(word) && !STATUS.test(word) ? '#' : word))
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .replace(/#(?:[ ,/+-]*#)+/g, '#');
  return previewOf(general.trim(), MAX_CAUSE_LENGTH);
}

function errorOf({ status, error }: DebugRun): RunCause<'error'>[] {
  if (status !== 'failed') return [];
  const cause = withoutParticulars(String(error ?? ''));
  const title = cause === '' ? 'Runs fail with no message' : `Runs fail with "${cause.replaceAll('#', '…')}"`;
  return [{ kind: 'error', cause, title }];
}

/** Such a finding is part of the error's problem, which also has the later turns that fail in the same way. */
export const explainsError = ({ status }: DebugRun, kind: ProblemKind): boolean =>
  status === 'failed' && kind === 'broken_by_change';

/** A fork is the debugger's doing and not the agent's, so it has none. */
export function problemsOf(run: DebugRun): RunProblem[] {
  if (run.mode === 'fork' || run.parentRunId !== undefined || run.experimentId !== undefined) return [];
  const causes = causesOf(run).filter(({ kind }) => !explainsError(run, kind));
  const all = [...causes, ...errorOf(run)].map((cause) => ({ ...cause, problemId: problemIdOf(cause) }));
  return all.filter(({ problemId }, at) => all.findIndex((other) => other.problemId === problemId) === at);
}
