import { isFileTool, isShellTool } from '../../src/model/openclaw-tools.ts';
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
  ISOLATE: blue('reuse'),
};

function fateOf(call: Plan['toolCalls'][number]): Text {
  if (call.refusal) return red('refused');
  if (call.isolated) return blue('isolate');
  if (call.executes) return yellow('EXECUTE');
  if (call.misses) return red('miss');
  const mayRun =
    call.policy === 'ISOLATE' && !call.certain && (isFileTool(call.toolName) || isShellTool(call.toolName));
  if (mayRun) return blue('reuse or isolate');
  return call.staleReason ? yellow('reuse, stale') : POLICIES[call.policy];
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
  printFacts(out, [
    ['Calls a model', plan.callsModel ? yellow('yes') : 'no'],
    ['Executes tools', plan.executesTools ? yellow(`yes: ${plan.executableTools.join(', ')}`) : 'no'],
    ['In a private copy', plan.isolatesTools && 'calls whose recorded results do not hold'],
    ['Needs the token', plan.needsToken ? 'yes' : 'no'],
  ]);
}
