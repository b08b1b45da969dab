import type { Services } from '../src/app/services.ts';
import type { Caller } from '../src/http/access.ts';
import type { AnswerBudget } from './answer-budget.ts';
import type { Loaders } from './loaders.ts';
import type { Subscribers } from './subscribers.ts';

/** What a transport knows of one request. */
export interface Connection {
  caller: Caller;
  /** Aborts when the client has gone. */
  gone: AbortSignal;
  /** Ends the connection of a subscriber that has stopped reading. */
  hangUp(): void;
}

export interface Context extends Connection {
  services: Services;
  subscribers: Subscribers;
  loaders: Loaders;
  budget: AnswerBudget;
}
