import { CONDITION_NAMES } from '../../client/experiments.ts';
import { messageOf } from '../../model/errors.ts';
import type { Expectation, ExpectationResult } from '../../model/expectation.ts';
import { LimitError } from '../../model/limit.ts';
import { callsOf, type Recording } from '../recording.ts';
import { CONDITIONS, type Condition, type Evidence, type Inspector, NEEDS } from './conditions.ts';

function conditionOf(expectation: Expectation): [Condition<unknown>, value: unknown] {
  const name = CONDITION_NAMES.find((each) => expectation[each] !== undefined);
  if (!name) throw new Error('An expectation has no condition.');
  return [CONDITIONS[name], expectation[name]];
}

export const needOf = (expectation: Expectation): Condition<unknown>['needs'] => conditionOf(expectation)[0].needs;

export const readsFiles = (expectation: Expectation): boolean => ['files', 'shell'].includes(needOf(expectation));

export const needsJudge = (expectation: Expectation): boolean => needOf(expectation) === 'judge';

/** Whether only a run that did some of the work can meet it. */
export const demandsWork = (expectation: Expectation): boolean =>
  !expectation.not && conditionOf(expectation)[0].showsWork;

/** What a run has to come up with to meet it, where it says that. */
export function answerOf(expectation: Expectation): unknown {
  const [condition, value] = conditionOf(expectation);
  return condition.answerIn?.(value);
}

/** An expectation as a clause, such as `the reply does not contain "sorry"`. */
export function describeExpectation(expectation: Expectation): string {
  const [condition, value] = conditionOf(expectation);
  const [holds, negated] = condition.describe(value);
  return expectation.not ? negated : holds;
}

export const evidenceOf = (recording: Recording, inspector: Inspector): Evidence => ({
  run: recording.run,
  reply: recording.reply,
  calls: callsOf(recording),
  inspector,
});

/** Never rejects: what cannot be decided has no `met`, and says why. */
export async function evaluate(expectation: Expectation, evidence: Evidence): Promise<ExpectationResult> {
  try {
    const [condition, value] = conditionOf(expectation);
    const { holds, reason } = await condition.observe(value, evidence, expectation);
    return { met: holds !== (expectation.not ?? false), reason };
  } catch (error) {
    return { reason: messageOf(error), ...(error instanceof LimitError && { limit: error.hit.name }) };
  }
}

const costOf = (expectation: Expectation): number => NEEDS.indexOf(needOf(expectation));

/** For a verdict on the whole run. No command is run and no judge is paid once another expectation has failed. */
export async function evaluateUntilFailure(
  expectations: readonly Expectation[],
  evidence: Evidence,
): Promise<ExpectationResult[]> {
  const results: ExpectationResult[] = expectations.map(() => ({ reason: 'Not checked: another one had failed.' }));
  for (const [at, expectation] of [...expectations.entries()].sort(([, a], [, b]) => costOf(a) - costOf(b))) {
    if (costOf(expectation) >= NEEDS.indexOf('shell') && results.some(({ met }) => met === false)) break;
    results[at] = await evaluate(expectation, evidence);
  }
  return results;
}
