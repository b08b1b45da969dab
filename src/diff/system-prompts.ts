import { withoutSessionIds } from '../model/openclaw-prompts.ts';
import { Content } from '../recording/content.ts';

/** Gives system prompts keys that are equal where the prompts are, the ids of their sessions aside. */
export class SystemPrompts {
  readonly #keysByHash = new Map<string, string>();
  readonly #textsByKey = new Map<string, string>();
  readonly #textsByHash: ReadonlyMap<string, string>;

  constructor(textsByHash: ReadonlyMap<string, string>) {
    this.#textsByHash = textsByHash;
  }

  /** A prompt whose text is not at hand goes by its stored hash. */
  keyOfHash(hash: string | undefined): string | undefined {
    if (hash === undefined) return undefined;
    const text = this.#textsByHash.get(hash);
    return this.#keysByHash.get(hash) ?? (text === undefined ? hash : this.#add(hash, text));
  }

  keyOfText(text: string): string {
    const { hash } = Content.of(text);
    return this.#keysByHash.get(hash) ?? this.#add(hash, text);
  }

  textOf(key: string): string | undefined {
    return this.#textsByKey.get(key);
  }

  #add(hash: string, text: string): string {
    const comparable = withoutSessionIds(text);
    const key = Content.of(comparable).hash;
    this.#keysByHash.set(hash, key);
    this.#textsByKey.set(key, comparable);
    return key;
  }
}
