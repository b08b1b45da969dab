import { modelRefOf } from '../../src/model/checkpoint.ts';
import { readUsage } from '../../src/model/usage.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { ModelCallRef, ToolCallConnection } from '../refs.ts';
import { MessageRef } from './message.ts';
import { StepRef } from './step.ts';
import { UsageRef } from './usage.ts';

ModelCallRef.implement({
  description: 'One request to a model. What it was given is on its `before` checkpoint.',
  interfaces: [StepRef],
  fields: (t) => ({
    model: t.string({
      nullable: true,
      description: 'The `provider/model`.',
      resolve: ({ before }) => before?.model && modelRefOf(before.model),
    }),
    api: t.string({
      nullable: true,
      description: 'The wire format, such as `anthropic-messages`.',
      resolve: ({ before }) => before?.model?.api,
    }),
    finishReason: t.string({
      nullable: true,
      description: '`stop`, `toolUse`, `length`, `error` or `aborted`.',
      resolve: ({ after }) => after?.finishReason,
    }),
    error: t.string({ nullable: true, description: "The provider's error.", resolve: ({ after }) => after?.error }),
    usage: t.field({ type: UsageRef, description: 'Its tokens.', resolve: ({ after }) => readUsage(after?.usage) }),
    messageCount: t.int({
      description: 'How many messages it was given.',
      resolve: ({ before }) => before?.context?.length ?? 0,
    }),
    contextTokens: t.field({
      type: 'Long',
      description: 'The size of what it was given: prompt tokens, cached or not.',
      resolve({ after }) {
        const { input, cacheRead, cacheWrite } = readUsage(after?.usage);
        return input + cacheRead + cacheWrite;
      },
    }),
    output: t.field({
      type: MessageRef,
      nullable: true,
      description: 'Its answer. Null while it is unanswered.',
      resolve: async ({ after }, _, { loaders }) =>
        after && {
          index: Math.max(0, (after.context?.length ?? 0) - 1),
          message: await loaders.value(after.refs?.output, after.size),
        },
    }),
    outputPreview: t.string({
      nullable: true,
      description: "The start of the answer's text. Reads no content.",
      resolve: ({ after }) => after && (after.preview ?? ''),
    }),
    outputSize: t.int({ description: "The length of the answer's text.", resolve: ({ after }) => after?.size ?? 0 }),
    toolCalls: t.field({
      type: ToolCallConnection,
      description: 'The tool calls that it asked for.',
      args: pageArgs,
      resolve: (call, args) => listPage(args, call.calls),
    }),
  }),
});
