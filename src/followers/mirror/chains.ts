import { LRUCache } from 'lru-cache';
import type { ContextRef } from '../../model/checkpoint.ts';
import { linkHashOf } from '../../recording/content.ts';
import type { ContentSource } from '../../store/contracts/reader.ts';

const REMEMBERED_SESSIONS = 200;
/** How far back a conversation is tried to have parted from the last: results that come out of order, then anywhere. */
const STEPS_BACK = [0, 32, Infinity];

export interface Link {
  hash: string;
  parent: string | undefined;
  message: string;
}

/** Remembers each session's last conversation, so that only the links that were added to it have to be read. */
export class Chains {
  readonly #source: ContentSource;
  readonly #last = new LRUCache<string, string[]>({ max: REMEMBERED_SESSIONS });

  constructor(source: ContentSource) {
    this.#source = source;
  }

  /** The links that the session's last conversation did not have. Undefined if this one is lost. */
  async newLinks(session: string, ref: ContextRef): Promise<Link[] | undefined> {
    const chain = this.#last.get(session) ?? [];
    if (chain[ref.length - 1] === ref.messages) return [];
    for (const start of new Set(STEPS_BACK.map((back) => Math.max(0, Math.min(chain.length, ref.length) - back)))) {
      let parent = chain[start - 1];
      const links = (await this.#source.messageHashes(ref, start, ref.length)).map((message) => {
        const link = { hash: linkHashOf(parent, message), parent, message };
        parent = link.hash;
        return link;
      });
      if (links.at(-1)?.hash !== ref.messages) continue;
      const added = links.filter(({ hash }, at) => hash !== chain[start + at]);
      chain.length = start;
      for (const { hash } of links) chain.push(hash);
      this.#last.set(session, chain);
      return added;
    }
    return undefined;
  }
}
