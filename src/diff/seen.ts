import type { CallRoute } from '../model/call-target.ts';
import { isRecord } from '../model/json.ts';
import { blocksOf, textOf } from '../model/message.ts';
import { userWords, withoutSessionIds } from '../model/openclaw-prompts.ts';
import { withoutFence, withoutFenceIds } from '../model/openclaw-results.ts';

/** Parsing cannot be paused, so longer JSON is compared as text. */
const MAX_PARSED_LENGTH = 1024 * 1024;

/** A user's message, without what the host puts around it. */
export function seenPrompt(message: unknown): string {
  return withoutSessionIds(withoutFenceIds(userWords(textOf(message))));
}

/** What the model saw of a result, which leaves out `details`. JSON text is parsed, so that its changes have paths. */
export function seenResult(result: unknown, via?: CallRoute): unknown {
  if (typeof result === 'string') return parsed(result);
  if (!isResultEnvelope(result)) return result;
  const body = parsed(textOf(result));
  // Tool Search quotes the whole result of the tool that it reached, `details` included.
  const text =
    via === 'tool_search' && isRecord(body) && isResultEnvelope(body.result) ? seenResult(body.result) : body;
  const attachments = blocksOf(result).filter((block) => block.type !== 'text');
  return attachments.length > 0 ? { text, attachments } : text;
}

/** A plain value that merely has a `content` key is compared whole. */
function isResultEnvelope(result: unknown): boolean {
  if (!isRecord(result)) return false;
  if (result.role === 'toolResult') return true;
  const blocks: unknown[] = Array.isArray(result.content) ? result.content : [];
  const isBlock = (block: unknown): boolean =>
    isRecord(block) && (typeof block.text === 'string' ? block.type === 'text' : block.type === 'image');
  return blocks.length > 0 && blocks.every(isBlock);
}

function parsed(raw: string): unknown {
  if (raw.length > MAX_PARSED_LENGTH) return raw;
  const text = withoutFenceIds(withoutFence(raw));
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? keepLongIntegers : undefined);
  } catch {
    return text;
  }
}

/** Two 64-bit ids can round to one double. */
function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value;
}
