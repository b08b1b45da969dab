/** Makes the answer to one call of a tool from its answer to another. What cannot be known of the new call is left out. */

import { createHash } from 'node:crypto';
import { isRecord, parseJson } from '../../model/json.ts';
import { differencesOf, isIdKey, type Leaf, leavesOf } from '../decide/arguments.ts';

export interface Reshaping {
  recordedArgs: unknown;
  args: unknown;
  /** Set where the recorded call's ids are taken, so that the new call must get others. */
  newIdSeed?: string;
}

const MAX_TEXT_LENGTH = 600;
const STATUS_KEY = /^(?:ok|success|status|state|result|message|type|kind|object)$/i;
/** Such as `evt_12`, `#12` and the number in "ticket 12". */
const ID_IN_TEXT =
  /(?<![\w:/.-])(?:[a-z]+[_-]?\d[\w-]*|#\d+|(?<=\b(?:id|ticket|issue|order|number|reference):? )\d+)(?![\w/-])/gi;
const FACT_IN_TEXT = /\d|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow)\b/i;

function idFor(id: string, seed: string | undefined): string {
  if (seed === undefined) return id;
  const digest = createHash('sha256').update(`${seed} ${id}`).digest();
  const digits = [...digest].map((byte) => 1 + (byte % 9)).join('');
  // A short counter gets more digits, so that it cannot be taken for a recorded one.
  return /\d/.test(id)
    ? id.replace(/\d+(?=\D*$)/, (old) => digits.slice(0, Math.max(4, old.length)))
    : id + digits.slice(0, 4);
}

/** Undefined where a number or a day would remain that the new arguments do not account for. */
function reshapedText(text: string, { recordedArgs, args, newIdSeed }: Reshaping): string | undefined {
  if (text.length > MAX_TEXT_LENGTH) return undefined;
  const now = new Map(leavesOf(args).map(({ path, value }) => [path, value]));
  const echoes = Map.groupBy(
    leavesOf(recordedArgs).filter(({ value }) => typeof value !== 'boolean' && value !== null && value !== ''),
    ({ value }) => String(value),
  );
  const spellings = [...echoes.keys()].filter((old) => text.includes(old)).sort((a, b) => b.length - a.length);
  const echo = spellings.map((old) => RegExp.escape(old)).join('|') || '(?!)';
  const parts = text.split(new RegExp(`(?<![\\w#])(${echo})(?!\\w)`)).map((part, at) => {
    if (at % 2 === 0) {
      if (FACT_IN_TEXT.test(part.replace(ID_IN_TEXT, ''))) return undefined;
      return part.replace(ID_IN_TEXT, (id) => idFor(id, newIdSeed));
    }
    const [value, other] = new Set(echoes.get(part)?.map(({ path }) => now.get(path)));
    return value === undefined || other !== undefined ? undefined : String(value);
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

function reshapedJson(result: unknown, reshaping: Reshaping): unknown {
  const { recordedArgs, args, newIdSeed } = reshaping;
  const [old, now] = [leavesOf(recordedArgs), leavesOf(args)];
  const isOtherThing = differencesOf(recordedArgs, args).some(({ key }) => isIdKey(key));

  function leaf(value: Leaf['value'], key: string): unknown {
    if (value === null || typeof value === 'boolean') return isOtherThing && !STATUS_KEY.test(key) ? undefined : value;
    const echoes = old.filter((each) => each.value === value);
    const echoed = echoes.find((each) => each.key === key) ?? (typeof value === 'string' ? echoes[0] : undefined);
    if (echoed) return now.find(({ path }) => path === echoed.path)?.value;
    if (isOtherThing && !STATUS_KEY.test(key) && key !== 'id') return undefined;
    if (isIdKey(key) && !/url$/i.test(key)) {
      const id = idFor(String(value), newIdSeed);
      return typeof value === 'number' ? Number(id) : id;
    }
    return typeof value === 'string' ? reshapedText(value, reshaping) : undefined;
  }

  function walk(value: unknown, key: string): unknown {
    const isArgument = isRecord(args) && Object.hasOwn(args, key) && key !== 'action';
    if (isArgument) return args[key];
    const wasArgument = isRecord(recordedArgs) && Object.hasOwn(recordedArgs, key) && key !== 'action';
    // A list that is no argument is data about the recorded call.
    if (wasArgument || Array.isArray(value)) return undefined;
    if (!isRecord(value)) return leaf(value as Leaf['value'], key);
    const kept = Object.entries(value)
      .map(([name, item]) => [name, walk(item, name)])
      .filter(([, item]) => item !== undefined);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  return walk(result, '');
}

/** Undefined where nothing of the recorded answer can be kept. */
export function reshaped(text: string, reshaping: Reshaping): string | undefined {
  const json = parseJson(text);
  if (typeof json !== 'object' || json === null) return reshapedText(text, reshaping);
  return JSON.stringify(reshapedJson(json, reshaping), null, /^\s*\{\n( +)/.exec(text)?.[1]);
}
