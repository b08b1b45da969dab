import {
  type Checkpoint,
  type CheckpointHeader,
  CONTENT_FIELDS,
  type ContextRef,
  type ExpandedContext,
} from '../model/checkpoint.ts';
import { UserError } from '../model/errors.ts';
import { stringOf } from '../model/json.ts';
import type { Message } from '../model/message.ts';
import type { ContentSource } from './contracts/reader.ts';

/** The value under each hash: undefined where there is no hash, or its content is lost. */
export async function readValues(source: ContentSource, hashes: readonly (string | undefined)[]): Promise<unknown[]> {
  const unique = [...new Set(hashes)].filter((hash) => hash !== undefined);
  const found = await source.values(unique);
  const values = new Map<string | undefined, unknown>(unique.map((hash, at) => [hash, found[at]]));
  return hashes.map((hash) => values.get(hash));
}

/** Gives each checkpoint its own step's content. Content that is lost is named in `lossy`. */
export async function withContent(source: ContentSource, headers: readonly CheckpointHeader[]): Promise<Checkpoint[]> {
  const checkpoints: Checkpoint[] = headers.map((header) => ({ ...header }));
  const wanted = checkpoints.flatMap((checkpoint) =>
    CONTENT_FIELDS.filter((field) => checkpoint.refs?.[field]).map((field) => ({ checkpoint, field })),
  );
  const values = await readValues(
    source,
    wanted.map(({ checkpoint, field }) => checkpoint.refs?.[field]),
  );
  for (const [at, { checkpoint, field }] of wanted.entries()) {
    if (values[at] === undefined) checkpoint.lossy = [...(checkpoint.lossy ?? []), field];
    else checkpoint[field] = values[at];
  }
  return checkpoints;
}

export const lostContent = (): UserError =>
  new UserError('UNAVAILABLE', 'Part of this context is missing from the store, as can happen after a power cut.');

export interface StoredMessage {
  hash: string;
  message: Message;
}

/** The context's messages from `start` up to `end`. Throws rather than give a conversation with a hole in it. */
export async function readMessages(
  source: ContentSource,
  ref: ContextRef | undefined,
  start = 0,
  end = ref?.length ?? 0,
): Promise<StoredMessage[]> {
  if (!ref) return [];
  const hashes = await source.messageHashes(ref, start, end);
  const messages = await source.values(hashes);
  if (hashes.length < end - start || messages.includes(undefined)) throw lostContent();
  return hashes.map((hash, at) => ({ hash, message: messages[at] as Message }));
}

export async function expandContext(source: ContentSource, ref: ContextRef | undefined): Promise<ExpandedContext> {
  const [systemPrompt, tools] = await readValues(source, [ref?.system, ref?.tools]);
  if ((ref?.system && systemPrompt === undefined) || (ref?.tools && tools === undefined)) throw lostContent();
  return {
    systemPrompt: stringOf(systemPrompt),
    tools: Array.isArray(tools) ? tools : [],
    messages: (await readMessages(source, ref)).map((stored) => stored.message),
  };
}
