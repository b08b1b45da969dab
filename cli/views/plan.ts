import type { PlanQuery, ToolPolicy } from '../generated/graphql.ts';
import { printFacts, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, dim, magenta, red, type Text, yellow } from '../output/text.ts';

type Plan = PlanQuery['forkPlan'];

const POLICIES: Record<ToolPolicy, Text> = {
  REUSE_RESULT: blue('reuse'),
  MOCK_RESULT: magenta('mock'),
  FORBID_REPLAY: red('forbid'),
  RE_EXECUTE: yellow('execute'),
};

export function printPlan(out: Terminal, plan: Plan): void {
  printTable(
    out,
    [
      { title: '#', align: 'right', cell: (call) => dim(call.toolCall?.before?.index.toString()) },
      { title: 'TOOL', cell: (call) => call.toolName },
      { title: 'POLICY', cell: (call) => (call.executes ? yellow('EXECUTE') : POLICIES[call.policy]) },
      { title: 'WHEN', cell: (call) => !call.certain && dim('if the model asks'), dropOrder: 1 },
      { title: 'ARGUMENTS', cell: (call) => call.toolCall?.argsPreview },
    ],
    plan.toolCalls,
  );
  if (plan.toolCalls.length > 0) out.line();
  printFacts(out, [
    ['Calls a model', plan.callsModel ? yellow('yes') : 'no'],
    ['Executes tools', plan.executesTools ? yellow('yes') : 'no'],
    ['Needs the token', plan.needsToken ? 'yes' : 'no'],
  ]);
}
