// Secrets that only their name gives away, in any syntax that gives a name a value.

import { isCommand, isSentence, lastRandom, pastRandomRest, type Word, wordAt, wordsAfter } from './bare-values.ts';
import { isVariableName, NAME_HINT, type Secrecy, secrecyOf } from './names.ts';
import { matchAt, type Span } from './spans.ts';
import { couldBeSecret, isExpression, isPath, looksRandom } from './values.ts';

const HINTS = new RegExp(NAME_HINT, 'gi');
/** Reaches back and ahead from a hint to the ends of its name. */
const NAME = /(?<=([\w.-]{0,80}))([\w-]{0,80}(?:\.[\w-]{1,40}){0,6})/y;

/** How a name and its value are joined. The first that matches counts. */
const JOINTS = [
  ['element', />/y],
  // `name: API_KEY` and then `value: ...`, as Kubernetes and many APIs have it.
  ['assignment', /["']?,?\s{1,40}["']?value["']? ?[:=] {0,4}|["'],["']value["']:/iy],
  // `key=`, `"key": `, `["KEY"] = `, `key => `, `key: str = `, `**Key:** `.
  [
    'assignment',
    /(?:["'`]\]?|\*\*)?(?:: ?\w{1,12}(?= =))?[ \t]{0,40}(?:：|:=|=>|\??=(?!=)|:(?!:|\/\/))(?:\*\* )?[ \t]{0,40}/y,
  ],
  ['list', /["'], {0,4}(?=["'])|`? {1,40}\| {1,4}/y],
  ['space', /["']?(?: is:?)?[ \t]{1,8}/y],
] as const;
type Joint = (typeof JOINTS)[number][0];

const QUOTED = /[bfr]?("""|["'`])((?:(?!\1)[^\\\r\n]|\\.){0,16384})\1(?!\w)/dy;
const WORD_IN_PROSE = /^`[a-z]{1,8}` [a-z]/;
const ELEMENT_TEXT = /[^<\r\n]{1,8192}(?=<\/)/y;
const YAML_BLOCK = /[|>][+-]?\r?\n([ \t]{1,40})(\S.*(?:\r?\n\1.*){0,200})/dy;
const SCHEME = /(?:Basic|Bearer|Token|Bot|ApiKey|Api-Key|Key|Digest|OAuth|Negotiate) +/iy;
const TOKEN = /[\w+/.~|:-]+={0,2}/y;

/** What may stand before the first name of a line: a number or a file from `grep -n`, a diff's mark, a comment's. */
const LINE_START = /(?:^|[\r\n"'])(?:[^\s"']*\d+[:\t|-]|[^\s"']+:(?! ))?[ \t#+>*-]*(?:export |set |ENV )?$/;
const SETTER = /\b(?:set|setx|setenv|ENV|put)(?: -{1,2}\w+)* ["']?$/;
/** Beside these, a plain `key` or `refresh` is a credential. */
const CREDENTIAL_TYPE = /type["']?: ?["']?(?:api[_-]?key|oauth2?|token)\b/i;
const NEARBY = 200;

interface Place {
  text: string;
  name: string;
  secrecy: Secrecy;
  joint: Joint;
  /** What stands just before the name, and between it and the value. */
  before: string;
  between: string;
  start: number;
}

export function namedSpans(text: string): Span[] {
  const spans: Span[] = [];
  HINTS.lastIndex = 0;
  for (let hint = HINTS.exec(text); hint; hint = HINTS.exec(text)) {
    const [, head = '', tail = ''] = matchAt(NAME, text, hint.index) ?? [];
    const end = hint.index + tail.length;
    // The `n` of an escaped line break is no part of a name. The next reading of the text has the name without it.
    const followsEscape = /^[nrt]/.test(head) && text[hint.index - head.length - 1] === '\\';
    const place = followsEscape ? undefined : placeOf(text, head + tail, end);
    const found = place ? spansAt(place).filter((span) => couldBeSecret(text.slice(...span))) : [];
    spans.push(...found);
    HINTS.lastIndex = Math.max(end, ...found.map((span) => span[1]));
  }
  return spans;
}

function placeOf(text: string, name: string, end: number): Place | undefined {
  for (const [joint, pattern] of JOINTS) {
    const between = matchAt(pattern, text, end)?.[0];
    if (between === undefined) continue;
    const secrecy = secrecyOf(name);
    if (!secrecy) return undefined;
    const before = text.slice(Math.max(0, end - name.length - NEARBY), end - name.length);
    return { text, name, secrecy, joint, before, between, start: end + between.length };
  }
  return undefined;
}

/** Whether the value is a secret whatever it looks like. */
function isSure({ text, name, secrecy, joint, before, between, start }: Place): boolean {
  if (secrecy === 'maybe') {
    const isOwnField = joint === 'assignment' && /^(?:key|access|refresh)$/.test(name);
    return isOwnField && CREDENTIAL_TYPE.test(before + text.slice(start, start + NEARBY));
  }
  // Test runners print "PASS: name".
  if (/^pass$/i.test(name) && /^: *$/.test(between) && name !== 'pass') return false;
  if (joint === 'assignment' || joint === 'element') return true;
  if (name.startsWith('--')) return !name.startsWith('--no-') && !between.includes('|');
  return joint === 'space' && /[._A-Z]/.test(name) && SETTER.test(before);
}

function spansAt(place: Place): Span[] {
  const { text, name, joint, secrecy } = place;
  const sure = isSure(place);
  if (!sure && secrecy === 'maybe' && joint !== 'assignment' && !/^--|_| is/.test(name + place.between)) return [];
  const delimited = delimitedAt(place);
  if (delimited) {
    const start = pastScheme(text, delimited[0]);
    const value = text.slice(start, delimited[1]);
    // OpenClaw's own prompt has "Protected credentials: `list` metadata first".
    if (/credentials$/i.test(name) && WORD_IN_PROSE.test(text.slice(place.start, place.start + NEARBY))) return [];
    return sure || (!/\s/.test(value) && looksRandom(value)) ? [[start, delimited[1]]] : [];
  }
  if (joint === 'element') return [];
  // A quote that is never closed, as in a text that was cut short.
  const start = pastScheme(text, place.start + (/["']/.test(text.charAt(place.start)) ? 1 : 0));
  if (sure) return bareSpans({ ...place, start });
  const token = matchAt(TOKEN, text.slice(start, start + NEARBY), 0)?.[0] ?? '';
  if (!looksRandom(token) || isExpression(text.slice(start, start + NEARBY))) return [];
  const word = wordAt(text, start);
  return word ? [[start, word.end - (word.text.endsWith('.') ? 1 : 0)]] : [];
}

const pastScheme = (text: string, start: number): number => start + (matchAt(SCHEME, text, start)?.[0].length ?? 0);

function delimitedAt({ text, joint, start }: Place): Span | undefined {
  if (joint !== 'element') return (matchAt(QUOTED, text, start) ?? matchAt(YAML_BLOCK, text, start))?.indices?.[2];
  const content = matchAt(ELEMENT_TEXT, text, start)?.[0];
  return content === undefined ? undefined : [start, start + content.length];
}

/** Code passes secrets around under such names all the time, without holding one. */
function isReference({ text, name, start, between }: Place): boolean {
  const ahead = text.slice(start, start + NEARBY).split(/[\r\n]/, 1)[0] ?? '';
  if (/^(?:\$[({]|\{\{|[,;:)\]}]+(?:[\s"'\\]|$)|[[{(](?:\s|$|["'{\]})])|\\+["nr])/.test(ahead)) return true;
  if (isVariableName(name) && between === '=') return false;
  const identifier = /^[A-Za-z_]\w*(?=[,;)"\\]|$| [|?}])/.exec(ahead)?.[0] ?? '';
  if (/^(?:api_?key|token|secret|password)$/i.test(identifier)) return true;
  const isPassedOn = /[,;)]/.test(ahead.charAt(identifier.length)) && !/\d/.test(identifier);
  if (isPassedOn && secrecyOf(identifier) && !looksRandom(identifier)) return true;
  return isExpression(ahead) && !looksRandom(/^[\w$.]*/.exec(ahead)?.[0] ?? '');
}

/** Gives the first word as a span of its own too, so that its repeats are found if the rest was no part of it. */
function bareSpans(place: Place): Span[] {
  const { text, name, secrecy, joint, before, between, start } = place;
  if (isReference(place)) return [];
  const startsLine = joint === 'assignment' && !name.startsWith('-') && LINE_START.test(before.slice(-80));
  const first = wordAt(text, start, startsLine && (isVariableName(name) || between !== '='));
  if (!first || !couldBeSecret(first.text) || isHarmless(name, first.text)) return [];
  if (joint !== 'assignment') return /^[-<]/.test(first.text) || isSentence([first]) ? [] : [[start, first.end]];

  const rest = wordsAfter(text, first);
  const isTight = between === '=';
  const takesLine = isTight ? !isCommand(rest) : secrecy === 'password' && !isSentence([first, ...rest]);
  const last = (startsLine && takesLine ? rest.at(-1) : undefined) ?? lastRandom(rest);
  const isInFile = startsLine && !/["'][^\n]*$/.test(before);
  const end = isInFile ? pastRandomRest(text, (last ?? first).end) : (last ?? first).end;
  if (!isTight && end === first.end && !standsAlone(first, rest, startsLine)) return [];
  return [
    [start, first.end],
    [start, end],
  ];
}

/** The working folder, and a script's count of passed checks. */
const isHarmless = (name: string, value: string): boolean =>
  (/^pwd$|credentials$|key$/i.test(name) && isPath(value)) || (/^pass$/i.test(name) && /^\d{1,3}$/.test(value));

/** After a colon, a plain word is a value only if it is all there is: prose and types have colons too. */
function standsAlone({ text, isLast }: Word, rest: Word[], startsLine: boolean): boolean {
  if (text.length < 4) return false;
  return (
    /[\d@#$%^&*!+=]\w|\w[\d@#$%^&*+=]/.test(text) || looksRandom(text) || (rest.length === 0 && (startsLine || !isLast))
  );
}
