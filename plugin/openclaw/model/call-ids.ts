import { createHash } from 'node:crypto';
import type { ProviderReplayPolicy as ReplayRules } from 'openclaw/plugin-sdk/plugin-entry';
import { blocksOf, type Message } from '../../../src/model/message.ts';

const MAX_LENGTH = 40;
const HASH_LENGTH = 8;
const STRICT9_LENGTH = 9;
const ANTHROPIC_ID = /^toolu_\w+$/;
const OPENAI_ID = /^call_[\w-]+$/;
const KIMI_ID = /^functions\.[\w-]+:\d+$/;

/** Gives each call an id that the provider accepts and that no other call has, and its result the same one. */
export function withAcceptedCallIds(messages: Message[], rules: ReplayRules): Message[] {
  const used = new Set<string>();
  const occurrences = new Map<string, number>();
  const awaitingResult = new Map<unknown, string[]>();

  const rename = (id: string, signed: boolean): string => {
    const occurrence = (occurrences.get(id) ?? 0) + 1;
    occurrences.set(id, occurrence);
    const keep = !used.has(id) && (signed || isNative(id, rules));
    const accepted = keep ? id : plainId(occurrence === 1 ? id : `${id}:${occurrence}`, used, rules);
    used.add(accepted);
    awaitingResult.set(id, [...(awaitingResult.get(id) ?? []), accepted]);
    return accepted;
  };

  return messages.map((message) => {
    if (message.role === 'toolResult') {
      return { ...message, toolCallId: awaitingResult.get(message.toolCallId)?.shift() ?? message.toolCallId };
    }
    if (message.role !== 'assistant') return message;
    const blocks = blocksOf(message);
    // A signature covers the ids that follow it.
    const keepsSignedTurns = rules.preserveSignatures === true && !rules.dropThinkingBlocks;
    const signed = keepsSignedTurns && blocks.some(({ type }) => type === 'thinking');
    const content = blocks.map((block) =>
      block.type === 'toolCall' ? { ...block, id: rename(String(block.id), signed) } : block,
    );
    return { ...message, content };
  });
}

function isNative(id: string, rules: ReplayRules): boolean {
  if (rules.preserveNativeAnthropicToolUseIds && ANTHROPIC_ID.test(id)) return true;
  if (rules.duplicateToolCallIdStyle === 'openai' && OPENAI_ID.test(id)) return true;
  return rules.toolCallIdMode !== 'strict9' && KIMI_ID.test(id);
}

function plainId(id: string, used: Set<string>, { toolCallIdMode }: ReplayRules): string {
  const exact = toolCallIdMode === 'strict9';
  const plain = id.replace(/[^a-z0-9]/gi, '').slice(0, exact ? STRICT9_LENGTH : MAX_LENGTH);
  if (plain.length >= (exact ? STRICT9_LENGTH : 1) && !used.has(plain)) return plain;
  const hash = createHash('sha256').update(id).digest('hex');
  return exact ? hash.slice(0, STRICT9_LENGTH) : plain.slice(0, MAX_LENGTH - HASH_LENGTH) + hash.slice(0, HASH_LENGTH);
}
