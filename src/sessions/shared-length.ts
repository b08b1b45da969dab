import type { ContextRef } from '../model/checkpoint.ts';
import { Content, Conversation } from '../recording/content.ts';
import type { ContentSource } from '../store/contracts/reader.ts';

/** How many messages two contexts start with alike. */
export async function sharedLength(
  source: ContentSource,
  earlier: ContextRef | undefined,
  later: ContextRef | undefined,
): Promise<number> {
  if (!earlier || !later) return 0;
  // Mostly the later one only adds messages, and then those alone need looking up.
  const added = await source.messageHashes(later, earlier.length, later.length);
  const extended = added.reduce((chain, hash) => chain.with(Content.stored(hash)), Conversation.stored(earlier));
  if (extended.hash === later.messages) return earlier.length;
  const length = Math.min(earlier.length, later.length);
  const [a, b] = await Promise.all([source.messageHashes(earlier, 0, length), source.messageHashes(later, 0, length)]);
  const parting = a.findIndex((hash, at) => hash !== b[at]);
  return parting < 0 ? length : parting;
}
