/** Reads a JSON object that the user typed. Throws, with `subject` in the words, if it would not arrive as typed. */
export function parseObject(text: string, subject: string): object {
  let value: unknown;
  let hasLongNumber = false;
  try {
    value = JSON.parse(text, (_key, item: unknown) => {
      hasLongNumber ||= typeof item === 'number' && Math.abs(item) > Number.MAX_SAFE_INTEGER;
      return item;
    });
  } catch (error) {
    throw new Error(`${subject} are not valid JSON: ${(error as Error).message}`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Error(`${subject} must be a JSON object, such as {"path": "notes.md"}.`);
  }
  if (hasLongNumber) {
    throw new Error(
      `${subject} hold a number past ${Number.MAX_SAFE_INTEGER}, which would be rounded. Put it in quotes.`,
    );
  }
  return value;
}
