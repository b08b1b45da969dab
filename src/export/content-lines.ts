import type { ContextRef } from '../model/checkpoint.ts';
import { Content, Conversation } from '../recording/content.ts';
import type { ContentSource } from '../store/contracts/reader.ts';

const PAGE = 500;
/** How far back from the end of the last conversation the next one is first expected to part from it. */
const NEARBY = 32;

/** Gives the value to write in place of a recorded one: the same value where it has nothing to hide. */
export type Filter = <T>(value: T) => T | Promise<T>;

/** A line that was written. Its number stands in for the hash, from which a short secret could be guessed. */
export interface Written {
  id: number;
  isRedacted: boolean;
}

type Lines<Result> = AsyncGenerator<string, Result>;

export const lineOf = (row: object): string => `${JSON.stringify(row)}\n`;

/** Writes each piece of content and each link of a conversation once, ahead of the first line that names it. */
export class ContentLines {
  readonly #source: ContentSource;
  readonly #filter: Filter;
  readonly #move: <T>(value: T) => T;
  readonly #contents = new Map<string, Written>();
  readonly #links = new Map<string | undefined, Written>();
  /** The link hashes of the conversation that was written last. */
  readonly #path: (string | undefined)[] = [];

  /** `move` renames paths, which loses nothing, and so does not count as redacting. */
  constructor(source: ContentSource, filter: Filter, move: <T>(value: T) => T) {
    this.#move = move;
    this.#source = source;
    this.#filter = filter;
  }

  /** Content that the store has lost gets a number and no line, which tells the importer of the loss. */
  async *content(hash: string, trim = (value: unknown): unknown => value): Lines<Written> {
    const known = this.#contents.get(hash);
    if (known) return known;
    const written = { id: this.#contents.size + 1, isRedacted: false };
    this.#contents.set(hash, written);
    const [json] = await this.#source.contents([hash]);
    if (json === undefined) return written;
    const recorded: unknown = JSON.parse(json);
    const moved = this.#move(trim(recorded));
    const value = await this.#filter(moved);
    written.isRedacted = value !== moved;
    yield `{"type":"content","id":${written.id},"value":${value === recorded ? json : JSON.stringify(value)}}\n`;
    return written;
  }

  /** For content that the store does not have. `key` names it, as a hash would. */
  async *added(key: string, value: unknown): Lines<number> {
    const id = this.#contents.size + 1;
    this.#contents.set(key, { id, isRedacted: false });
    yield lineOf({ type: 'content', id, value: await this.#filter(this.#move(value)) });
    return id;
  }

  async *conversation(ref: ContextRef): Lines<Written | undefined> {
    if (!ref.messages || this.#links.has(ref.messages)) return this.#links.get(ref.messages);
    const tail = await this.#tailOf(ref);
    // No link has this number, so here too the importer sees the loss.
    if (!tail) return { id: 0, isRedacted: false };
    this.#path.length = ref.length - tail.length;
    for (const { link, message } of tail) {
      const parent = this.#links.get(this.#path.at(-1));
      this.#path.push(link);
      if (this.#links.has(link)) continue;
      const content = yield* this.content(message);
      const id = this.#links.size + 1;
      this.#links.set(link, { id, isRedacted: content.isRedacted || parent?.isRedacted === true });
      yield lineOf({ type: 'link', id, parent: parent?.id, message: content.id });
    }
    return this.#links.get(ref.messages);
  }

  /** The links that lead from the last conversation to this one. Most add a message or two, so that is tried first. */
  async #tailOf(ref: ContextRef): Promise<{ link: string | undefined; message: string }[] | undefined> {
    const shared = Math.min(this.#path.length, ref.length - 1);
    for (const start of new Set([shared, Math.max(0, shared - NEARBY), 0])) {
      let chain = Conversation.stored({ messages: this.#path[start - 1], length: start });
      const tail = [];
      for (let from = start; from < ref.length; from += PAGE) {
        for (const hash of await this.#source.messageHashes(ref, from, Math.min(from + PAGE, ref.length))) {
          chain = chain.with(Content.stored(hash));
          tail.push({ link: chain.hash, message: hash });
        }
      }
      if (chain.hash === ref.messages) return tail;
    }
    return undefined;
  }
}
