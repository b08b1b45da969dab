import type { ProviderReplayPolicy as ReplayRules } from 'openclaw/plugin-sdk/plugin-entry';
import { CODEX_INSTRUCTIONS } from '../../../src/model/codex.ts';
import { isRecord } from '../../../src/model/json.ts';
import { blocksOf, type Message, requestedCalls } from '../../../src/model/message.ts';
import { isRuntimeContext } from '../../../src/model/openclaw-prompts.ts';
import { toolNameOf } from '../../../src/model/openclaw-tools.ts';
import type { AgentCoreSdk } from '../private-sdk.ts';
import { withAcceptedCallIds } from './call-ids.ts';
import type { HostModel } from './host-models.ts';

const OMITTED_REASONING = [{ type: 'text', text: '[assistant reasoning omitted]' }];

/** The recorded conversation as OpenClaw's agent loop would hand it to the model's transport. */
export function requestMessages(recorded: Message[], { model, plan }: HostModel, sdk: AgentCoreSdk): Message[] {
  const rules: ReplayRules = plan.transcript.policy;
  const placed = rules.appendOnlyRuntimeContext ? recorded : withRuntimeContextLast(recorded);
  const asked = new Set<unknown>(recorded.flatMap(requestedCalls).map(({ id }) => id));
  const isSent = ({ role, toolCallId, excludeFromContext }: Message) =>
    !excludeFromContext && (role !== 'toolResult' || asked.has(toolCallId));
  const messages = placed.filter(isSent).flatMap((message) => forModel(message, sdk));
  // The Responses formats pair a call's id with its item's, and their transport sees to both.
  const needsPlainIds = rules.sanitizeToolCallIds && !model.api.endsWith('responses');
  return withoutOldThinking(needsPlainIds ? withAcceptedCallIds(messages, rules) : messages, rules);
}

/** Only this turn's runtime context is sent, after the turn's steps, so that it never spoils a cached prefix. */
function withRuntimeContextLast(messages: Message[]): Message[] {
  const at = messages.findLastIndex(isRuntimeContext);
  const current = messages[at];
  if (!current) return messages;
  const nextUserAt = messages.findIndex(({ role }, index) => index > at && role === 'user');
  const end = nextUserAt < 0 ? messages.length : nextUserAt;
  return [...messages.slice(0, end).filter((message) => !isRuntimeContext(message)), current, ...messages.slice(end)];
}

function forModel(message: Message, sdk: AgentCoreSdk): Message[] {
  const fromUser = (content: unknown): Message => ({ role: 'user', content: blocksOf(content), timestamp: 0 });
  switch (message.role) {
    case 'user':
      return [message];
    case 'assistant':
      return [{ ...message, content: blocksOf(message) }];
    case 'toolResult':
      return [{ ...message, content: blocksOf(message), details: undefined }];
    case 'custom':
      // The built-in runtime's system prompt has the same files.
      if (message.customType === CODEX_INSTRUCTIONS) return [];
      return [{ ...fromUser(message), ...(isRuntimeContext(message) && { runtimeContextCarrier: true }) }];
    case 'compactionSummary':
      return [fromUser(sdk.COMPACTION_SUMMARY_PREFIX + message.summary + sdk.COMPACTION_SUMMARY_SUFFIX)];
    case 'branchSummary':
      return [fromUser(sdk.BRANCH_SUMMARY_PREFIX + message.summary + sdk.BRANCH_SUMMARY_SUFFIX)];
    case 'bashExecution':
      return [fromUser(sdk.bashExecutionToText(message))];
    default:
      return [];
  }
}

function withoutOldThinking(messages: Message[], rules: ReplayRules): Message[] {
  const lastAnswerAt = messages.findLastIndex(({ role }) => role === 'assistant');
  const lastUserAt = messages.findLastIndex(({ role }) => role === 'user');
  return messages.map((message, at) => {
    if (message.role !== 'assistant') return message;
    const opensToolTurn = at === lastUserAt + 1 && requestedCalls(message).length > 0;
    const dropped =
      (rules.dropThinkingBlocks && at !== lastAnswerAt) || (rules.dropReasoningFromHistory && !opensToolTurn);
    const blocks = blocksOf(message);
    const kept = blocks.filter(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
    if (!dropped || kept.length === blocks.length) return message;
    return { ...message, content: kept.length > 0 ? kept : OMITTED_REASONING };
  });
}

/** Applies the replacements that plugins register for text on its way to a model or back, such as a mask for names. */
export function withReplacements(message: Message, replacements: { from: string | RegExp; to: string }[]): Message {
  if (replacements.length === 0) return message;
  const replaced = (value: unknown): unknown => {
    if (typeof value === 'string') return replacements.reduce((text, { from, to }) => text.replace(from, to), value);
    if (Array.isArray(value)) return value.map(replaced);
    return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, v]) => [key, replaced(v)])) : value;
  };
  if (typeof message.content === 'string') return { ...message, content: replaced(message.content) };
  const content = blocksOf(message).map((block) => {
    const field = block.type === 'toolCall' ? 'arguments' : 'text';
    return field in block ? { ...block, [field]: replaced(block[field]) } : block;
  });
  return { ...message, content };
}

/** The agent loop takes ` Read` or `functions.read` for `read`, so such a call must not fail in a fork. */
export function withCleanCallNames(output: Message, tools: unknown[]): Message {
  const known = tools.map(toolNameOf);
  const clean = (name: string): string => {
    const bare = name
      .trim()
      .toLowerCase()
      .replace(/["'<].*/s, '')
      .split(/[./]/)
      .at(-1);
    return known.includes(name) ? name : (known.find((tool) => tool.toLowerCase() === bare) ?? name);
  };
  const content = blocksOf(output).map((block) =>
    block.type === 'toolCall' ? { ...block, name: clean(String(block.name)) } : block,
  );
  return { ...output, content };
}
