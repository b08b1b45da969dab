import { posix } from 'node:path';
import type { JsonObject } from '../model/json.ts';
import type { CallTraits } from './contract.ts';
import { ANYTHING, NOTHING } from './effects.ts';

const READING_VERBS = new Set(
  'calculate check count describe fetch find get inspect list lookup read search show status view'.split(' '),
);
const WRITING_VERBS = new Set(
  'add book cancel create delete insert mark post put remove replace save send set update write'.split(' '),
);
const READING_QUERY = /^\s*(?:select|show|explain|describe)\b[^;]*;?\s*$/i;
const FILE_NAME = /^[^\s:]{1,255}\.[a-z]\w{0,7}$/i;

function seemsToRead(toolName: string, query: unknown): boolean {
  const words = toolName.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  if (words.some((word) => WRITING_VERBS.has(word))) return false;
  return words.some((word) => READING_VERBS.has(word)) || (typeof query === 'string' && READING_QUERY.test(query));
}

/** The tools of plugins and MCP servers say nothing of their effects, so their names and queries have to. */
export function guessTraits(toolName: string, args: JsonObject, canonical: (path: string) => string): CallTraits {
  if (!seemsToRead(toolName, args.query ?? args.sql)) {
    return { kind: 'effect', isGuess: true, reads: ANYTHING, writes: ANYTHING };
  }
  const files = Object.values(args).flatMap((value) =>
    typeof value === 'string' && FILE_NAME.test(posix.basename(value)) ? canonical(value) : [],
  );
  return { kind: 'lookup', isGuess: true, reads: { files, outside: true }, writes: NOTHING };
}
