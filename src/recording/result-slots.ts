import type { Content, Conversation } from './content.ts';

/** The places of one output's results in the conversation. They stand in the order of the calls, whichever finishes first. */
export class ResultSlots {
  readonly #callIds: readonly string[];
  readonly #results: (Content | undefined)[] = [];
  /** The conversation up to and with the output. */
  #base: Conversation;
  /** The same, with the results so far. */
  #tip: Conversation;

  constructor(base: Conversation, callIds: readonly string[]) {
    this.#base = base;
    this.#tip = base;
    this.#callIds = callIds;
  }

  /** The conversation with the result in its place. If something else was added since, or no call is waiting, that is the end. */
  fill(conversation: Conversation, toolCallId: string, result: Content): Conversation {
    const results = this.#results;
    const place = this.#callIds.findIndex((id, at) => id === toolCallId && !results[at]);
    if (conversation !== this.#tip || place < 0) return conversation.with(result);
    const isLast = place >= results.length;
    results[place] = result;
    this.#tip = isLast
      ? conversation.with(result)
      : results.reduce<Conversation>((chain, each) => (each ? chain.with(each) : chain), this.#base);
    return this.#tip;
  }

  /** Follows the conversation into an edited copy of the same length. `upTo` gives the copy's first messages. */
  moveTo(old: Conversation, edited: Conversation, upTo: (length: number) => Conversation): void {
    if (old !== this.#tip) return;
    this.#base = upTo(this.#base.length);
    this.#tip = edited;
  }
}
