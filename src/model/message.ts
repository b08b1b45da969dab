import { blocksOf, hasResultBlocks, textOf } from './blocks.ts';
import { withoutCommandHeader } from './codex.ts';
import { isRecord, type JsonObject, toJson } from './json.ts';
import { reachedResult, withoutFence } from './openclaw-results.ts';

export { blocksOf, textOf } from './blocks.ts';
export { isFailedResult } from './openclaw-results.ts';

/**
 * A message of the conversation, kept exactly as it came: providers refuse altered ids and signatures.
 * Roles are `user`, `assistant`, `toolResult`, `custom` and others. Imported ones can hold anything in any field,
 * so read them through the functions here.
 */
export interface Message {
  role: string;
  /** A string, or blocks of type `text`, `thinking`, `image` and `toolCall`. */
  content?: unknown;
  [field: string]: unknown;
}

/** A tool call as the model asked for it. */
export interface RequestedCall {
  id: string;
  name: string;
  arguments: unknown;
}

export function requestedCalls(message: unknown): RequestedCall[] {
  return blocksOf(message)
    .filter((block) => block.type === 'toolCall')
    .map((block) => ({ id: String(block.id ?? ''), name: String(block.name ?? ''), arguments: block.arguments ?? {} }));
}

/** Whether the model call that gave this finish reason broke off. Its tool calls, if any, are never run. */
export function isBrokenOff(finishReason: unknown): boolean {
  return finishReason === 'error' || finishReason === 'aborted';
}

const isResultMessage = (result: unknown): result is Message => isRecord(result) && result.role === 'toolResult';

/** What the tool said, without the host's wrappers: the text of its blocks, a string as it is, any other value as JSON. */
export function resultText(result: unknown): string {
  if (result === undefined) return '';
  return typeof result === 'string' || isResultMessage(result) || hasResultBlocks(result)
    ? withoutCommandHeader(withoutFence(textOf(reachedResult(result))))
    : toJson(result);
}

/** The message that answers `call` with `result`, which is a message already, `{ content: blocks }` or any JSON value. */
export function resultMessage(call: { id: string; name: string }, result: unknown, isError?: boolean): Message {
  const answers = { toolCallId: call.id, toolName: call.name };
  if (isResultMessage(result)) return { ...result, ...answers, ...(isError !== undefined && { isError }) };
  const text = () => (typeof result === 'string' ? result : resultText(result));
  const body: JsonObject = hasResultBlocks(result) ? result : { content: [{ type: 'text', text: text() }] };
  return { ...body, role: 'toolResult', ...answers, isError: isError ?? body.isError === true, timestamp: Date.now() };
}

/** The start of a text, never cut inside a surrogate pair. */
export function previewOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const last = text.charCodeAt(length - 1);
  const start = text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
  // A slice keeps the whole text alive in V8, and previews are cached.
  return Buffer.from(start).toString();
}

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${previewOf(text, length)}…` : text;

/** With one space for each run of white space and control characters. */
export const onOneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();

/** Only the text changes: tool calls, images and signed thinking stay, so the conversation still holds together. */
export function withText(message: Message, text: string): Message {
  if (message.content === undefined && typeof message.summary === 'string') return { ...message, summary: text };
  if (typeof message.content === 'string') return { ...message, content: text };
  const blocks = blocksOf(message);
  const others = blocks.filter((block) => block.type !== 'text');
  const place = blocks.findIndex((block) => block.type === 'text' || block.type === 'toolCall');
  return { ...message, content: others.toSpliced(place < 0 ? others.length : place, 0, { type: 'text', text }) };
}
