import type { ReactNode } from 'react';
import type { PlanForkQuery, ToolPolicy } from '../../generated/graphql.ts';
import { count } from '../format.ts';
import { Callout } from '../ui/feedback.tsx';

export type Plan = PlanForkQuery['forkPlan'];

const OUTCOMES: Record<ToolPolicy, string> = {
  REUSE_RESULT: 'reused',
  MOCK_RESULT: 'mocked',
  FORBID_REPLAY: 'forbidden',
  RE_EXECUTE: 'executed',
  ISOLATE: 'isolated',
};

export function PlanSummary({ plan }: { plan: Plan }): ReactNode {
  if (plan.userErrors.length > 0)
    return <Callout tone="bad">{plan.userErrors.map(({ message }) => message).join('\n')}</Callout>;
  const executed = [
    ...Map.groupBy(
      plan.toolCalls.filter((call) => call.executes),
      (call) => call.toolName,
    ),
  ];
  const outcomes = [...Map.groupBy(plan.toolCalls, (call) => (call.executes ? 'executed' : OUTCOMES[call.policy]))];
  const details = [
    plan.callsModel ? 'A live model can be called, which spends tokens.' : 'No model is called.',
    outcomes.length > 0 &&
      `Recorded calls ahead: ${outcomes.map(([outcome, calls]) => `${calls.length} ${outcome}`).join(', ')}.`,
  ];
  return (
    <>
      <Callout tone={plan.executesTools ? 'warn' : 'good'}>
        <b>
          {!plan.executesTools
            ? 'No tool really runs.'
            : executed.length > 0
              ? `This really executes ${executed.map(([name, calls]) => `${name} (${count(calls.length, 'call')})`).join(', ')}.`
              : 'This really executes tools, if the model asks for them.'}
        </b>{' '}
        {details.filter(Boolean).join(' ')}
      </Callout>
      {plan.warnings.map((warning) => (
        <Callout key={warning} tone="warn">
          {warning}
        </Callout>
      ))}
    </>
  );
}
