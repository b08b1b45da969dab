import { recordOf } from '../../model/json.ts';
import { type Message, resultMessage } from '../../model/message.ts';
import { LOST } from '../../model/openclaw-losses.ts';
import { listOf, nameOf } from '../values.ts';
import type { ToolEvent } from './runtime-runs.ts';

/** A call as its two runtime events have it. */
export interface RuntimeCall {
  id: string;
  name: string;
  args: unknown;
  startedAt: number;
  endedAt?: number;
  result?: Message;
}

export function runtimeCalls(tools: readonly ToolEvent[]): RuntimeCall[] {
  const calls: RuntimeCall[] = [];
  const open = new Map<string, RuntimeCall>();
  for (const { id, isResult, at, data } of tools) {
    const event = data();
    let call = isResult ? open.get(id) : undefined;
    if (!call) {
      const args = isResult ? LOST : (event.args ?? event.arguments ?? LOST);
      call = { id, name: nameOf(event.name) ?? '', args, startedAt: at };
      calls.push(call);
      open.set(id, call);
    }
    if (!isResult) continue;
    open.delete(id);
    const failed = event.success === false || event.isError === true || event.status === 'failed';
    const items = listOf(event.contentItems).map((item) => ({ type: 'text', text: recordOf(item).text ?? LOST }));
    const body = items.length > 0 ? { content: items } : (event.output ?? event.result ?? LOST);
    call.endedAt = at;
    call.result = { ...resultMessage(call, body, failed), timestamp: at };
  }
  return calls;
}
