/** The rows of a Claude Code session's file, as messages. The format is internal, so any field may be missing. */

import { ATTACHMENT, blockFromClaude } from '../../model/claude-code.ts';
import { defined, type JsonObject, recordOf, recordsIn, stringOf } from '../../model/json.ts';
import type { Message } from '../../model/message.ts';

export const contentOfRow = (row: JsonObject): unknown => recordOf(row.message).content;

export const blocksFrom = (content: unknown): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : recordsIn(content).map(blockFromClaude);

export function userMessageOf(row: JsonObject): Message {
  const content = contentOfRow(row);
  return { role: 'user', content: typeof content === 'string' ? content : blocksFrom(content) };
}

/** The program sends the `rendered` texts as they are. */
export function attachmentOf({ attachment, rendered, renderedRole }: JsonObject): Message {
  const content = recordsIn(rendered).flatMap((part) => blocksFrom(part.content));
  return defined({ role: 'custom', customType: ATTACHMENT, content, attachment, renderedRole });
}

export function resultOf(block: JsonObject, row: JsonObject, toolName: string): Message {
  const deniedReason = stringOf(row.toolDenialKind);
  return defined({
    role: 'toolResult',
    toolCallId: block.tool_use_id,
    toolName,
    content: blocksFrom(block.content),
    isError: block.is_error === true,
    details: deniedReason === undefined ? undefined : { status: 'blocked', deniedReason },
  });
}

/** What a request has beside its messages. */
export interface RequestSetup {
  systemPrompt?: string;
  tools?: unknown[];
}

const toolsFrom = (definitions: JsonObject[]): unknown[] =>
  definitions.map(({ input_schema: parameters, ...rest }) => ({ ...rest, parameters }));

/** The line by which the program names itself stands before the prompt, in a block of its own. */
const IDENTITY = /^You are (?:Claude Code|a Claude agent)[^\n]*$/;

export function setupOfShape(shape: unknown): RequestSetup {
  const { system, tools } = recordOf(shape);
  const texts = recordsIn(system).flatMap(({ text }) => stringOf(text) ?? []);
  const parts = texts.filter((text, at) => at > 0 || !IDENTITY.test(text));
  return defined({
    systemPrompt: parts.length > 0 ? parts.join('\n\n') : undefined,
    tools: Array.isArray(tools) ? toolsFrom(recordsIn(tools)) : undefined,
  });
}

export function setupOfSnapshot({ systemPrompt, tools }: JsonObject): RequestSetup {
  return defined({
    systemPrompt: Array.isArray(systemPrompt) ? systemPrompt.filter(stringOf).join('\n\n') : undefined,
    tools: Array.isArray(tools) ? toolsFrom(recordsIn(tools).map(({ schema }) => recordOf(schema))) : undefined,
  });
}
