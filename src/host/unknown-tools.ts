/** The tools of plugins and MCP servers say nothing of their effects, so their names and queries have to. */
import { posix } from 'node:path';
import type { JsonObject } from '../model/json.ts';
import { wordSet, wordsOfName } from '../util/words.ts';
import type { CallTraits } from './contract.ts';
import { ANYTHING, NOTHING } from './effects.ts';

const READING =
  wordSet(`calculate check count describe fetch find get inspect list lookup query read retrieve search show
  status view`);
/** A tool that does one of these answers with little more than that it did so. */
const ACKNOWLEDGED =
  wordSet(`add append approve archive assign cancel close create delete escalate forward handoff insert
  invite mark move notify pay publish put reject remove rename replace reply reschedule reserve save send set submit
  subscribe unsubscribe update upload upsert write`);
/** These are nouns as often as verbs, so they count only at the start of a name. */
const VERB_OR_NOUN = wordSet('book comment email hand order post refund schedule transfer');
/** These change something too, but what they answer cannot be told. */
const OTHER_WRITING = wordSet('clear deploy drop edit install kill merge modify patch purge reset restart revoke sync');
/** What a tool with one of these in its name answers is data, whatever its verb. */
const DATA = wordSet(`chart completion details embedding history image info prediction question request response
  screenshot summary transcription translation`);
/** Arguments that say why a call is made, and not what it is to do. */
const CAPTIONS = ['explanation', 'memo', 'note', 'rationale', 'reason', 'remark'];
const NOTE_TAKING = /^(?:think|reflect|sequential ?thinking)$/;
const READING_QUERY = /^\s*(?:select|show|explain|describe|with)\b[^;]*;?\s*$/i;
const WRITING_CLAUSE = /\b(?:alter|call|create|delete|drop|grant|insert|into|merge|replace\s+into|truncate|update)\s/i;
/** The start of a statement, as opposed to words to search for. */
const STATEMENT =
  /^\s*(?:select\b[\s\S]*(?:;|\b(?:from|into)\b)|with\s+\w+\s+as\b|(?:alter|create|drop)\s+(?:database|index|schema|user|view)\b)/i;
const MUTATION = /^\s*mutation\b[^{]*\{/;
const DATABASE = wordSet('database db mysql postgres sql sqlite');
const WRITING_QUERY =
  /^\s*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|(?:alter|create|drop|truncate)\s+table)\b/i;
const FILE_NAME = /^[^\s:@]{1,255}\.[a-z]\w{0,7}$/i;

type Use = 'reads' | 'acknowledges' | 'writes' | 'unknown';

function useOfName(words: readonly string[]): Use {
  const [first = '', second = ''] = words;
  const isCompound = words.some((word) => word === 'and' || word === 'or');
  const isLedByVerb = VERB_OR_NOUN.has(first) && !READING.has(second) && !DATA.has(second);
  const writingAt = words.findIndex(
    (word, at) =>
      ACKNOWLEDGED.has(word) ||
      OTHER_WRITING.has(word) ||
      (VERB_OR_NOUN.has(word) && (at === 0 ? isLedByVerb : isCompound)),
  );
  const readingAt = words.findIndex((word) => READING.has(word));
  if (writingAt < 0) {
    // `post_status` and `order_status` are alike, and only one of them reads.
    if (VERB_OR_NOUN.has(first) && (second === 'status' || second === 'check')) return 'unknown';
    return readingAt < 0 ? 'unknown' : 'reads';
  }
  const isReadFirst = readingAt >= 0 && readingAt < writingAt;
  if (isReadFirst) return isCompound ? 'writes' : 'unknown';
  const givesData = isCompound || words.some((word) => DATA.has(word) || word === 'query' || word === 'search');
  return givesData || OTHER_WRITING.has(words[writingAt] ?? '') ? 'writes' : 'acknowledges';
}

const statementOf = ({ query, sql = query }: JsonObject): string => (typeof sql === 'string' ? sql : '');

function useOfCall(words: readonly string[], { action, method, query, sql }: JsonObject): Use {
  const statement = statementOf({ query, sql });
  if (WRITING_QUERY.test(statement)) return /\breturning\b|;\s*\S/i.test(statement) ? 'writes' : 'acknowledges';
  const byName = useOfName(words);
  if (byName === 'acknowledges' || byName === 'writes') return byName;
  if (MUTATION.test(statement) || (typeof method === 'string' && /^(?:post|put|patch|delete)$/i.test(method)))
    return 'writes';
  const isSql = sql !== undefined || STATEMENT.test(statement) || words.some((word) => DATABASE.has(word));
  if (isSql && statement !== '')
    return READING_QUERY.test(statement) && !WRITING_CLAUSE.test(statement) ? 'reads' : 'writes';
  const byAction = typeof action === 'string' ? useOfName(wordsOfName(action)) : 'unknown';
  if (byAction !== 'unknown') return byAction;
  return READING_QUERY.test(statement) && /^\s*select\b/i.test(statement) ? 'reads' : byName;
}

/** What the tool acts on: the nouns of its name, or else of its server's. */
function topicsOf(words: readonly string[], server: readonly string[]): string[] {
  const isVerb = (word: string, at: number): boolean =>
    READING.has(word) || ACKNOWLEDGED.has(word) || OTHER_WRITING.has(word) || (at === 0 && VERB_OR_NOUN.has(word));
  const nouns = words.filter((word, at) => word.length > 2 && word !== 'all' && !isVerb(word, at));
  return (nouns.length > 0 ? nouns : [...server, ...words.filter((word) => VERB_OR_NOUN.has(word))]).map((noun) =>
    noun.replace(/s$/, ''),
  );
}

function operationOf({ action, query, sql }: JsonObject): string | undefined {
  return typeof action === 'string' ? action : WRITING_QUERY.exec(statementOf({ query, sql }))?.[0].toLowerCase();
}

export function guessTraits(toolName: string, args: JsonObject, canonical: (path: string) => string): CallTraits {
  const [name = '', server = ''] = toolName.split('__').reverse();
  const words = wordsOfName(name);
  const guess = { isGuess: true, topics: topicsOf(words, wordsOfName(server)), operation: operationOf(args) };
  if (NOTE_TAKING.test(words.join(' '))) {
    return { ...guess, kind: 'effect', reads: NOTHING, writes: NOTHING, dryRunWrites: NOTHING };
  }
  const opensTicket = words[0] === 'open' && /ticket|issue|case|incident/i.test(toolName);
  const use = opensTicket ? 'acknowledges' : useOfCall(words, args);
  const files = Object.values(args).flatMap((value) =>
    typeof value === 'string' && !value.includes('://') && FILE_NAME.test(posix.basename(value))
      ? canonical(value)
      : [],
  );
  const named = { files, outside: true };
  if (use === 'reads') return { ...guess, kind: 'lookup', reads: named, writes: NOTHING, allowedBy: 'pattern' };
  return {
    ...guess,
    kind: 'effect',
    reads: ANYTHING,
    writes: ANYTHING,
    ...(use === 'unknown' && { allowedBy: 'name' }),
    // Where a call has nothing else, such an argument is what it works on.
    ...(use === 'unknown' && Object.keys(args).some((key) => !CAPTIONS.includes(key)) && { captions: CAPTIONS }),
    ...(use === 'acknowledges' && { dryRunWrites: named }),
  };
}
