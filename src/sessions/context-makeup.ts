import { targetOf } from '../model/call-target.ts';
import type { ContextRef } from '../model/checkpoint.ts';
import { isRecord, toJson } from '../model/json.ts';
import { blocksOf, type Message, previewOf, requestedCalls, resultText } from '../model/message.ts';
import { isRuntimeContext, withoutSessionIds } from '../model/openclaw-prompts.ts';
import { sectionsOf, toolsListedIn } from '../model/openclaw-system-prompt.ts';
import type { ContentSource } from '../store/contracts/reader.ts';
import { expandContext } from '../store/reading.ts';

const CONTEXT_PART_KINDS = ['system_prompt', 'tools', 'history'] as const;

const MAX_LISTED_RESULTS = 5;
const PREVIEW_LENGTH = 80;

/** Sizes are in characters: only a provider can count its tokens, and it gives one sum. */
export interface ContextPart {
  kind: (typeof CONTEXT_PART_KINDS)[number];
  label: string;
  size: number;
  /** Of the whole context, from 0 to 1. */
  share: number;
  /** Its size at the end of the turn before, which is 0 if it is new. Undefined if there is no such turn. */
  sizeBefore?: number;
  /** Whether its text differs from that turn's. */
  changed?: boolean;
}

export interface LargeResult {
  messageIndex: number;
  toolName: string;
  size: number;
  share: number;
  preview: string;
}

export interface ContextMakeup {
  size: number;
  /** Largest first. A part that only the turn before had comes with the size 0. */
  parts: ContextPart[];
  largestResults: LargeResult[];
}

interface Measured extends Pick<ContextPart, 'kind' | 'label' | 'size'> {
  /** What it is compared by, where its size does not tell. */
  text: string;
}

const HISTORY_LABELS = new Map([
  ['user', 'User messages'],
  ['assistant', 'Model outputs'],
  ['toolResult', 'Tool results'],
  ['compactionSummary', 'Summary of earlier turns'],
]);

/** An image costs tokens by its pixels, not by the length of its data, so it is not counted. */
function sizeOfBlock(block: Record<string, unknown>): number {
  const text = block.type === 'toolCall' ? toJson([block.name, block.arguments]) : (block.text ?? block.thinking);
  return typeof text === 'string' ? text.length : 0;
}

const sizeOf = (message: Message): number => blocksOf(message).reduce((sum, block) => sum + sizeOfBlock(block), 0);

/** The recorded list is the catalogue. Under Tool Search, only those that the system prompt lists are sent, and on Codex none that is deferred. */
function toolsSent(tools: unknown[], systemPrompt: string): Record<string, unknown>[] {
  const listed = systemPrompt.includes('\n- tool_search') ? toolsListedIn(systemPrompt) : undefined;
  return tools
    .filter(isRecord)
    .filter(({ name, deferLoading }) => !deferLoading && (!listed || listed.has(String(name))));
}

async function measure(content: ContentSource, context: ContextRef | undefined) {
  const { systemPrompt = '', tools, messages } = await expandContext(content, context);
  const parts = new Map<string, Measured>();
  const add = (kind: Measured['kind'], label: string, size: number, text = ''): void => {
    const known = parts.get(`${kind} ${label}`);
    parts.set(`${kind} ${label}`, { kind, label, size: size + (known?.size ?? 0), text: (known?.text ?? '') + text });
  };
  for (const { title, text } of sectionsOf(systemPrompt))
    add('system_prompt', title, text.length, withoutSessionIds(text));
  for (const { name, description, parameters } of toolsSent(tools, systemPrompt)) {
    const text = toJson({ name, description, parameters });
    add('tools', String(name), text.length, text);
  }
  for (const message of messages) {
    const label = isRuntimeContext(message) ? 'Runtime context' : HISTORY_LABELS.get(message.role);
    add('history', label ?? 'Other messages', sizeOf(message));
  }
  return { parts, messages };
}

/** What a context consists of. `earlier` is the one to compare it with. */
export async function makeupOf(
  content: ContentSource,
  context: ContextRef | undefined,
  earlier: ContextRef | undefined,
): Promise<ContextMakeup> {
  const { parts, messages } = await measure(content, context);
  const partsBefore = earlier && (await measure(content, earlier)).parts;
  const total = parts.values().reduce((sum, part) => sum + part.size, 0);
  const shareOf = (size: number): number => (total === 0 ? 0 : size / total);
  for (const [key, gone] of partsBefore ?? []) if (!parts.has(key)) parts.set(key, { ...gone, size: 0, text: '' });

  const compared = [...parts].map(([key, { kind, label, size, text }]): ContextPart => {
    const part = { kind, label, size, share: shareOf(size) };
    if (!partsBefore) return part;
    const { size: sizeBefore = 0, text: textBefore = '' } = partsBefore.get(key) ?? {};
    return { ...part, sizeBefore, changed: kind === 'history' ? size !== sizeBefore : text !== textBefore };
  });
  const largestResults = messages
    .flatMap((message, messageIndex) =>
      message.role === 'toolResult' ? [{ message, messageIndex, size: sizeOf(message) }] : [],
    )
    .sort((a, b) => b.size - a.size)
    .slice(0, MAX_LISTED_RESULTS)
    .map(({ message, messageIndex, size }) => ({
      messageIndex,
      toolName: toolBehind(message, messages, messageIndex),
      size,
      share: shareOf(size),
      preview: previewOf(resultText(message), PREVIEW_LENGTH),
    }));
  return { size: total, parts: compared.sort((a, b) => b.size - a.size), largestResults };
}

/** A result that came through Tool Search bears the wrapper's name. Its call says which tool was reached. */
function toolBehind(result: Message, messages: Message[], index: number): string {
  const output = messages.findLast(({ role }, at) => at < index && role === 'assistant');
  const call = requestedCalls(output).find(({ id }) => id === result.toolCallId);
  return call ? targetOf(call).toolName : String(result.toolName ?? '');
}
