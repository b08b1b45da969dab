import { hash } from 'node:crypto';
import type { ContextRef } from '../model/checkpoint.ts';
import { jsonOfConstant, toJson } from '../model/json.ts';

/** 132 bits of SHA-256. */
export const hashOf = (text: string | Buffer): string => hash('sha256', text, 'base64url').slice(0, 22);

/** Of the link that adds a message to a conversation, or starts one. */
export const linkHashOf = (parent: string | undefined, message: string): string => hashOf(`${parent ?? ''}+${message}`);

const MAX_RECURRING = 4;
/** The latest used comes first. */
let recurring: { json: string; hash: string }[] = [];

const hashesOfConstants = new WeakMap<object, string>();

const constantJsonOf = (value: unknown): string | undefined =>
  typeof value === 'object' && value !== null ? jsonOfConstant(value) : undefined;

/** A JSON value named by its hash. It holds its text only until the store has it. */
export class Content {
  readonly hash: string;
  json: string | undefined;
  /** The length of its text, unless it shares that with an earlier one, and so takes no further memory. */
  readonly weight: number;

  private constructor(contentHash: string, json: string | undefined, isRepeat = false) {
    this.hash = contentHash;
    this.json = json;
    this.weight = isRepeat ? 0 : (json?.length ?? 0);
  }

  static of(value: unknown): Content {
    const constantJson = constantJsonOf(value);
    const known = constantJson && hashesOfConstants.get(value as object);
    if (known) return new Content(known, constantJson, true);
    const json = constantJson ?? toJson(value);
    const content = new Content(hashOf(json), json);
    if (constantJson) hashesOfConstants.set(value as object, content.hash);
    return content;
  }

  /** For what comes again with each turn, such as the tool list: comparing its text is quicker than hashing it. */
  static ofRecurring(value: unknown): Content {
    const parts = Array.isArray(value) ? Array.from(value, constantJsonOf) : [undefined];
    const json = parts.includes(undefined) ? toJson(value) : `[${parts.join(',')}]`;
    const known = recurring.find((each) => each.json === json);
    const latest = known ?? { json, hash: hashOf(json) };
    recurring = [latest, ...recurring.filter((each) => each !== known)].slice(0, MAX_RECURRING);
    return new Content(latest.hash, latest.json, known !== undefined);
  }

  static stored(contentHash: string): Content {
    return new Content(contentHash, undefined);
  }
}

/**
 * A list of messages as the last link of a hash chain, so that adding a message costs the same at any length,
 * and conversations that start alike share their start.
 */
export class Conversation {
  static readonly EMPTY = new Conversation(undefined, 0);

  readonly hash: string | undefined;
  readonly length: number;
  /** What the store has yet to write. Letting go of it frees the whole chain behind this link. */
  unstored: { parent: Conversation; message: Content } | undefined;

  private constructor(linkHash: string | undefined, length: number) {
    this.hash = linkHash;
    this.length = length;
  }

  static stored(ref: Pick<ContextRef, 'messages' | 'length'> | undefined): Conversation {
    return ref?.messages ? new Conversation(ref.messages, ref.length) : Conversation.EMPTY;
  }

  static of(messages: readonly Content[]): Conversation {
    return messages.reduce<Conversation>((chain, message) => chain.with(message), Conversation.EMPTY);
  }

  with(message: Content): Conversation {
    const next = new Conversation(linkHashOf(this.hash, message.hash), this.length + 1);
    next.unstored = { parent: this, message };
    return next;
  }
}

/** The links that the store has yet to write, last first. */
export function* unstoredLinks(tip: Conversation | undefined): Generator<UnstoredLink> {
  for (let link = tip; link?.unstored && link.hash !== undefined; ) {
    const { parent, message } = link.unstored;
    yield { link, hash: link.hash, parent, message };
    link = parent;
  }
}

export interface UnstoredLink {
  link: Conversation;
  hash: string;
  parent: Conversation;
  message: Content;
}

/** Lets go of the text that the store now has. */
export function markStored({
  contents = [],
  conversation,
}: {
  contents?: Content[];
  conversation?: Conversation;
}): void {
  for (const content of contents) content.json = undefined;
  for (const { link, message } of unstoredLinks(conversation)) {
    message.json = undefined;
    link.unstored = undefined;
  }
}

/** Everything that a model is given. */
export interface Context {
  system?: Content;
  tools?: Content;
  conversation: Conversation;
}

export function refOf({ system, tools, conversation }: Context): ContextRef {
  return { system: system?.hash, tools: tools?.hash, messages: conversation.hash, length: conversation.length };
}

export function storedContext(ref: ContextRef | undefined): Context {
  return {
    system: ref?.system ? Content.stored(ref.system) : undefined,
    tools: ref?.tools ? Content.stored(ref.tools) : undefined,
    conversation: Conversation.stored(ref),
  };
}
