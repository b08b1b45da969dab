/** `*` stands for any text, and `\*` for a star. No regular expression is made, so no pattern can be slow. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (pattern === text) return true;
  if (!pattern.includes('*')) return false;
  const [first = '', ...middle] = pattern.split(/(?<!\\)\*/).map((part) => part.replaceAll('\\*', '*'));
  const last = middle.pop();
  if (last === undefined) return first === text;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
