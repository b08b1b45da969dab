import type { Feed } from '../src/app/changes.ts';
import type { ReadContext } from '../src/app/loaders.ts';
import type { Limits } from '../src/limits.ts';
import { UserError } from '../src/model/errors.ts';
import type { AnswerBudget } from './answer-budget.ts';

const READ_AHEAD = 64;

/** The part of a request's context that following needs. */
interface Subscriber extends ReadContext {
  budget: AnswerBudget;
  hangUp(): void;
}

export interface Change<T> {
  seq: number;
  item: T;
}

/**
 * A subscriber is only a position in the store's log. Nothing is pushed to it or queued for it: it reads on when
 * its transport asks for the next event. So it sees all in order and once, and a slow one holds up no other.
 */
export class Subscribers {
  count = 0;
  readonly #limits: Limits;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Takes one of the limited places. Whoever took it lowers `count` at the end. */
  admit(): void {
    const { subscriptions } = this.#limits;
    if (this.count >= subscriptions)
      throw new UserError('BUSY', `The service has reached its limit of ${subscriptions} subscriptions.`);
    this.count += 1;
  }

  follow<T>(context: Subscriber, after: number, { read, onChange, isDue }: Feed<T>): AsyncIterableIterator<Change<T>> {
    const { subscriberStallMs } = this.#limits;
    this.admit();

    let position = after;
    let delivered = after;
    let waiting: Change<T>[] = [];
    let changed = true;
    let loadersAreOld = false;
    let ended = false;
    let cutOff: UserError | undefined;
    let wake = (): void => {};
    let timer: NodeJS.Timeout | undefined;

    const stopListening = onChange(() => {
      changed = true;
      loadersAreOld = true;
      wake();
    });
    const end = (): void => {
      clearTimeout(timer);
      if (ended) return;
      ended = true;
      waiting = [];
      this.count -= 1;
      stopListening();
      context.gone.removeEventListener('abort', end);
      wake();
    };
    const stall = (): void => {
      end();
      const problem = `This subscriber read nothing for ${subscriberStallMs} ms, and was cut off.`;
      cutOff = new UserError('SUBSCRIBER_TOO_SLOW', `${problem} Subscribe again with after: "${delivered}".`);
      // It gets the reason if it reads on. If it does not, its connection goes too.
      timer = setTimeout(context.hangUp, 4 * subscriberStallMs).unref();
    };
    context.gone.addEventListener('abort', end);
    if (context.gone.aborted) end();

    const next = async (): Promise<IteratorResult<Change<T>>> => {
      clearTimeout(timer);
      while (!ended) {
        const change = waiting.shift();
        if (change) {
          if (loadersAreOld) context.loaders.clear();
          loadersAreOld = false;
          if (isDue && !(await isDue(change.item))) continue;
          if (ended) break;
          delivered = change.seq;
          context.budget.reset();
          timer = setTimeout(stall, subscriberStallMs).unref();
          return { done: false, value: change };
        }
        if (changed) {
          changed = false;
          const { items, scannedTo } = await read(position, READ_AHEAD);
          changed ||= scannedTo > position;
          position = scannedTo;
          waiting = ended ? [] : items;
          // What was loaded for the last items would otherwise pile up during a long catching up.
          loadersAreOld = true;
          // Catching up must not keep steps from being written.
          if (items.length > 0) await new Promise(setImmediate);
        } else {
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        }
      }
      if (cutOff) throw cutOff;
      return { done: true, value: undefined };
    };
    return {
      next: () =>
        next().catch((error: unknown) => {
          end();
          throw error;
        }),
      return: async () => {
        end();
        return { done: true, value: undefined };
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }
}
