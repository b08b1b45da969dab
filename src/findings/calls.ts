import type { DescribedCall } from '../host/contract.ts';
import { isEmpty } from '../host/effects.ts';
import { describeOpenClawCall } from '../host/openclaw-calls.ts';
import { hasFailed } from '../model/checkpoint.ts';
import { parseObject } from '../model/json.ts';
import { resultText } from '../model/message.ts';
import { withoutFenceTail } from '../model/openclaw-results.ts';
import { isShellTool } from '../model/openclaw-tools.ts';
import { type ToolCall, type Turn, valueAt } from '../sessions/turn.ts';

/** What a call does, whatever its runtime names the tool. */
export async function describe(turn: Turn, { name, first }: ToolCall): Promise<DescribedCall> {
  return describeOpenClawCall(name, await valueAt(turn, first.refs?.args), turn.run.workspaceDir);
}

export const changesSomething = ({ writes }: DescribedCall): boolean => !isEmpty(writes);

export const succeeded = ({ after }: ToolCall): boolean => after !== undefined && !hasFailed(after);

/** A call that a fork could not answer, or that a user blocked at a breakpoint, failed by the debugger's doing. */
export const failedByItself = ({ after }: ToolCall): boolean =>
  hasFailed(after) && !after?.miss && !after?.limit && after?.basis !== 'blocked' && after?.basis !== 'forbidden';

const familyOf = (name: string): string => name.replace(/^mcp__/, '').split(/[_.-]/)[0] ?? name;

/** Tools such as `web_fetch` and `web_search` can do each other's work, and a command can do any. */
export const canStandIn = (name: string, forName: string): boolean =>
  isShellTool(name) || familyOf(name) === familyOf(forName);

/** The calls that did the work. A script's calls stand for it, unless it failed by itself. */
export const workOf = ({ toolCalls }: Turn): ToolCall[] =>
  toolCalls.filter((call) => call.nested.length === 0 || (hasFailed(call.after) && call.nested.every(succeeded)));

/** What a failed call said. The host often wraps that in JSON. */
export async function errorOf(turn: Turn, { after }: ToolCall): Promise<string> {
  const text = resultText(await valueAt(turn, after?.refs?.result));
  const error = parseObject(text)?.error;
  return typeof error === 'string' ? withoutFenceTail(error) : text;
}

/** Whether a call that is not in the record can be taken as not made. */
export const hasAllCalls = ({ run, modelCalls }: Turn): boolean =>
  !run.coarse && !run.incomplete && modelCalls.every(({ first, after }) => first.model?.api !== 'cli' && !after?.lossy);
