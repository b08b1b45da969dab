import type { Span } from './spans.ts';

const EDGE = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** Longer than any key, with a file's name before each of its lines. */
const MAX_KEY = 32 * 1024;
const BODY = /[A-Za-z\d+/]{32}/;
/** A line of a key ends in base64, whatever `grep`, a diff or a log has put before it. */
const BODY_LINE = /(?:[A-Za-z\d+/]{16}|[A-Za-z\d+/]=)={0,2}(?:\\n)?["', +]{0,4}\r?$/;
const HEADER_LINE = /(?:Proc-Type|DEK-Info|Version|Comment): |^\W*$|[:-]\d+[:-]\s*$/;

/** How far the lines of a key reach into these lines, the first of which is shared with the key's edge. */
function reach(lines: string[]): number {
  let length = -1;
  let reached = 0;
  for (const [at, line] of lines.entries()) {
    length += line.length + 1;
    if (BODY_LINE.test(line.slice(-32))) reached = length;
    else if (at > 0 && (reached > 0 || !HEADER_LINE.test(line))) break;
  }
  return reached;
}

/** Where such a key ends is told from the reading of the text that has real line breaks. */
const isEscaped = (line = ''): boolean => /\\n\w/.test(line);

/** Whole keys, and those that `head`, `tail` or a limit on output has left with one edge. */
export function privateKeySpans(text: string): Span[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const edges = [...text.matchAll(EDGE)];
  return edges.flatMap((edge, at): Span[] => {
    const start = edge.index;
    const end = start + edge[0].length;
    if (edge[1] === 'END') {
      const previous = edges[at - 1];
      if (previous?.[1] === 'BEGIN' && start - previous.index < MAX_KEY) return [];
      const lines = text.slice(Math.max(previous?.index ?? 0, start - MAX_KEY), start).split('\n');
      if (isEscaped(lines.at(-1))) return [];
      // The last line of a key can be too short to tell.
      const short = lines.length > 2 ? lines.splice(-2).join('\n').length + 1 : 0;
      const length = reach(['', ...lines.reverse()]) - 1;
      if (length > 0) return [[start - short - length, end]];
      return BODY.test(text.slice(start - short, start)) ? [[start - short, end]] : [];
    }
    const next = edges[at + 1];
    const body = text.slice(end, Math.min(next?.index ?? text.length, end + MAX_KEY));
    const isWhole = next?.[1] === 'END' && next.index === end + body.length;
    if (isWhole) return BODY.test(body) || reach(body.split('\n')) > 0 ? [[start, next.index + next[0].length]] : [];
    const lines = body.split('\n');
    const length = isEscaped(lines[0]) ? 0 : reach(lines);
    return length > 0 ? [[start, end + length]] : [];
  });
}
