/** The words of a tool's name or an argument's key, in lower case: `getUserDetails` and `get_user_details` have the same. */
export const wordsOfName = (name: string): string[] =>
  name
    .split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** The words of a text, in lower case. An address, a path, a date or a figure is one word. */
export const wordsOfText = (text: string): string[] =>
  text.toLowerCase().match(/[\p{L}\p{N}]+(?:[-_.,:@/][\p{L}\p{N}]+)*/gu) ?? [];

/** Matches wherever one of the patterns does. */
export const anyOf = (patterns: readonly RegExp[], flags?: string): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);

/** The lines that say something, without the space around them. */
export const filledLines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);
