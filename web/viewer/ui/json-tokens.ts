export interface Token {
  kind: 'key' | 'string' | 'literal' | 'mark';
  text: string;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;
const DEEPEST_INDENT = 20;

function isJsonContainer(text: string): boolean {
  try {
    return /^\s*[{[]/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/** Indents a JSON object or array. It works on the text, because parsing would round long numbers and merge equal keys. */
export function jsonTokens(text: string): Token[] | undefined {
  if (!isJsonContainer(text)) return undefined;
  const pieces = text.match(TOKEN) ?? [];
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return pieces.map((piece, at): Token => {
    if (piece.startsWith('"')) return { kind: pieces[at + 1] === ':' ? 'key' : 'string', text: piece };
    if (piece === '{' || piece === '[') depth++;
    if (piece === '}' || piece === ']') {
      depth--;
      return { kind: 'mark', text: newLine() + piece };
    }
    if (piece === '{' || piece === '[' || piece === ',') return { kind: 'mark', text: piece + newLine() };
    if (piece === ':') return { kind: 'mark', text: ': ' };
    return { kind: /^[{[]/.test(piece) ? 'mark' : 'literal', text: piece };
  });
}
