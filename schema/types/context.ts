import type { Loaders } from '../../src/app/loaders.ts';
import { firstNewMessageIndex, messagesBetween } from '../../src/app/turns.ts';
import type { CheckpointHeader, ContextRef } from '../../src/model/checkpoint.ts';
import { isRecord, type JsonObject } from '../../src/model/json.ts';
import { previewOf } from '../../src/model/message.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import type { Context } from '../context.ts';
import { listPage, offsetPage } from '../paging.ts';
import { CheckpointRef } from '../refs.ts';
import { MessageRef } from './message.ts';
import { cut, textArgs, textOrNull } from './text.ts';

const ToolDefinition = builder.objectRef<JsonObject>('ToolDefinition').implement({
  description: 'A tool that the agent had.',
  fields: (t) => ({
    name: t.string({ description: 'Its name.', resolve: (tool) => textOrNull(tool.name) ?? '' }),
    description: t.string({
      nullable: true,
      description: 'What the model is told of it.',
      resolve: (tool) => textOrNull(tool.description),
    }),
    parameters: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The JSON Schema of its arguments.',
      resolve: (tool) => tool.parameters,
    }),
  }),
});

export const MessageConnection = connectionOf(MessageRef, 'messages');
const ToolDefinitionConnection = connectionOf(ToolDefinition, 'tools');

export const systemPromptOf = async (
  { context }: Pick<CheckpointHeader, 'context'>,
  loaders: Loaders,
): Promise<string | null> => textOrNull(await loaders.value(context?.system));

export function messagePage(ref: ContextRef | undefined, args: Parameters<typeof offsetPage>[0], context: Context) {
  return offsetPage(args, ref?.length ?? 0, async (start, end) => {
    const stored = await messagesBetween(context, ref, start, end);
    return stored.map(({ message }, at) => ({ index: start + at, message }));
  });
}

builder.objectFields(CheckpointRef, (t) => ({
  systemPrompt: t.string({
    nullable: true,
    description:
      "The system prompt, without a fork's debug context block. Null before the first model call, and in an imported transcript.",
    args: textArgs,
    async resolve(checkpoint, args, { loaders }) {
      const text = await systemPromptOf(checkpoint, loaders);
      return text === null ? null : cut(text, args);
    },
  }),
  systemPromptPreview: t.string({
    nullable: true,
    description: 'The start of `systemPrompt`.',
    async resolve(checkpoint, _, { loaders }) {
      const text = await systemPromptOf(checkpoint, loaders);
      return text === null ? null : previewOf(text, 160);
    },
  }),
  systemPromptSize: t.int({
    description: 'The length of `systemPrompt`.',
    resolve: async (checkpoint, _, { loaders }) => (await systemPromptOf(checkpoint, loaders))?.length ?? 0,
  }),
  messages: t.field({
    type: MessageConnection,
    description: "The conversation, oldest first. At an `AFTER_` boundary it includes that step's output or result.",
    args: pageArgs,
    extensions: { cost: 10 },
    resolve: (checkpoint, args, context) => messagePage(checkpoint.context, args, context),
  }),
  firstNewMessageIndex: t.int({
    description:
      "The messages from this index on were not in the last model call's input, or at the first call, in the history.",
    extensions: { cost: 50 },
    resolve: (checkpoint, _, context) => firstNewMessageIndex(context, checkpoint),
  }),
  tools: t.field({
    type: ToolDefinitionConnection,
    description: "The agent's tool catalogue. Under Tool Search the model is sent only some of it.",
    args: pageArgs,
    async resolve({ context }, args, { loaders }) {
      const tools = await loaders.value(context?.tools);
      return listPage(args, Array.isArray(tools) ? tools.filter(isRecord) : []);
    },
  }),
}));
