import { blocksOf, type Message, requestedCalls } from '../../../src/model/message.ts';
import { isRuntimeContext } from '../../../src/model/openclaw-prompts.ts';
import type { AgentCoreSdk } from '../private-sdk.ts';
import { withAcceptedCallIds } from './call-ids.ts';
import type { ReplayRules } from './replay-rules.ts';

const OMITTED_REASONING = [{ type: 'text', text: '[assistant reasoning omitted]' }];

/** The recorded conversation as OpenClaw's agent loop would hand it to the model's transport. */
export function requestMessages(recorded: Message[], rules: ReplayRules, sdk: AgentCoreSdk): Message[] {
  const placed = rules.appendOnlyRuntimeContext ? recorded : withRuntimeContextLast(recorded);
  const asked = new Set<unknown>(recorded.flatMap(requestedCalls).map(({ id }) => id));
  const isSent = ({ role, toolCallId, excludeFromContext }: Message) =>
    !excludeFromContext && (role !== 'toolResult' || asked.has(toolCallId));
  const messages = placed.filter(isSent).flatMap((message) => forModel(message, sdk));
  return withoutOldThinking(rules.sanitizeToolCallIds ? withAcceptedCallIds(messages, rules) : messages, rules);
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
