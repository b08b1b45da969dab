import type { CheckpointHeader } from '../model/checkpoint.ts';
import { resultText, textOf } from '../model/message.ts';
import type { SearchHit } from './contracts/search.ts';

type Field = SearchHit['field'];
export type Match = Pick<SearchHit, 'snippet' | 'matchStart' | 'matchLength'>;

export interface Piece {
  key: string;
  /** Its place in its text, from 0. */
  n: number;
  text: string;
}

/** Long text is indexed in pieces, so that no insert holds the event loop. */
const PIECE_LENGTH = 16 * 1024;
/** Pieces overlap by this much, and no more of a query is looked up, so one piece always holds all its trigrams. */
export const OVERLAP = 64;
const SNIPPET_MARGIN = 60;
/** How far back the start of a tool call is looked for. */
const MAX_CALL_SPAN = 500;

/** Lower case in which every character keeps its offset, and is the same wherever it stands in a word. */
export const fold = (text: string): string => text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');

/** A text of a checkpoint. Equal keys mean equal texts: a letter says how to read it, and the content's hash or an error's text follows. */
export interface Searched {
  field: Field;
  key: string;
}

/** Arguments read as their JSON without its escapes, so that a path or a quoted word is found as it was typed. */
const withoutEscapes = (json: string): string =>
  json.replace(/\\(?:u[\da-f]{4}|.)/g, (escaped) => JSON.parse(`"${escaped}"`) as string);

const READINGS: Record<string, (json: string) => string> = {
  m: (json) => textOf(JSON.parse(json)),
  r: (json) => resultText(JSON.parse(json)),
  a: withoutEscapes,
  s: (json) => textOf(JSON.parse(json)),
};

/** What is searched in a checkpoint. A call's arguments count once, at its start. */
export function searchedIn(header: CheckpointHeader, run: readonly CheckpointHeader[]): Searched[] {
  const { prompt, output, args, result } = header.refs ?? {};
  const texts: Searched[] = [];
  if (typeof prompt === 'string') texts.push({ field: 'prompt', key: `m${prompt}` });
  if (typeof output === 'string') texts.push({ field: 'reply', key: `m${output}` });
  if (typeof result === 'string') texts.push({ field: 'result', key: `r${result}` });
  if (typeof args === 'string' && !repeatsArgs(header, run)) texts.push({ field: 'args', key: `a${args}` });
  // A run mostly ends with the error of its last step.
  const repeatsError = header.boundary === 'agent_end' && run[header.index - 1]?.error === header.error;
  if (typeof header.error === 'string' && !repeatsError)
    texts.push({ field: 'error', key: `e${JSON.stringify(header.error)}` });
  return texts;
}

export const systemPromptKey = (hash: string): string => `s${hash}`;

/** The key of the system prompt that starts at this checkpoint, if one does. */
export function systemPromptIn(
  { context, index }: CheckpointHeader,
  run: readonly CheckpointHeader[],
): string | undefined {
  const hash = context?.system;
  return typeof hash === 'string' && hash !== run[index - 1]?.context?.system ? systemPromptKey(hash) : undefined;
}

function repeatsArgs(
  { boundary, index, refs, toolCallId }: CheckpointHeader,
  run: readonly CheckpointHeader[],
): boolean {
  if (boundary !== 'after_tool_call') return false;
  for (let at = index - 1; at >= Math.max(0, index - MAX_CALL_SPAN); at -= 1) {
    if (run[at]?.refs?.args === refs?.args && run[at]?.toolCallId === toolCallId) return true;
  }
  return false;
}

/** Undefined if the content is lost. */
export async function textUnder(
  key: string,
  read: (hash: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  if (key.startsWith('e')) return JSON.parse(key.slice(1)) as string;
  const json = await read(key.slice(1));
  return json === undefined ? undefined : READINGS[key.charAt(0)]?.(json);
}

export const indexable = (text: string): string =>
  fold(text)
    .toWellFormed()
    .replace(/[\0\ufffe\uffff]/g, ' ');

export function* piecesOf(key: string, text: string): Generator<Piece> {
  for (let at = 0; at < text.length; at += PIECE_LENGTH) {
    const piece = text.slice(wholeCharacterAt(text, at), wholeCharacterAt(text, at + PIECE_LENGTH + OVERLAP + 1));
    // With the padding, the last two characters start trigrams too.
    yield { key, n: at / PIECE_LENGTH, text: `${indexable(piece)}\n\n` };
  }
}

/** Moves an offset back if it would part a surrogate pair. */
export function wholeCharacterAt(text: string, offset: number): number {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

export function snippetAt(text: string, at: number, length: number): Match {
  const start = wholeCharacterAt(text, Math.max(0, at - SNIPPET_MARGIN));
  const end = wholeCharacterAt(text, at + length + SNIPPET_MARGIN);
  // A slice would keep the whole text alive.
  const snippet = Buffer.from(text.slice(start, end)).toString();
  return { snippet, matchStart: at - start, matchLength: length };
}
