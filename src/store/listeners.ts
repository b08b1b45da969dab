import { messageOf } from '../model/errors.ts';
import type { Logger } from '../util/logger.ts';

/** Those who want to hear of a store's changes. One that throws does not keep the rest from hearing. */
export class Listeners {
  readonly #listeners = new Set<() => void>();
  readonly #logger: Logger;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  tell(): void {
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        this.#logger.warn(`A listener to the store failed: ${messageOf(error)}`);
      }
    }
  }
}
