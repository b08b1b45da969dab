/** Writes a recorded conversation as a transcript that Claude Code can resume, so that a fork needs no file of the source's. */
import { randomUUID } from 'node:crypto';
import { release, type as systemName } from 'node:os';
import { ATTACHMENT, blockForClaude } from '../../../../src/model/claude-code.ts';
import { defined, isRecord, type JsonObject } from '../../../../src/model/json.ts';
import { blocksOf, isBrokenOff, type Message, requestedCalls, textOf } from '../../../../src/model/message.ts';

export interface Conversation {
  systemPrompt: string | undefined;
  tools: unknown[];
  messages: Message[];
}

/** The run of the program that will read the transcript. */
export interface Reader {
  /** As its `--model` names it. */
  model: string;
  cwd: string;
}

/** The program adds this tool by itself. */
const PLACEHOLDER = 'DeferredToolPlaceholder';
const SKILL_BODY = /^(Launching skill: .*)\n+(Base directory for this skill: [\s\S]*)$/;
/** A kind of reminder from which the program concludes nothing. */
const INERT = { type: 'total_tokens_reminder', text: '' };
const NO_TOKENS = { input_tokens: 0, output_tokens: 0 };

const attachmentOf = ({ customType, attachment }: Message): JsonObject | undefined =>
  customType === ATTACHMENT && isRecord(attachment) ? attachment : undefined;

/** What the program has told the model under this type of reminder, oldest first. */
export const attachmentsOf = (messages: Message[], type: string): JsonObject[] =>
  messages.map(attachmentOf).filter((attachment): attachment is JsonObject => attachment?.type === type);

/** The tools in the form of a request, with those that `ToolSearch` has loaded in the conversation. */
export function toolsOf({ tools, messages }: Pick<Conversation, 'tools' | 'messages'>): JsonObject[] {
  const loaded = messages.flatMap(({ details }) =>
    isRecord(details) && Array.isArray(details.tools) ? details.tools : [],
  );
  const byName = new Map<unknown, JsonObject>();
  for (const tool of [...loaded.filter((one) => isRecord(one) && one.defer_loading), ...tools].filter(isRecord)) {
    const { name, description = '', parameters, input_schema = parameters ?? { type: 'object' }, defer_loading } = tool;
    if (name !== PLACEHOLDER) byName.set(name, defined({ name, description, input_schema, defer_loading }));
  }
  return [...byName.values()];
}

/** The last row is where the program is to resume. */
export function transcriptOf(conversation: Conversation, reader: Reader): JsonObject[] {
  const { systemPrompt = '', messages } = conversation;
  // The program sends a snapshot's prompt and definitions as they are, in place of those that it would make today.
  const tools = toolsOf(conversation)
    .filter(({ defer_loading }) => !defer_loading)
    .map((schema) => ({ name: schema.name, description: schema.description, schema }));
  const snapshot = { type: 'attachment', attachment: { type: 'prompt_snapshot', systemPrompt: [systemPrompt], tools } };
  const sent = messages.filter(({ excludeFromContext, stopReason }) => !excludeFromContext && !isBrokenOff(stopReason));
  const asked = new Set<unknown>(sent.flatMap(requestedCalls).map(({ id }) => id));
  const rows = sent
    .filter(({ role, toolCallId }) => role !== 'toolResult' || asked.has(toolCallId))
    .flatMap((message) => rowsOf(message, reader));
  const [sessionId, timestamp] = [randomUUID(), new Date().toISOString()];
  let parentUuid: string | null = null;
  return [snapshot, ...rows].map((row) => {
    const linked = { ...row, uuid: randomUUID(), parentUuid, sessionId, timestamp };
    parentUuid = linked.uuid;
    return linked;
  });
}

const userRow = (content: unknown): JsonObject => ({ type: 'user', message: { role: 'user', content } });

const sentBlocks = (message: Message): JsonObject[] =>
  blocksOf(message)
    .filter(({ type, text, thinkingSignature }) => (type === 'thinking' ? thinkingSignature : text !== ''))
    .map(blockForClaude);

/** The program keeps a lone text as a string. */
const plain = (blocks: JsonObject[]): unknown =>
  blocks.length === 1 && blocks[0]?.type === 'text' ? blocks[0].text : blocks;

function rowsOf(message: Message, reader: Reader): JsonObject[] {
  const attachment = attachmentOf(message);
  if (attachment) return attachmentRows(message, attachment, reader);
  if (message.role === 'toolResult') return resultRows(message);
  const content = sentBlocks(message);
  if (content.length === 0) return [];
  if (message.role !== 'assistant') return [userRow(plain(content))];
  const { model = reader.model } = message;
  const stop_reason = requestedCalls(message).length > 0 ? 'tool_use' : 'end_turn';
  const answer = {
    id: randomUUID(),
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason,
    usage: NO_TOKENS,
  };
  return [{ type: 'assistant', message: answer }];
}

function resultRows(result: Message): JsonObject[] {
  const { toolCallId, toolName, isError } = result;
  const blocks = sentBlocks(result);
  const [, launched, body] = (toolName === 'Skill' && SKILL_BODY.exec(textOf(result))) || [];
  const answer = {
    tool_use_id: toolCallId,
    type: 'tool_result',
    content: launched ?? (String(toolName).startsWith('mcp__') && !isError ? blocks : plain(blocks)),
    ...((isError === true || toolName === 'Bash') && { is_error: isError === true }),
  };
  // A skill's text follows its result as a message of its own.
  return [userRow([answer]), ...(body ? [{ ...userRow([{ type: 'text', text: body }]), isMeta: true }] : [])];
}

/**
 * The model gets a reminder's recorded text. The program reads its fields, and would announce how its own run differs
 * from them: that the skills are gone, or that it is another day. So they are made to agree, or to say nothing.
 */
function attachmentRows(message: Message, attachment: JsonObject, { model, cwd }: Reader): JsonObject[] {
  const rendered = blocksOf(message).flatMap(({ text }) => (text ? { content: text } : []));
  const row = (fields: JsonObject): JsonObject[] => [
    {
      type: 'attachment',
      attachment: fields,
      ...(rendered.length > 0 && { rendered, renderedRole: message.renderedRole }),
    },
  ];
  const { type, snapshot, identity } = attachment;
  if (type === 'environment' && isRecord(snapshot)) {
    const osVersion = process.platform === 'win32' ? snapshot.osVersion : `${systemName()} ${release()}`;
    return row({ ...attachment, snapshot: { ...snapshot, workingDirectory: cwd, osVersion } });
  }
  // Another model is told its own name by the program.
  if (type === 'model') return isRecord(identity) && identity.modelId === model ? row(attachment) : [];
  if (type === 'date') return row({ ...attachment, date: new Date().toLocaleDateString('sv') });
  if (type === 'session_context') return row(attachment);
  return rendered.length > 0 ? row(INERT) : [];
}
