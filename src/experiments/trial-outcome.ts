import { retryAfterMsOf } from '../fork/run/retry.ts';
import type { Expectation, ExpectationResult } from '../model/expectation.ts';
import type { InvalidCause, Trial } from '../model/experiment.ts';
import type { ForkEndReason } from '../model/run.ts';
import type { Evidence } from './expectations/conditions.ts';
import { evaluate, evaluateUntilFailure, needOf } from './expectations/evaluate.ts';
import { type Call, callsOf, type Recording } from './recording.ts';

export type Outcome = Pick<Trial, 'outcome' | 'invalidCause' | 'reason' | 'results'>;

/** The endings that say nothing about the agent. */
const BREAKDOWNS: Partial<Record<ForkEndReason, InvalidCause>> = {
  model_error: 'model_error',
  time_limit: 'time_limit',
  cancelled: 'stopped',
  shutdown: 'stopped',
  error: 'error',
};

const RATE_LIMIT = /\b(429|529)\b|rate.?limit|too many requests|overloaded|resource.exhausted|throttl/i;

const causeOf = (cause: InvalidCause, reason: string): InvalidCause =>
  RATE_LIMIT.test(reason) || retryAfterMsOf(reason) !== undefined ? 'rate_limit' : cause;

export const invalidOutcome = (invalidCause: InvalidCause, reason: string): Outcome => ({
  outcome: 'invalid',
  invalidCause: causeOf(invalidCause, reason),
  reason,
  results: [],
});

/** Set for a trial that ended for a cause that is not the agent's. */
export function breakdownOf({ run: { status, error, fork } }: Recording): Outcome | undefined {
  const cause = BREAKDOWNS[fork?.endReason ?? 'error'];
  if (fork?.limit && cause !== 'stopped')
    return { outcome: 'invalid', invalidCause: 'limit', reason: fork.limit.message, results: [] };
  return cause && invalidOutcome(cause, error ?? `The fork ended as ${status}.`);
}

/** The first result of a trial that a real turn might not have got. Nothing that follows it counts. */
export interface Doubt {
  call: Call;
  cause: InvalidCause;
  reason: string;
  /** What the model did before it saw that result. A call once made stays made. */
  callsBefore: Call[];
}

export function doubtIn(trial: Recording): Doubt | undefined {
  const calls = callsOf(trial);
  const doubtful = calls.find(({ after }) => after?.miss !== undefined || after?.stale !== undefined);
  if (!doubtful?.after) return undefined;
  const { name, requestedBy, after } = doubtful;
  const callsBefore = calls.filter((call) => call.requestedBy === requestedBy || call.first.index < after.index);
  return after.miss === undefined
    ? {
        call: doubtful,
        cause: 'stale_result',
        reason: `It rests on a recorded result of ${name} that may no longer hold.`,
        callsBefore,
      }
    : {
        call: doubtful,
        cause: 'missed_result',
        reason: `It rests on a call to ${name} that the recording has no result for.`,
        callsBefore,
      };
}

function outcomeOf(results: ExpectationResult[], invalidCause: InvalidCause): Outcome {
  const failed = results.find(({ met }) => met === false);
  if (failed) return { outcome: 'fail', reason: failed.reason, results };
  const undecided = results.find(({ met }) => met === undefined);
  return undecided
    ? { outcome: 'invalid', invalidCause: undecided.limit ? 'limit' : invalidCause, reason: undecided.reason, results }
    : { outcome: 'pass', results };
}

/** The verdict as far as the calls give it. Any other expectation is left undecided, for `reason`. */
async function outcomeOfCalls(
  expectations: readonly Expectation[],
  evidence: Evidence,
  { cause, reason, callsBefore: calls }: Omit<Doubt, 'call'>,
): Promise<Outcome> {
  const results: ExpectationResult[] = [];
  for (const expectation of expectations) {
    const result = needOf(expectation) === 'calls' ? await evaluate(expectation, { ...evidence, calls }) : undefined;
    const wasCalled = result?.met === !expectation.not;
    results.push(result && wasCalled ? result : { reason });
  }
  return outcomeOf(results, cause);
}

/** The verdict of a trial that is under way, if no further step could change it. */
export async function settledOutcome(
  expectations: readonly Expectation[],
  trial: Recording,
  evidence: Evidence,
): Promise<Outcome | undefined> {
  if (expectations.length === 0) return undefined;
  const doubt = doubtIn(trial);
  if (doubt) return outcomeOfCalls(expectations, evidence, doubt);
  const soFar = {
    cause: 'undecided',
    reason: 'Not checked: another one had failed.',
    callsBefore: callsOf(trial),
  } as const;
  const outcome = await outcomeOfCalls(expectations, evidence, soFar);
  return outcome.outcome === 'invalid' ? undefined : outcome;
}

/** For a trial that did not break down. With no expectations, it passes if it completes. */
export async function judgeTrial(
  expectations: readonly Expectation[],
  trial: Recording,
  evidence: Evidence,
): Promise<Outcome> {
  const { status, error, fork } = trial.run;
  const doubt = doubtIn(trial);
  const settled = (doubt || fork?.endReason === 'settled') && (await settledOutcome(expectations, trial, evidence));
  if (settled) return settled;
  if (doubt && status !== 'completed') return invalidOutcome(doubt.cause, doubt.reason);
  // An agent that never finishes would otherwise meet every "the reply does not contain".
  if (fork?.endReason === 'max_steps' || (expectations.length === 0 && status !== 'completed')) {
    return { outcome: 'fail', reason: error ?? `Its status is ${status}.`, results: [] };
  }
  const results = await evaluateUntilFailure(expectations, evidence);
  const unjudged = results.find(({ met }, at) => met === undefined && needOf(expectations[at] ?? {}) === 'judge');
  return outcomeOf(results, causeOf('undecided', unjudged?.reason ?? ''));
}
