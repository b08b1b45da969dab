import { factsOfBasis } from '../../src/client/wording.ts';
import type { Basis, PlanQuery } from '../generated/graphql.ts';
import { printFacts, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, dim, magenta, red, type Text, yellow } from '../output/text.ts';
import { basisLabel } from './rests-on.ts';

type Plan = PlanQuery['forkPlan'];

/** A plan says what the fork will do. Any other basis goes by its label. */
const VERBS: Partial<Record<Basis, Text>> = {
  EXECUTED: yellow('EXECUTE'),
  ISOLATED: blue('isolate'),
  REUSED: blue('reuse'),
  STALE: yellow('reuse, stale'),
  MISSED: red('miss'),
  MOCKED: magenta('mock'),
  FORBIDDEN: red('forbid'),
};

function fateOf({ basis, refusal, policy, certain, isolable }: Plan['toolCalls'][number]): Text {
  if (refusal) return red('refused');
  const mayRun = policy === 'ISOLATE' && !certain && isolable;
  if (basis === 'REUSED' && mayRun) return blue('reuse or isolate');
  return VERBS[basis] ?? basisLabel(factsOfBasis(basis));
}

export function printPlan(out: Terminal, plan: Plan): void {
  printTable(
    out,
    [
      { title: '#', align: 'right', cell: (call) => dim(call.toolCall?.before?.index.toString()) },
      { title: 'TOOL', cell: (call) => call.toolName },
      { title: 'POLICY', cell: fateOf },
      {
        title: 'WHEN',
        cell: (call) => !call.certain && dim(plan.callsModel ? 'if the model asks' : 'if needed'),
        dropOrder: 1,
      },
      { title: 'ARGUMENTS', cell: (call) => call.toolCall?.argsPreview },
    ],
    plan.toolCalls,
  );
  if (plan.toolCalls.length > 0) out.line();
  const except = plan.exemptTools.length > 0 ? `, but not ${plan.exemptTools.join(', ')}` : '';
  printFacts(out, [
    ['Calls a model', plan.callsModel ? yellow('yes') : 'no'],
    ['Executes tools', plan.executesTools ? yellow(`yes: ${plan.executableTools.join(', ')}${except}`) : 'no'],
    ['In a private copy', plan.isolatesTools && 'calls whose recorded results do not hold'],
    ['Looks up with', plan.lookups.length > 0 && yellow(plan.lookups.join(', '))],
    [
      'Look read-only',
      plan.lookupCandidates.length > 0 && [plan.lookupCandidates.join(', '), dim(' (--lookup allows them)')],
    ],
    ['Needs the token', plan.needsToken ? 'yes' : 'no'],
  ]);
}
