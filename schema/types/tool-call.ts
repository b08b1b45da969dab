import { basisOfOpenCall } from '../../src/app/breakpoints.ts';
import type { Miss } from '../../src/model/checkpoint.ts';
import { hasFailed } from '../../src/model/checkpoint.ts';
import { isRecord } from '../../src/model/json.ts';
import { blocksOf, resultText } from '../../src/model/message.ts';
import { isLostResult } from '../../src/model/openclaw-losses.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { ModelCallRef, NodeRef, ToolCallConnection, ToolCallRef } from '../refs.ts';
import { BasisEnum, CallRouteEnum, MissActionEnum } from './enums.ts';
import { MessagePart } from './message.ts';
import { StepRef } from './step.ts';
import { cut, textArgs } from './text.ts';

const MissRef = builder.objectRef<Miss>('Miss').implement({
  description: 'A call that was to be reused, but that no recorded call matches.',
  fields: (t) => ({
    action: t.expose('action', { type: MissActionEnum, description: 'What the fork did about it.' }),
    difference: t.exposeString('difference', { description: 'How it differs from `nearest`.' }),
    nearest: t.field({
      type: ToolCallRef,
      nullable: true,
      description: "The source's most similar call to the same tool.",
      resolve: ({ nearestCallId }, _, { loaders }) => loaders.toolCall(nearestCallId),
    }),
  }),
});

ToolCallRef.implement({
  description: 'One call to a tool. A call through Tool Search is one ToolCall, named after the tool that it reached.',
  interfaces: [NodeRef, StepRef],
  fields: (t) => ({
    name: t.exposeString('name', { description: "The tool's name." }),
    callId: t.string({
      nullable: true,
      description: 'The id that the model gave the call.',
      resolve: ({ first }) => first.toolCallId,
    }),
    via: t.field({
      type: CallRouteEnum,
      nullable: true,
      description: 'How it was called, if not by name.',
      resolve: ({ first }) => first.via,
    }),
    args: t.field({
      type: 'JSON',
      nullable: true,
      description: 'Its arguments, as the model wrote them.',
      resolve: ({ first }, _, { loaders }) => loaders.value(first.refs?.args, first.size),
    }),
    executedArgs: t.field({
      type: 'JSON',
      nullable: true,
      description: "The arguments that the tool ran with. Null unless another plugin rewrote the model's.",
      resolve: ({ after }, _, { loaders }) => loaders.value(after?.refs?.executedArgs),
    }),
    argsPreview: t.string({
      description: 'The start of `args` as JSON. Reads no content.',
      resolve: ({ before }) => before?.preview ?? '',
    }),
    argsSize: t.int({ description: 'The length of `args` as JSON.', resolve: ({ before }) => before?.size ?? 0 }),
    result: t.field({
      type: 'JSON',
      nullable: true,
      description:
        'Its result: `content`, which the model saw, and any `details`. A mock or an edit takes the same shape.',
      async resolve({ after }, _, { loaders }) {
        const result = await loaders.value(after?.refs?.result, after?.size);
        return isRecord(result) && result.role === 'toolResult'
          ? { content: result.content, details: result.details }
          : result;
      },
    }),
    resultText: t.string({
      nullable: true,
      description:
        'The text of its result, without the wrapper that Tool Search puts around it. Null while it is unanswered.',
      args: textArgs,
      resolve: async ({ after }, args, { loaders }) =>
        after && cut(resultText(await loaders.value(after.refs?.result, after.size)), args),
    }),
    resultParts: t.field({
      type: [MessagePart],
      description: 'The text and images of its result.',
      resolve: async ({ after }, _, { loaders }) => blocksOf(await loaders.value(after?.refs?.result, after?.size)),
    }),
    resultPreview: t.string({
      nullable: true,
      description: 'The start of `resultText`.',
      resolve: ({ after }) => after && (after.preview ?? ''),
    }),
    resultSize: t.int({
      description: 'The length of `resultText`.',
      resolve: ({ after }) => after?.size ?? 0,
    }),
    isError: t.boolean({
      description: 'Whether its result reports a failure.',
      resolve: ({ after }) => after?.isError === true,
    }),
    failed: t.boolean({
      description: 'Whether `isError` is set, or `exitCode` is any but 0. Counts and filters go by this.',
      resolve: ({ after }) => hasFailed(after),
    }),
    exitCode: t.field({
      type: 'Int',
      nullable: true,
      description: 'Of a command that ran to its end. Any but 0 is a failure, though `isError` may be false.',
      resolve({ after }) {
        const code = after?.exitCode;
        // Windows gives codes up to 2^32, which an Int holds as its own tools print them: signed.
        return code === undefined ? null : code | 0;
      },
    }),
    resultLost: t.boolean({
      description: 'The imported file says only that there was a result, so it may have been a failure.',
      resolve: ({ after }) => after !== undefined && isLostResult(after),
    }),
    basis: t.field({
      type: BasisEnum,
      description: 'What its answer rests on, or why it has none.',
      resolve: (call, _, context) =>
        call.after?.basis ?? context.loaders.runOf(call.first).then((run) => basisOfOpenCall(context, run, call)),
    }),
    basisNote: t.string({
      nullable: true,
      description: 'More on its `basis`, such as which recorded call was similar.',
      resolve: ({ after }) => after?.basisNote,
    }),
    isolated: t.boolean({
      description: "Whether it ran in a fork's private copy of the workspace, and not in the real one.",
      resolve: ({ after }) => after?.isolated === true,
    }),
    stale: t.boolean({
      description: 'Whether its result was reused, though the tool may have answered otherwise in this fork.',
      resolve: ({ after }) => after?.stale !== undefined,
    }),
    staleReason: t.string({
      nullable: true,
      description: 'Why it is `stale`.',
      resolve: ({ after }) => after?.stale,
    }),
    miss: t.field({
      type: MissRef,
      nullable: true,
      description: 'In a fork: why no recorded result could be reused.',
      resolve: ({ after }) => after?.miss,
    }),
    requestedBy: t.field({
      type: ModelCallRef,
      nullable: true,
      description: 'The model call that asked for it.',
      resolve: (call) => call.requestedBy,
    }),
    parent: t.field({
      type: ToolCallRef,
      nullable: true,
      description: 'The call that it is nested in, such as a Code Mode script.',
      resolve: (call) => call.parent,
    }),
    nestedCalls: t.field({
      type: ToolCallConnection,
      description: 'The calls that it made itself.',
      args: pageArgs,
      resolve: (call, args) => listPage(args, call.nested),
    }),
  }),
});
