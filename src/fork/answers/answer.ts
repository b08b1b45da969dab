import type { TextFiles } from '../../host/contract.ts';
import type { Basis } from '../../model/basis.ts';
import type { Resolution } from '../../model/breakpoint.ts';
import type { Miss } from '../../model/checkpoint.ts';
import type { KnownCall } from '../decide/known-call.ts';
import type { Ledger, Match, Nearest } from '../decide/ledger.ts';
import type { CallRule } from '../policies.ts';

/** A tool call of a fork, with all that an answerer may go by. */
export interface Question {
  call: KnownCall;
  rule: CallRule;
  ledger: Ledger;
  /** What the recording has for this call, or for another. Asking uses it up, so that a later equal call gets the next. */
  recorded(other?: KnownCall): Match | undefined;
  /** What the user decided at a breakpoint. */
  atPause?: Resolution;
  canIsolate?: boolean;
  /** The fork's files, where they are known and its caller may read them. */
  files?: TextFiles;
  /** The tools that the user allowed as look-ups. */
  lookups?: readonly string[];
  /** The look-ups that a suite's case was saved with. */
  saved?: readonly (KnownCall & { result: unknown })[];
  /** Why the call must not run, whatever its policy. */
  whyUnfit?(): string | undefined;
}

export interface Answer {
  readonly basis: Basis;
  /** Where the result comes from: the recording, the answerer itself, nowhere, or a call that really runs. */
  readonly action: 'reuse' | 'mock' | 'deny' | 'execute' | 'isolate' | 'look_up';
  /** The call as the answerer knows it, where that is more than the host's description. */
  readonly call?: KnownCall;
  /** What the model is told, unless the call runs. */
  readonly result?: unknown;
  readonly isError?: boolean;
  /** What the recording has for this call. Only `reuse` gives it to the model. */
  readonly match?: Readonly<Match>;
  /** More on the basis, as a whole sentence. */
  readonly note?: string;
  /** Why its result may not be the one that a real turn would get. */
  readonly stale?: string;
  readonly miss?: Nearest & Pick<Miss, 'action'>;
}

/** Gives undefined to leave the call to the next answerer. It runs nothing, since a fork's plan asks it too. */
export type Answerer = (question: Question) => Answer | undefined | Promise<Answer | undefined>;

export const runs = ({ action }: Answer): boolean =>
  action === 'execute' || action === 'isolate' || action === 'look_up';

export const refusal = (basis: Basis, reason: string): Answer => ({
  basis,
  action: 'deny',
  result: reason,
  isError: true,
});

export const reuseOf = (match: Match, basis: Basis = 'reused'): Answer => ({
  basis,
  action: 'reuse',
  result: match.result,
  match,
});

/** Every answer that has a call run is made here, so that none can pass over `whyUnfit`. */
export function runOf({ whyUnfit, recorded }: Question, basis: Basis, action: Answer['action']): Answer {
  const match = recorded();
  const reason = whyUnfit?.();
  return reason === undefined ? { basis, action, match } : refusal('forbidden', reason);
}
