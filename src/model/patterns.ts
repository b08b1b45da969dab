import { canonicalJson, isRecord } from './json.ts';

/** `*` stands for any text. No regular expression is made, so no pattern can be slow. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** Whether a call's arguments include the wanted ones. A wanted string is a pattern, unless `exactly` is set. */
export function argsInclude(args: unknown, wanted: Record<string, unknown>, { exactly = false } = {}): boolean {
  const fits = (value: unknown, given: unknown): boolean =>
    !exactly && typeof value === 'string' && typeof given === 'string'
      ? matchesPattern(value, given)
      : canonicalJson(value) === canonicalJson(given);
  return (
    isRecord(args) && Object.entries(wanted).every(([key, value]) => Object.hasOwn(args, key) && fits(value, args[key]))
  );
}
