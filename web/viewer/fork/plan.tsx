import type { ReactNode } from 'react';
import { factsOfBasis } from '../../../src/client/basis.ts';
import type { PlanForkQuery } from '../../generated/graphql.ts';
import { count } from '../format.ts';
import { Callout } from '../ui/feedback.tsx';

export type Plan = PlanForkQuery['forkPlan'];

/** The form's labels, by the service's names for the same things. */
const FIELD_LABELS: Record<string, string> = {
  toolArgs: 'The edited arguments',
  toolResults: 'The edited result',
  messages: 'The edited message',
  userMessage: 'The user message',
  systemPrompt: 'The system prompt',
  model: 'Model',
  toolPolicies: 'Tools',
  onMiss: 'On a miss',
  lookups: 'Look-ups',
  laterTurns: 'Later turns',
  intoParent: "Into the parent's run",
  promptVersion: 'Label',
  maxSteps: 'Most model calls',
  timeoutMs: 'Time limit, in milliseconds',
  agentId: 'Local agent',
  checkpointId: 'This step',
};

/** The service starts a refusal with the path of the input at fault, which means nothing in the form. */
function inFormWords({ field, message }: Plan['userErrors'][number]): string {
  const label = field?.map((name) => FIELD_LABELS[name]).find(Boolean);
  return message.replace(/^[a-z]\w*(\.\S+)?: /, label ? `${label}: ` : '').replace('reuse_result', 'Reuse');
}

function effectsOf({ executesTools, executableTools, isolatesTools, lookups, callGroups }: Plan): string {
  if (!executesTools && lookups.length > 0) return `Only look-ups really run: ${lookups.join(', ')}.`;
  if (!executesTools) return isolatesTools ? 'Tools run only in a private copy of the files.' : 'No tool really runs.';
  const recorded = new Map(
    callGroups.filter(({ first }) => first.basis === 'EXECUTED').map((group) => [group.first.toolName, group.count]),
  );
  const certain = [...recorded].map(([name, calls]) => `${name} (${count(calls, 'call')})`);
  const possible = executableTools
    .filter((name) => !recorded.has(name))
    .map((name) => (name === '*' ? 'any tool' : name));
  const sentences = [
    certain.length > 0 && `This really executes ${certain.join(', ')}.`,
    possible.length > 0 && `If the model asks for it, this really executes ${possible.join(', ')}.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'This can really execute tools.';
}

export function PlanSummary({ plan }: { plan: Plan }): ReactNode {
  if (plan.userErrors.length > 0) return <Callout tone="bad">{plan.userErrors.map(inFormWords).join('\n')}</Callout>;
  const outcomes = [...Map.groupBy(plan.callGroups, ({ first }) => first.basis)].map(
    ([basis, groups]) => `${groups.reduce((sum, group) => sum + group.count, 0)} ${factsOfBasis(basis).label}`,
  );
  const details = [
    plan.callsModel ? 'A live model can be called, which spends tokens.' : 'No model is called.',
    outcomes.length > 0 && `Recorded calls ahead: ${outcomes.join(', ')}.`,
  ];
  const firstStale = plan.callGroups.find(({ first }) => first.staleReason)?.first;
  const warnings = [
    ...plan.warnings,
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
