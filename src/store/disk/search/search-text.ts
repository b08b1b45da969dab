import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import { resultText, textOf } from '../../../model/message.ts';
import type { SearchHit } from '../../contracts/search.ts';

type Field = SearchHit['field'];

const SNIPPET_MARGIN = 60;
/** How far back the start of a tool call is looked for. */
const MAX_CALL_SPAN = 500;

/** Lower case in which every character keeps its offset, and is the same wherever it stands in a word. */
export const fold = (text: string): string => text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');

/** The hashes of what is searched in a checkpoint. A call's arguments count once, at its start. */
export function searchedIn(header: CheckpointHeader, run: readonly CheckpointHeader[]): [Field, string][] {
  const { prompt, output, args, result } = header.refs ?? {};
  const repeatsArgs =
    header.boundary === 'after_tool_call' &&
    run
      .slice(Math.max(0, header.index - MAX_CALL_SPAN), header.index)
      .findLast((earlier) => earlier.refs?.args === args && earlier.toolCallId === header.toolCallId);
  const fields: [Field, string | undefined][] = [
    ['prompt', prompt],
    ['reply', output],
    ['result', result],
    ['args', repeatsArgs ? undefined : args],
  ];
  return fields.filter((field): field is [Field, string] => typeof field[1] === 'string');
}

/** Arguments read as their JSON without its escapes, so that a path or a quoted word is found as it was typed. */
export function searchedText(field: Field, json: string): string {
  if (field === 'args') return json.replace(/\\(?:u[\da-f]{4}|.)/g, (escaped) => JSON.parse(`"${escaped}"`) as string);
  const value: unknown = JSON.parse(json);
  return field === 'result' ? resultText(value) : textOf(value);
}

/** Moves an offset back if it would part a surrogate pair. */
export function wholeCharacterAt(text: string, offset: number): number {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

export function snippetAt(
  text: string,
  at: number,
  length: number,
): Pick<SearchHit, 'snippet' | 'matchStart' | 'matchLength'> {
  const start = wholeCharacterAt(text, Math.max(0, at - SNIPPET_MARGIN));
  const end = wholeCharacterAt(text, at + length + SNIPPET_MARGIN);
  // A slice would keep the whole text alive.
  const snippet = Buffer.from(text.slice(start, end)).toString();
  return { snippet, matchStart: at - start, matchLength: length };
}
