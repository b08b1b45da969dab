import { readResponses } from '../../src/app/turns.ts';
import type { Response, ToolUse } from '../../src/sessions/conversation.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { cut, textArgs } from '../types/text.ts';

const ResponseKindEnum = enumOf<Response['kind']>('ResponseKind', 'What the agent did.', {
  said: 'The model gave text.',
  silent: 'The model gave only a word that tells the host to send nothing, such as `NO_REPLY`.',
  sent: 'A message was sent with a tool, or by the host itself.',
  called: 'It called tools, with no words between.',
});

const ToolUseRef = builder.objectRef<ToolUse>('ToolUse').implement({
  description: 'The calls to one tool within a response.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The tool's name." }),
    callCount: t.exposeInt('count', { description: 'How many there were.' }),
    failedCount: t.exposeInt('failed', { description: 'How many of them failed.' }),
    checkpoint: t.expose('checkpoint', {
      type: CheckpointRef,
      description: 'The start of the first that failed, or else of the first.',
    }),
  }),
});

const ResponseRef = builder.objectRef<Response>('Response').implement({
  description: 'One thing that the agent did in answer to a message.',
  fields: (t) => ({
    kind: t.expose('kind', { type: ResponseKindEnum, description: 'What it was.' }),
    checkpoint: t.expose('checkpoint', { type: CheckpointRef, description: 'Where it is in the run.' }),
    size: t.exposeInt('size', { description: 'The length of its whole text.' }),
    text: t.string({
      description: 'Its words. Empty for `CALLED`.',
      args: textArgs,
      resolve: async ({ text }, args, { loaders }) => cut(await loaders.inTurn(text), args),
    }),
    tools: t.expose('tools', { type: [ToolUseRef], description: 'For `CALLED`: the tools, in order of first use.' }),
  }),
});

const ResponseConnection = connectionOf(ResponseRef, 'responses');

builder.objectField(RunRef, 'responses', (t) =>
  t.field({
    type: ResponseConnection,
    description: "The agent's side of the conversation, in order: what it said and sent, and the tools between.",
    args: pageArgs,
    extensions: { cost: 20 },
    resolve: async (run, args, context) => listPage(args, await readResponses(context, run)),
  }),
);
