import type { Span } from './spans.ts';
import { countUpTo } from './spans.ts';

/** A shorter value, or a plain word, is hidden only where its surroundings give it away. */
export const MIN_LENGTH = 8;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;

const HASH_BITS = 24;
/** Takes in a character, and pushes out the one that came `MIN_LENGTH` before it. */
const roll = (hash: number, code: number): number => ((hash << (HASH_BITS / MIN_LENGTH)) ^ code) & (2 ** HASH_BITS - 1);

/**
 * Finds the repeats of secrets. A rolling hash rules out nearly every place in a text, and a binary search settles
 * the rest, so the time hardly depends on how many secrets there are, or on how alike they start.
 */
export class KnownSecrets {
  readonly #secrets = new Set<string>();
  /** A bit for the hash of each secret's first characters. */
  readonly #starts = new Uint8Array(2 ** HASH_BITS / 8);
  #sorted: string[] | undefined;
  #longest = 0;

  add(secret: string): void {
    if (secret.length < MIN_LENGTH || PLAIN_WORD.test(secret) || this.#secrets.has(secret)) return;
    // A slice would keep its whole text alive.
    this.#secrets.add(structuredClone(secret));
    let hash = 0;
    for (let at = 0; at < MIN_LENGTH; at += 1) hash = roll(hash, secret.charCodeAt(at));
    this.#starts[hash >> 3] = (this.#starts[hash >> 3] ?? 0) | (1 << (hash & 7));
    this.#longest = Math.max(this.#longest, secret.length);
    this.#sorted = undefined;
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#secrets.size === 0) return spans;
    for (let at = 0, hash = 0; at < text.length; at += 1) {
      hash = roll(hash, text.charCodeAt(at));
      const start = at + 1 - MIN_LENGTH;
      if (start < 0 || !((this.#starts[hash >> 3] ?? 0) & (1 << (hash & 7)))) continue;
      const secret = this.#longestPrefixOf(text.slice(start, start + this.#longest));
      if (secret) spans.push([start, start + secret.length]);
    }
    return spans;
  }

  /** If the secret that sorts just before the text is no prefix of it, any that is lies within what the two share. */
  #longestPrefixOf(text: string): string | undefined {
    this.#sorted ??= [...this.#secrets].sort();
    for (let rest = text; rest.length >= MIN_LENGTH; ) {
      const nearest = this.#sorted[countUpTo(this.#sorted, rest) - 1];
      if (nearest === undefined || rest.startsWith(nearest)) return nearest;
      let shared = 0;
      while (nearest[shared] === rest[shared]) shared += 1;
      rest = rest.slice(0, shared);
    }
    return undefined;
  }
}
