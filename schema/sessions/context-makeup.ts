import { readMakeup } from '../../src/app/turns.ts';
import type { ContextMakeup, ContextPart, LargeResult } from '../../src/sessions/context-makeup.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';

const KindEnum = enumOf<ContextPart['kind']>('ContextPartKind', 'Where a part of a context comes from.', {
  system_prompt: 'A section of the system prompt, or a workspace file in it.',
  tools: 'The schema of a tool that was sent. Those behind Tool Search are not.',
  history: 'The messages of one sort.',
});

const SIZE = 'In characters. Images are not counted.';
const SHARE = 'Of the whole context, from 0 to 1.';

const PartRef = builder.objectRef<ContextPart>('ContextPart').implement({
  description: 'One part of what a model was given.',
  fields: (t) => ({
    kind: t.expose('kind', { type: KindEnum, description: 'Where it comes from.' }),
    label: t.exposeString('label', {
      description: "The section's heading, the file's or tool's name, or the sort of message.",
    }),
    size: t.expose('size', { type: 'Long', description: SIZE }),
    share: t.exposeFloat('share', { description: SHARE }),
    sizeBefore: t.expose('sizeBefore', {
      type: 'Long',
      nullable: true,
      description: 'Its size at the end of the turn before: 0 if it is new, and null if there is no such turn.',
    }),
    changed: t.exposeBoolean('changed', {
      nullable: true,
      description: 'Whether it differs from the turn before. Null if there is no such turn.',
    }),
  }),
});

const PartConnection = connectionOf(PartRef, 'parts');

const LargeResultRef = builder.objectRef<LargeResult>('LargeResult').implement({
  description: 'A tool result that takes much of a context.',
  fields: (t) => ({
    messageIndex: t.exposeInt('messageIndex', { description: "Its position among the checkpoint's `messages`." }),
    toolName: t.exposeString('toolName', { description: 'The tool that gave it.' }),
    size: t.expose('size', { type: 'Long', description: SIZE }),
    share: t.exposeFloat('share', { description: SHARE }),
    preview: t.exposeString('preview', { description: 'The start of its text.' }),
  }),
});

const MakeupRef = builder.objectRef<ContextMakeup>('ContextMakeup').implement({
  description: 'What fills a context. A provider counts tokens only in sum, so the parts are measured in characters.',
  fields: (t) => ({
    size: t.expose('size', { type: 'Long', description: SIZE }),
    parts: t.field({
      type: PartConnection,
      description: 'Largest first. One that only the turn before had has the size 0.',
      args: pageArgs,
      resolve: ({ parts }, args) => listPage(args, parts),
    }),
    largestResults: t.expose('largestResults', {
      type: [LargeResultRef],
      description: 'The five largest tool results.',
    }),
  }),
});

builder.objectField(CheckpointRef, 'contextMakeup', (t) =>
  t.field({
    type: MakeupRef,
    description: 'What fills its context, and what changed since the turn before. Ask at a `BEFORE_MODEL_CALL`.',
    extensions: { cost: 500 },
    resolve: (checkpoint, _, context) => readMakeup(context, checkpoint),
  }),
);
