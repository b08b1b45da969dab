/** Messages in the form that OpenTelemetry's GenAI conventions give them. */
import { isRecord, type JsonObject, recordsIn, toJson } from '../../model/json.ts';
import { blocksOf, previewOf, resultText } from '../../model/message.ts';

/** Receivers refuse or drop a span with a very long attribute. */
const MAX_TEXT_LENGTH = 32_000;

export interface GenAiMessage {
  role: string;
  parts: JsonObject[];
}

export const cutText = (text: string): string =>
  text.length > MAX_TEXT_LENGTH
    ? `${previewOf(text, MAX_TEXT_LENGTH)}… [${text.length - MAX_TEXT_LENGTH} more characters]`
    : text;

/** A value that is too long becomes the start of its JSON. */
function cutValue(value: unknown): unknown {
  const json = toJson(value);
  return json.length > MAX_TEXT_LENGTH ? cutText(json) : value;
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

export const textPart = (text: unknown): JsonObject => ({ type: 'text', content: cutText(asText(text)) });

/** Signatures and the bytes of images stay behind. */
function partOf(block: JsonObject): JsonObject {
  switch (block.type) {
    case 'text':
      return textPart(block.text);
    case 'thinking':
      return { type: 'reasoning', content: cutText(asText(block.thinking)) };
    case 'toolCall':
      return {
        type: 'tool_call',
        id: asText(block.id),
        name: asText(block.name),
        arguments: cutValue(block.arguments ?? {}),
      };
    default:
      return textPart(`[${asText(block.type) || 'unknown'}]`);
  }
}

export function genAiMessageOf(message: unknown): GenAiMessage {
  const { role, toolCallId } = isRecord(message) ? message : { role: undefined, toolCallId: undefined };
  if (role === 'toolResult') {
    const response = cutText(resultText(message));
    return { role: 'tool', parts: [{ type: 'tool_call_response', id: asText(toolCallId), response }] };
  }
  // A compaction's message has its text beside the content.
  const summary = isRecord(message) && typeof message.summary === 'string' ? [textPart(message.summary)] : [];
  // Whatever else the host puts into a conversation reaches the model as the user's.
  return { role: role === 'assistant' ? role : 'user', parts: [...summary, ...blocksOf(message).map(partOf)] };
}

export function toolDefinitionsOf(tools: unknown): JsonObject[] {
  return recordsIn(tools).map(({ name, description, parameters }) => ({
    type: 'function',
    name,
    description,
    parameters,
  }));
}

const FINISH_REASONS = new Map([
  ['toolUse', 'tool_call'],
  ['aborted', 'error'],
]);

export const finishReasonOf = (reason: string): string => FINISH_REASONS.get(reason) ?? reason;
