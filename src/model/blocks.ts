import { isRecord, type JsonObject } from './json.ts';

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

/** Whether a value has the shape in which tools answer: text and image blocks under `content`. */
export function hasResultBlocks(result: unknown): result is JsonObject & { content: unknown[] } {
  if (!isRecord(result) || !Array.isArray(result.content)) return false;
  return result.content.every((block) => isRecord(block) && (block.type === 'text' || block.type === 'image'));
}
