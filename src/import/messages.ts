import type { ModelConfig } from '../model/checkpoint.ts';
import { defined, isRecord, type JsonObject, recordOf } from '../model/json.ts';
import type { Message } from '../model/message.ts';
import type { Loss } from '../model/openclaw-losses.ts';
import { nameOf } from './values.ts';

export const NESTED_CALL = 'openclaw.nested-tool.v1';
const HOST_MODELS = new Set<unknown>(['delivery-mirror', 'gateway-injected']);
const CALL_BLOCKS = new Set<unknown>(['toolCall', 'toolUse', 'tool_use', 'functionCall']);

export const isMessage = (value: unknown): value is Message => isRecord(value) && typeof value.role === 'string';

/** An assistant message that OpenClaw wrote itself, under today's name or an earlier one such as Clawdbot. */
export const isHostAuthored = (message: Message): boolean =>
  message.role === 'assistant' && (HOST_MODELS.has(message.model) || isRecord(message.openclawDeliveryMirror));

/** The copy of a message that was sent to a channel. */
export const isDeliveryMirror = (message: Message): boolean =>
  message.model === 'delivery-mirror' || isRecord(message.openclawDeliveryMirror);

/** OpenClaw keeps its own messages from the model, but it does not know them under its earlier names. */
const isKeptFromModel = (message: Message): boolean =>
  isHostAuthored(message) && (message.provider === 'openclaw' || isRecord(message.openclawDeliveryMirror));

export const isInContext = (message: Message): boolean =>
  message.excludeFromContext !== true && message.customType !== NESTED_CALL && !isKeptFromModel(message);

export const hostRunIdOf = (message: Message): string | undefined => nameOf(recordOf(message.__openclaw).runId);

export const modelIn = (provider: unknown, model: unknown, api?: unknown): Partial<ModelConfig> =>
  defined({ provider: nameOf(provider), model: nameOf(model), api: nameOf(api) });

/** The message in today's spelling. One that has it already is left exactly as it is. */
export function modernised(message: Message): Message {
  if (message.role === 'hookMessage') return { ...message, role: 'custom', customType: message.customType ?? 'hook' };
  if (message.role === 'toolResult' && !Array.isArray(message.content)) {
    const { content } = message;
    return {
      ...message,
      content: typeof content === 'string' ? [{ type: 'text', text: content }] : [content].filter(isRecord),
    };
  }
  if (message.role !== 'assistant' || !Array.isArray(message.content)) return message;
  const content = message.content.map((block) =>
    isRecord(block) && CALL_BLOCKS.has(block.type) ? callBlock(block) : block,
  );
  return { ...message, content };
}

function callBlock(block: JsonObject): JsonObject {
  const { input, parameters, ...rest } = block;
  const id = typeof block.id === 'string' ? block.id : '';
  return {
    ...rest,
    type: 'toolCall',
    id,
    name: nameOf(block.name) ?? '',
    arguments: block.arguments ?? input ?? parameters,
  };
}

const PARTS = {
  prompt: 'The prompt was',
  output: 'Model output was',
  args: 'Tool arguments were',
  executedArgs: 'Rewritten tool arguments were',
  result: 'Tool results were',
  lookups: 'The answers of look-ups were',
  systemPrompt: 'The system prompt was',
  tools: 'Tool definitions were',
  context: 'Earlier messages were',
  runtimeContext: 'The runtime context was',
};

export type LossyPart = keyof typeof PARTS;

export function lossNotice(part: LossyPart, loss: Loss): string {
  return `${PARTS[part]} ${loss} in the file.${part === 'args' ? ' Those calls are never executed.' : ''}`;
}
