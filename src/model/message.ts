import { isRecord, type JsonObject, toJson } from './json.ts';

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

/** The blocks of a message, a tool result or a plain string. */
export function blocksOf(message: unknown): JsonObject[] {
  const content = isRecord(message) ? (message.content ?? message.summary) : message;
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  if (Array.isArray(content)) return content.filter(isRecord);
  return isRecord(content) ? [content] : [];
}

/** The text blocks, joined. Thinking is not part of it. */
export function textOf(message: unknown): string {
  return blocksOf(message)
    .flatMap((block) => (block.type === 'text' && typeof block.text === 'string' ? [block.text] : []))
    .join('\n');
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

function hasResultBlocks(result: unknown): result is JsonObject & { content: unknown[] } {
  if (!isRecord(result) || !Array.isArray(result.content)) return false;
  return result.content.every((block) => isRecord(block) && (block.type === 'text' || block.type === 'image'));
}

const isResultMessage = (result: unknown): result is Message => isRecord(result) && result.role === 'toolResult';

export const TOOL_SEARCH_WRAPPER = 'tool_call';

/** Tool Search answers with JSON that quotes the result of the tool that it reached. Any other result is itself. */
function unwrapped(result: unknown): unknown {
  if (!isResultMessage(result) || result.toolName !== TOOL_SEARCH_WRAPPER) return result;
  try {
    const body: unknown = JSON.parse(textOf(result));
    return isRecord(body) && isRecord(body.tool) && hasResultBlocks(body.result) ? body.result : result;
  } catch {
    return result;
  }
}

/** What the tool said: the text of its blocks, a string as it is, any other value as JSON. */
export function resultText(result: unknown): string {
  if (result === undefined) return '';
  return typeof result === 'string' || isResultMessage(result) || hasResultBlocks(result)
    ? textOf(unwrapped(result))
    : toJson(result);
}

/** The message that answers `call` with `result`, which is a message already, `{ content: blocks }` or any JSON value. */
export function resultMessage(call: { id: string; name: string }, result: unknown, isError?: boolean): Message {
  const answers = { toolCallId: call.id, toolName: call.name };
  if (isResultMessage(result)) return { ...result, ...answers, ...(isError !== undefined && { isError }) };
  const body: JsonObject = hasResultBlocks(result) ? result : { content: [{ type: 'text', text: resultText(result) }] };
  return { ...body, role: 'toolResult', ...answers, isError: isError ?? body.isError === true, timestamp: Date.now() };
}

const FAILED_STATUSES = new Set(['error', 'failed', 'blocked', 'denied', 'forbidden', 'timeout', 'timed_out']);

/** Tools often report a failure in `details` alone, and leave `isError` false. */
export function isFailedResult(result: unknown): boolean {
  if (!isRecord(result)) return false;
  if (result.isError === true) return true;
  const inner = unwrapped(result);
  if (inner !== result) return isFailedResult(inner);
  const { details } = result;
  if (!isRecord(details)) return false;
  if (details.error || details.ok === false || details.success === false || details.timedOut === true) return true;
  if (typeof details.status === 'string' && FAILED_STATUSES.has(details.status)) return true;
  return typeof details.exitCode === 'number' && details.exitCode !== 0 && details.status !== 'completed';
}

const TIME_PREFIX = /^\[[A-Za-z]{3} \d{4}-\d{2}-\d{2} \d{2}:\d{2}[^\]\n]{0,40}\] */;

/** The host puts the time before each user message. */
export const withoutTimePrefix = (text: string): string => text.replace(TIME_PREFIX, '');

/** The start of a text, never cut inside a surrogate pair. */
export function previewOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const last = text.charCodeAt(length - 1);
  const start = text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
  // A slice keeps the whole text alive in V8, and previews are cached.
  return Buffer.from(start).toString();
}
