/** What one caller may ask of the service. Each is far above ordinary use. */
export const LIMITS = {
  /** A JSON body, or a WebSocket message. `POST /import` has limits of its own. */
  bodyBytes: 16 * 1024 * 1024,
  jsonDepth: 100,
  queryTokens: 4000,
  queryDepth: 20,
  /** The fields that a query can return, with every page taken as full. */
  queryCost: 100_000,
  answerCharacters: 64 * 1024 * 1024,
  /** How long a query works before it lets steps be written and other callers be answered. */
  querySliceMs: 10,
  pageSize: 500,
  subscriptions: 256,
  sockets: 256,
  /** A subscriber that takes nothing for this long is cut off. */
  subscriberStallMs: 30_000,
};

export type Limits = typeof LIMITS;
