import type { Origin } from './generated/graphql.ts';

/** What a step of a fork rests on, in the words that every front end shows. */
export type Basis =
  | 'inherited'
  | 'replayed'
  | 'live'
  | 'edited'
  | 'reused'
  | 'stale'
  | 'missed'
  | 'mocked'
  | 'forbidden'
  | 'isolated'
  | 'really run';

export interface ToolCallFacts {
  origin: Origin;
  executed: boolean;
  isolated: boolean;
  stale: boolean;
  miss?: object | null;
}

export const basisOfOrigin = (origin: Origin): Basis => origin.toLowerCase() as Lowercase<Origin>;

/** An effect comes first, and then a doubt about the result. */
export function basisOfToolCall({ origin, executed, isolated, stale, miss }: ToolCallFacts): Basis {
  if (executed) return isolated ? 'isolated' : 'really run';
  if (stale) return 'stale';
  if (miss) return 'missed';
  return origin === 'REPLAYED' ? 'reused' : basisOfOrigin(origin);
}
