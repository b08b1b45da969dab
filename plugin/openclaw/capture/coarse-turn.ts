import { type Message, requestedCalls, resultMessage } from '../../../src/model/message.ts';
import { extended, type RuntimeStep, type RuntimeTurn } from '../../../src/runtimes/turn.ts';
import type { FirstContext } from './attempt.ts';
import type { HookedCall } from './hooked-calls.ts';
import { isMessage } from './host-events.ts';
import type { ReportedTurn } from './reported-turn.ts';

/** From the last turn of `agent_end`, or else from the output alone. */
function reportedMessages({ messages: conversation, output }: ReportedTurn): Message[] {
  const all = conversation.filter(isMessage);
  const messages = all.slice(all.findLastIndex(({ role }) => role === 'user') + 1);
  if (!output || messages.some(({ role }) => role === 'assistant')) return messages;
  const { lastAssistant, assistantTexts, usage } = output;
  if (isMessage(lastAssistant)) return [lastAssistant];
  const content = assistantTexts.map((text) => ({ type: 'text', text }));
  return content.length > 0 ? [{ role: 'assistant', content, usage, stopReason: 'stop' }] : [];
}

/** No hook says which output asked for a call, so one stands for them all. */
function stepOfCalls(calls: HookedCall[]): RuntimeStep {
  const content = calls.map(({ id, name, args }) => ({ type: 'toolCall', id, name, arguments: args }));
  const results = calls.flatMap(({ ending, endedAt: at, ...call }) =>
    ending ? [{ at, message: resultMessage(call, ending.result ?? ending.error, ending.error !== undefined) }] : [],
  );
  const output = { role: 'assistant', content, stopReason: 'toolUse' };
  return { answeredAt: calls[0]?.beganAt, output, results: results.sort((a, b) => (a.at ?? 0) - (b.at ?? 0)) };
}

/** What OpenClaw's own events tell of a turn. It has no steps if they tell of no output and no call. */
export function coarseTurn(reported: ReportedTurn, { messages, prompt, ...setup }: FirstContext): RuntimeTurn {
  const steps: RuntimeStep[] = [];
  for (const message of reportedMessages(reported)) {
    if (message.role === 'assistant') steps.push({ output: { stopReason: 'stop', ...message }, results: [] });
    if (message.role === 'toolResult') steps.at(-1)?.results.push({ message });
  }
  const hasCalls = steps.some(({ output }) => requestedCalls(output).length > 0);
  const hooked = reported.calls.filter(({ args }) => args !== undefined);
  if (!hasCalls && hooked.length > 0) steps.unshift(stepOfCalls(hooked));
  if (steps.length === 0 && reported.transcript)
    steps.push({ output: { role: 'assistant', content: [] }, results: [] });
  const history = extended(undefined, messages.slice(0, messages.indexOf(prompt)));
  if (steps[0]) Object.assign(steps[0], setup, { context: extended(undefined, messages) });
  return { id: reported.context.runId, startedAt: reported.startedAt, history, prompt, steps, notices: [] };
}
