import { isRecord, type JsonObject, recordOf } from '../../model/json.ts';
import { type Message, resultMessage } from '../../model/message.ts';
import { LOST, lossIn } from '../../model/openclaw-losses.ts';
import { isMessage, modernised, NESTED_CALL } from '../messages.ts';
import { listOf, nameOf, remarkOf, timeOf, usageOf } from '../values.ts';
import { type RuntimeCall, runtimeCalls } from './runtime-calls.ts';
import type { Attempt } from './runtime-runs.ts';

export interface AttemptMessages {
  prompt: Message | undefined;
  /** What followed the prompt. */
  messages: Message[];
  /** The snapshot had lost this attempt, so its messages were pieced together. */
  coarse: boolean;
}

/** What an attempt said and did, for a trajectory that has no transcript beside it. */
export function messagesOf(attempt: Attempt, request: JsonObject): AttemptMessages {
  const completed = { ...attempt.artifacts?.(), ...attempt.completed?.() };
  const calls = runtimeCalls(attempt.tools);
  const isNested = (call: RuntimeCall): boolean => call.id.startsWith('tool_search_code:');
  const direct = calls.filter((call) => !isNested(call));
  const [prompt, ...rest] = fromSnapshot(completed, request, attempt.startedAt) ?? [];
  const messages = prompt
    ? rest.map((message) => restored(message, direct))
    : piecedTogether(attempt, completed, direct);
  const text = request.prompt ?? completed.finalPromptText;
  const nested = calls.filter(isNested);
  return {
    prompt:
      prompt ?? (text === undefined ? undefined : { role: 'user', content: typeof text === 'string' ? text : LOST }),
    messages: messages.flatMap((message) => [...nestedIn(message, nested), message]),
    coarse: !prompt && messages.length > 0,
  };
}

/** The attempt's part of the snapshot, from its prompt on, provided that none of it is missing. */
function fromSnapshot(completed: JsonObject, request: JsonObject, startedAt: number): Message[] | undefined {
  const snapshot = listOf(completed.messagesSnapshot);
  const isPrompt = (item: unknown): boolean => isMessage(item) && item.role === 'user';
  const expected = Array.isArray(request.messages) ? request.messages.length : -1;
  const isInPlace = !completed.compactionCount && isPrompt(snapshot[expected]);
  const start = isInPlace ? expected : snapshot.findLastIndex(isPrompt);
  const own = snapshot.slice(start);
  if (start < 0 || !own.every(isMessage)) return undefined;
  const outputs = own.filter(({ role }) => role === 'assistant');
  if (!outputs.every(({ content }) => Array.isArray(content) && content.every(isRecord))) return undefined;
  // A snapshot can be cut without a mark. Then its tokens fall short, or its last turn is an earlier one.
  const tokens = outputs.reduce((sum, output) => sum + usageOf(output.usage).total, 0);
  const isEarlier = !isInPlace && (timeOf(own.at(-1)?.timestamp) ?? startedAt) < startedAt;
  return isEarlier || tokens < usageOf(completed.usage).total ? undefined : own.map(modernised);
}

/** A snapshot cuts every object inside a call's arguments, where the call's own event has them whole. */
function restored(message: Message, calls: RuntimeCall[]): Message {
  if (message.role !== 'assistant') return message;
  // Some providers are sent ids that were cut to letters and digits.
  const bare = (id: unknown): string | undefined => nameOf(id)?.replace(/[^a-z0-9]/gi, '');
  const content = listOf(message.content).map((item) => {
    const block = recordOf(item);
    if (block.type !== 'toolCall') return item;
    const at = calls.findIndex((call) => call.name === block.name && bare(call.id) === bare(block.id));
    const [call] = at < 0 ? [] : calls.splice(at, 1);
    return call && lossIn(block.arguments) ? { ...block, arguments: call.args } : item;
  });
  return { ...message, content };
}

/** Calls that overlap in time count as one output's. The last output gets the attempt's text and all its tokens. */
function piecedTogether(attempt: Attempt, completed: JsonObject, events: RuntimeCall[]): Message[] {
  const { startedAt, outcome, model, callFailed } = attempt;
  const output = (content: unknown[], stopReason: string, timestamp: number | undefined): Message => {
    return { role: 'assistant', content, ...model, stopReason, timestamp };
  };
  const batches: RuntimeCall[][] = [];
  let busyUntil = -1;
  for (const call of events.length > 0 ? events : callsFromSummaries(completed, startedAt)) {
    if (call.startedAt > busyUntil) batches.push([]);
    batches.at(-1)?.push(call);
    busyUntil = Math.max(busyUntil, call.endedAt ?? call.startedAt);
  }
  const messages = batches.flatMap((batch) => {
    const blocks = batch.map(({ id, name, args }) => ({ type: 'toolCall', id, name, arguments: args }));
    return [output(blocks, 'toolUse', batch[0]?.startedAt), ...batch.flatMap((call) => call.result ?? [])];
  });
  const texts = completed.assistantTexts === undefined ? [] : [completed.assistantTexts].flat();
  if (!outcome || (texts.length === 0 && completed.usage === undefined && !callFailed)) return messages;
  const content = texts.map((text) => ({ type: 'text', text: typeof text === 'string' ? text : LOST }));
  const stopReason = { completed: 'stop', failed: 'error', aborted: 'aborted', interrupted: 'aborted' }[outcome.status];
  return [
    ...messages,
    { ...output(content, stopReason, outcome.at), usage: completed.usage, errorMessage: outcome.error },
  ];
}

/** Versions without tool events list each call's tool and a summary of its arguments, and keep the last error. */
function callsFromSummaries({ toolMetas, lastToolError }: JsonObject, at: number): RuntimeCall[] {
  const summaries = listOf(toolMetas).map(recordOf);
  const failure = recordOf(lastToolError);
  const isOfTool = ({ toolName }: JsonObject): boolean => toolName === failure.toolName;
  const failed =
    summaries.findLast((summary) => isOfTool(summary) && summary.meta === failure.meta) ??
    summaries.findLast((summary) => isOfTool(summary) && (summary.isError === true || failure.meta === undefined));
  // A list that was cut short can lack the call that failed.
  return (failed ? summaries : [...summaries, failure]).flatMap((summary, place) => {
    const call = { id: `unrecorded${place}`, name: nameOf(summary.toolName) ?? '' };
    const hasFailed = summary === (failed ?? failure);
    const text = (hasFailed && remarkOf(failure.error)) || LOST;
    const result = { ...resultMessage(call, text, hasFailed || summary.isError === true), timestamp: at };
    const args = { summary: remarkOf(summary.meta), arguments: LOST };
    return call.name ? [{ ...call, args, startedAt: at, result }] : [];
  });
}

/** The calls made inside the one that `message` answers, in the form that a transcript has them. */
function nestedIn(message: Message, nested: RuntimeCall[]): Message[] {
  const parentToolCallId = nameOf(message.toolCallId);
  return nested
    .filter(({ id, result }) => result && id.startsWith(`tool_search_code:${parentToolCallId}:`))
    .map(({ id, name, args, result, startedAt, endedAt }) => ({
      role: 'custom',
      customType: NESTED_CALL,
      details: {
        parentToolCallId,
        toolCallId: id,
        toolName: name,
        input: args,
        result,
        isError: result?.isError,
        startedAt,
        timestamp: endedAt,
      },
    }));
}
