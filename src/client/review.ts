/** A review reads many short turns with a cheap model, so it needs far less than an experiment. */
export const REVIEW_BUDGET = { maxTokens: 1_000_000, maxCost: 1 };
export const DEFAULT_REVIEW_TURNS = 50;
export const MAX_PLANNED_TURNS = 1000;
/** One request reads at most this many, so that it ends well within a client's time limit. */
export const MAX_REVIEWED_AT_ONCE = 20;

/** Where a mark's quote stands, by the API's names. */
export const QUOTE_PLACES = {
  NEXT_MESSAGE: 'From the user, next',
  REPLY: 'In the reply',
  RESULT: "In a tool's result",
  PROMPT: 'In the prompt',
};
