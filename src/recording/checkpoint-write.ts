import { z } from 'zod';
import {
  BOUNDARIES,
  type CheckpointFields,
  type CheckpointInput,
  CONTENT_FIELDS,
  type ContentField,
} from '../model/checkpoint.ts';
import { validate } from '../model/errors.ts';
import { defined, snapshot } from '../model/json.ts';
import { exitCodeOf } from '../model/openclaw-results.ts';
import { Content, type Context, Conversation, refOf, storedContext, unstoredLinks } from './content.ts';
import type { NewCheckpoint, Write } from './write.ts';

export type StepContents = Partial<Record<ContentField, Content>>;

/** The write that stores a checkpoint with its content and context. `fields` must be plain JSON. */
export function checkpointWrite(fields: CheckpointFields, own: StepContents, context: Context | undefined): Write {
  const checkpoint: NewCheckpoint = { ...fields, context: context && refOf(context) };
  const contents: Content[] = [];
  for (const field of CONTENT_FIELDS) {
    const content = own[field];
    if (!content) continue;
    checkpoint.refs = { ...checkpoint.refs, [field]: content.hash };
    contents.push(content);
  }
  if (context?.system) contents.push(context.system);
  if (context?.tools) contents.push(context.tools);
  return { runId: fields.runId, checkpoint, contents, conversation: context?.conversation };
}

const inputSchema = z.looseObject({
  checkpointId: z.string().min(1),
  runId: z.string().min(1),
  boundary: z.enum(BOUNDARIES),
  messages: z.array(z.unknown()).optional(),
  context: z
    .strictObject(
      {
        system: z.string().optional(),
        tools: z.string().optional(),
        messages: z.string().optional(),
        length: z.number(),
      },
      'must be the reference of a stored checkpoint; give plain content as messages, systemPrompt and tools',
    )
    .optional(),
});

/** The same, for a checkpoint that a library user wrote out in plain. */
export function plainCheckpointWrite(input: CheckpointInput): Write {
  validate(inputSchema, input, 'checkpoint');
  const { messages, systemPrompt, tools, ...rest } = input;
  const own: StepContents = {};
  for (const field of CONTENT_FIELDS) {
    if (rest[field] !== undefined) own[field] = Content.of(rest[field]);
    delete rest[field];
  }
  const context = storedContext(rest.context);
  if (messages) context.conversation = Conversation.of(messages.map((message) => Content.of(message)));
  if (systemPrompt !== undefined) context.system = Content.of(systemPrompt);
  if (tools) context.tools = Content.of(tools);
  const hasContext = rest.context || messages || context.system || context.tools;
  const fields = {
    ...defined({ exitCode: exitCodeOf(input.result) }),
    ...snapshot(rest),
    origin: rest.origin ?? 'LIVE',
    createdAt: rest.createdAt ?? Date.now(),
  };
  const write = checkpointWrite(fields, own, hasContext ? context : undefined);
  const held = [...(write.contents ?? []), ...unstoredLinks(write.conversation).map((link) => link.message)];
  return { ...write, bytes: held.reduce((sum, content) => sum + (content.json?.length ?? 0), 0) };
}
