import type { ReactNode } from 'react';
import { factsOfBasis } from '../../../src/client/wording.ts';
import type { PlanForkQuery } from '../../generated/graphql.ts';
import { count } from '../format.ts';
import { inPolicyWords } from '../refusals.ts';
import { Callout } from '../ui/feedback.tsx';

export type Plan = PlanForkQuery['forkPlan'];

function effectsOf({ executesTools, executableTools, exemptTools, isolatesTools, lookups, callGroups }: Plan): string {
  if (!executesTools && lookups.length > 0) return `Only look-ups really run: ${lookups.join(', ')}.`;
  if (!executesTools) return isolatesTools ? 'Tools run only in a private copy of the files.' : 'No tool really runs.';
  const recorded = new Map(
    callGroups.filter(({ first }) => first.basis === 'EXECUTED').map((group) => [group.first.toolName, group.count]),
  );
  const certain = [...recorded].map(([name, calls]) => `${name} (${count(calls, 'call')})`);
  const anyTool = exemptTools.length > 0 ? `any tool but ${exemptTools.join(', ')}` : 'any tool';
  const possible = executableTools.filter((name) => !recorded.has(name)).map((name) => (name === '*' ? anyTool : name));
  const sentences = [
    certain.length > 0 && `This really executes ${certain.join(', ')}.`,
    possible.length > 0 && `If the model asks for it, this really executes ${possible.join(', ')}.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'This can really execute tools.';
}

export function PlanSummary({ plan }: { plan: Plan }): ReactNode {
  const outcomes = [...Map.groupBy(plan.callGroups, ({ first }) => first.basis)].map(
    ([basis, groups]) => `${groups.reduce((sum, group) => sum + group.count, 0)} ${factsOfBasis(basis).label}`,
  );
  const details = [
    plan.callsModel ? 'A live model can be called, which spends tokens.' : 'No model is called.',
    outcomes.length > 0 && `Recorded calls ahead: ${outcomes.join(', ')}.`,
  ];
  const firstStale = plan.callGroups.find(({ first }) => first.staleReason)?.first;
  const warnings = [
    ...plan.warnings.map(inPolicyWords),
    ...(firstStale ? [`Why ${firstStale.toolName} is stale: ${firstStale.staleReason}`] : []),
  ];
  return (
    <>
      <Callout tone={plan.executesTools ? 'warn' : 'good'}>
        <b>{effectsOf(plan)}</b> {details.filter(Boolean).join(' ')}
      </Callout>
      {warnings.length > 0 && <Callout tone="warn">{warnings.join('\n')}</Callout>}
    </>
  );
}
