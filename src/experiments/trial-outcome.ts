import type { Expectation, ExpectationResult } from '../model/expectation.ts';
import type { Trial, VoidCause } from '../model/experiment.ts';
import type { ForkEndReason } from '../model/run.ts';
import type { Evidence, Inspector } from './expectations/conditions.ts';
import { evaluate, evaluateUntilFailure, evidenceOf, needOf } from './expectations/evaluate.ts';
import type { Call, Recording } from './recording.ts';

export type Outcome = Pick<Trial, 'outcome' | 'voidCause' | 'reason' | 'results'>;

/** The endings that say nothing about the agent. */
const BREAKDOWNS: Partial<Record<ForkEndReason, VoidCause>> = {
  model_error: 'model_error',
  time_limit: 'time_limit',
  cancelled: 'stopped',
  shutdown: 'stopped',
  error: 'error',
};

const RATE_LIMIT = /\b(429|529)\b|rate.?limit|too many requests|overloaded|resource.exhausted|throttl/i;

const causeOf = (cause: VoidCause, reason: string): VoidCause => (RATE_LIMIT.test(reason) ? 'rate_limit' : cause);

export const voidOutcome = (voidCause: VoidCause, reason: string): Outcome => ({
  outcome: 'void',
  voidCause: causeOf(voidCause, reason),
  reason,
  results: [],
});

const isDoubtful = ({ after }: Call): boolean => after?.miss !== undefined || after?.stale !== undefined;

function outcomeOf(results: ExpectationResult[], voidCause: VoidCause): Outcome {
  const failed = results.find(({ met }) => met === false);
  if (failed) return { outcome: 'fail', reason: failed.reason, results };
  const undecided = results.find(({ met }) => met === undefined);
  return undecided ? { outcome: 'void', voidCause, reason: undecided.reason, results } : { outcome: 'pass', results };
}

/** What the model did before it saw a doubtful result stands: a call once made stays made. Nothing after it counts. */
async function outcomeInDoubt(
  expectations: readonly Expectation[],
  evidence: Evidence,
  doubtful: Call,
): Promise<Outcome> {
  const seenAt = doubtful.after?.index ?? 0;
  const calls = evidence.calls.filter((call) => call.requestedBy === doubtful.requestedBy || call.first.index < seenAt);
  const isMiss = doubtful.after?.miss !== undefined;
  const reason = isMiss
    ? `It rests on a call to ${doubtful.name} that the recording has no result for.`
    : `It rests on a recorded result of ${doubtful.name} that may no longer hold.`;
  const results: ExpectationResult[] = [];
  for (const expectation of expectations) {
    const result = needOf(expectation) === 'calls' ? await evaluate(expectation, { ...evidence, calls }) : undefined;
    const wasCalled = result?.met === !expectation.not;
    results.push(result && wasCalled ? result : { reason });
  }
  return outcomeOf(results, isMiss ? 'missed_result' : 'stale_result');
}

/** With no expectations, a trial passes if it completes. */
export async function judgeTrial(
  expectations: readonly Expectation[],
  trial: Recording,
  inspector: Inspector,
): Promise<Outcome> {
  const { status, error, fork } = trial.run;
  const breakdown = BREAKDOWNS[fork?.endReason ?? 'error'];
  if (breakdown) return voidOutcome(breakdown, error ?? `The fork ended as ${status}.`);
  const evidence = evidenceOf(trial, inspector);
  const doubtful = evidence.calls.find(isDoubtful);
  if (doubtful && expectations.length > 0) return outcomeInDoubt(expectations, evidence, doubtful);
  // An agent that never finishes would otherwise meet every "the reply does not contain".
  if (fork?.endReason === 'max_steps' || (expectations.length === 0 && status !== 'completed')) {
    return { outcome: 'fail', reason: error ?? `Its status is ${status}.`, results: [] };
  }
  const results = await evaluateUntilFailure(expectations, evidence);
  const unjudged = results.find(({ met }, at) => met === undefined && expectations[at]?.rubric !== undefined);
  return outcomeOf(results, causeOf('undecided', unjudged?.reason ?? ''));
}
