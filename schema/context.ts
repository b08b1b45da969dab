import type { Loaders } from '../src/app/loaders.ts';
import type { AppContext } from '../src/app/services.ts';
import type { AnswerBudget } from './answer-budget.ts';
import type { Subscribers } from './subscribers.ts';

/** What a transport knows of one request. */
export interface Connection extends Pick<AppContext, 'caller' | 'gone'> {
  /** Ends the connection of a subscriber that has stopped reading. */
  hangUp(): void;
}

export interface Context extends AppContext, Connection {
  subscribers: Subscribers;
  loaders: Loaders;
  budget: AnswerBudget;
}
