import { canonicalJson } from '../../model/json.ts';
import { isBrokenOff, type Message, requestedCalls, textOf } from '../../model/message.ts';
import type { StoredMessage } from '../../store/reading.ts';

export interface Histories {
  /** The source's conversation before the host built it anew, and after. */
  previous: StoredMessage[];
  rebuilt: StoredMessage[];
  /** The fork's, which has a message in each place of `previous`, and those that the user added. */
  own: StoredMessage[];
  added: ReadonlySet<string>;
}

/** What stays the same when the host writes a message again, with a new timestamp. */
const identityOf = (message: Message): string =>
  canonicalJson([message.role, message.toolCallId, textOf(message), requestedCalls(message)]);

/**
 * The source's rebuilt conversation, with the fork's changes made again. It is not `whole` if a change found no
 * place there, as when a compaction has summarised the original.
 */
export function rebase({ previous, rebuilt, own, added }: Histories): { messages: Message[]; whole: boolean } {
  const parting = previous.findIndex(({ hash }, at) => hash !== rebuilt[at]?.hash);
  if (parting < 0)
    return { messages: [...own, ...rebuilt.slice(previous.length)].map(({ message }) => message), whole: true };

  const aligned = own.filter(({ hash }) => !added.has(hash));
  const messages = rebuilt.map(({ message }, at) => (at < parting ? aligned[at]?.message : undefined) ?? message);
  // Call ids and texts repeat, and what the host keeps is the end. So equal messages are paired from the end.
  const places = Map.groupBy(rebuilt.keys().drop(parting), (at) => identityOf(messages[at] as Message));
  let whole = aligned.length === previous.length;
  for (const [at, original] of [...previous.entries()].slice(parting).reverse()) {
    const place = places.get(identityOf(original.message))?.pop();
    const mine = aligned[at];
    if (!mine || mine.hash === original.hash) continue;
    if (place === undefined) whole = false;
    else messages[place] = mine.message;
  }
  return { messages: [...messages, ...own.filter(({ hash }) => added.has(hash)).map(({ message }) => message)], whole };
}

/** The conversation as it was before a model call that broke off. */
export function beforeFailure(conversation: readonly StoredMessage[]): Message[] {
  const messages = conversation.map(({ message }) => message);
  return isBrokenOff(messages.at(-1)?.stopReason) ? messages.slice(0, -1) : messages;
}
