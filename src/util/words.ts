/** The words of a tool's name or an argument's key, in lower case: `getUserDetails` and `get_user_details` have the same. */
export const wordsOfName = (name: string): string[] =>
  name
    .split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
