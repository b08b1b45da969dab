import { targetOf } from '../../src/model/call-target.ts';
import { isRecord, type JsonObject } from '../../src/model/json.ts';
import { blocksOf, isFailedResult, previewOf, requestedCalls, textOf } from '../../src/model/message.ts';
import { builder } from '../builder.ts';
import { cut, textArgs, textOrNull } from './text.ts';

export interface PlacedMessage {
  index: number;
  message: unknown;
}

const PREVIEW_LENGTH = 160;

const fieldOf = (message: unknown, name: string): string | null =>
  textOrNull(isRecord(message) ? message[name] : undefined);

const TextPart = builder.objectRef<JsonObject>('TextPart').implement({
  description: 'Text.',
  fields: (t) => ({
    text: t.string({
      description: 'The text.',
      args: textArgs,
      resolve: (block, args) => cut(textOrNull(block.text) ?? '', args),
    }),
    size: t.int({ description: 'Its length.', resolve: (block) => textOrNull(block.text)?.length ?? 0 }),
  }),
});

const ThinkingPart = builder.objectRef<JsonObject>('ThinkingPart').implement({
  description: "A model's reasoning.",
  fields: (t) => ({
    text: t.string({
      description: 'The reasoning.',
      args: textArgs,
      resolve: (block, args) => cut(textOrNull(block.thinking) ?? '', args),
    }),
    size: t.int({ description: 'Its length.', resolve: (block) => textOrNull(block.thinking)?.length ?? 0 }),
    signed: t.boolean({
      description: 'Whether the provider signed it.',
      resolve: (block) => Boolean(block.thinkingSignature),
    }),
    redacted: t.boolean({
      description: 'Whether the provider withheld the text.',
      resolve: (block) => block.redacted === true,
    }),
  }),
});

const ImagePart = builder.objectRef<JsonObject>('ImagePart').implement({
  description: 'An image.',
  fields: (t) => ({
    mimeType: t.string({
      nullable: true,
      description: 'Its media type.',
      resolve: (block) => textOrNull(block.mimeType),
    }),
    data: t.string({
      nullable: true,
      description: 'Its bytes, in base64.',
      resolve: (block) => textOrNull(block.data),
    }),
    size: t.int({ description: 'The length of `data`.', resolve: (block) => textOrNull(block.data)?.length ?? 0 }),
  }),
});

const ToolCallPart = builder.objectRef<JsonObject>('ToolCallPart').implement({
  description: 'A tool call, as the model asked for it.',
  fields: (t) => ({
    callId: t.string({
      description: 'The id that the model gave the call.',
      resolve: (block) => String(block.id ?? ''),
    }),
    name: t.string({
      description: 'The name that it called, which can be a wrapper.',
      resolve: (block) => String(block.name ?? ''),
    }),
    args: t.field({
      type: 'JSON',
      description: 'The arguments that it gave.',
      resolve: (block) => block.arguments ?? {},
    }),
    toolName: t.string({
      description: 'The tool that the call reaches.',
      resolve: (block) => requestedCalls({ content: [block] }).map(targetOf)[0]?.toolName ?? '',
    }),
  }),
});

const UnknownPart = builder.objectRef<JsonObject>('UnknownPart').implement({
  description: 'A part of a kind that this version does not know.',
  fields: (t) => ({ type: t.string({ description: 'Its kind.', resolve: (block) => String(block.type) }) }),
});

const PART_TYPES = new Map<unknown, string>([
  ['text', 'TextPart'],
  ['thinking', 'ThinkingPart'],
  ['image', 'ImagePart'],
  ['toolCall', 'ToolCallPart'],
]);

export const MessagePart = builder.unionType('MessagePart', {
  description: 'A piece of a message.',
  types: [TextPart, ThinkingPart, ImagePart, ToolCallPart, UnknownPart],
  resolveType: (block) => PART_TYPES.get(block.type) ?? 'UnknownPart',
});

export const MessageRef = builder.objectRef<PlacedMessage>('Message').implement({
  description: 'A message of the conversation, as the model saw it.',
  fields: (t) => ({
    index: t.exposeInt('index', { description: "Its position in the context, from 0. A fork's edits go by this." }),
    role: t.string({
      description:
        "`user`, `assistant` or `toolResult`, or one of the host's own, such as `custom` or `compactionSummary`.",
      resolve: ({ message }) => fieldOf(message, 'role') ?? 'unknown',
    }),
    text: t.string({
      description: 'Its text parts, joined.',
      args: textArgs,
      resolve: ({ message }, args) => cut(textOf(message), args),
    }),
    preview: t.string({
      description: 'The start of `text`.',
      resolve: ({ message }) => previewOf(textOf(message), PREVIEW_LENGTH),
    }),
    size: t.int({ description: 'The length of `text`.', resolve: ({ message }) => textOf(message).length }),
    parts: t.field({
      type: [MessagePart],
      description: 'Its pieces, in order.',
      resolve: ({ message }) => blocksOf(message),
    }),
    callId: t.string({
      nullable: true,
      description: 'On a result: the id of the call that it answers.',
      resolve: ({ message }) => fieldOf(message, 'toolCallId'),
    }),
    toolName: t.string({
      nullable: true,
      description: 'On a result: the name that was called.',
      resolve: ({ message }) => fieldOf(message, 'toolName'),
    }),
    isError: t.boolean({
      description: 'Whether it is a result that reports a failure.',
      resolve: ({ message }) => isFailedResult(message),
    }),
  }),
});
