/** Something that a text states, and that other words can state too. */
export interface Fact {
  type: 'address' | 'date' | 'time' | 'id' | 'number' | 'year' | 'weekday' | 'name';
  /** Equal however it is written. */
  key: string;
  text: string;
}

const MAX_TEXT_LENGTH = 100_000;
const MAX_FACTS = 200;

const MONTHS =
  'Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?';
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const SCALES: Record<string, number> = { k: 1e3, thousand: 1e3, million: 1e6, billion: 1e9 };

const monthOf = (name = ''): number => MONTHS.split('|').findIndex((month) => month.startsWith(name.slice(0, 3))) + 1;
const dateOf = (month: unknown, day: unknown): string => `${Number(month)}-${Number(day)}`;

function timeOf(hour = '', minute = '0', half?: string): string {
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return `${hours}:${Number(minute)}`;
}

function numberOf(digits = '', scale = ''): string {
  const plain = digits.replaceAll(',', '').replace('−', '-');
  // A longer number is an account or an order, and would lose digits.
  if (plain.length > 15) return plain;
  return String(Number((Number(plain) * (SCALES[scale.toLowerCase()] ?? 1)).toPrecision(15)));
}

type Reader = [type: Fact['type'], pattern: RegExp, keyOf: (...groups: (string | undefined)[]) => string];

const asWritten = (text = ''): string => text.toLowerCase();

/** In this order, and each takes its text away from the later ones. Every repeat is bounded, so that none is slow. */
const READERS: Reader[] = [
  ['address', /\bhttps?:\/\/[^\s<>"')\]]{0,500}[^\s<>"')\].,;:!?*`]/g, (text = '') => text.replace(/\/$/, '')],
  ['address', /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}/g, asWritten],
  ['address', /(?<![\w-])[\w-]{2,100}\.[a-z]{2,4}\b(?!\.\w)/g, asWritten],
  ['id', /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, asWritten],
  ['year', /(?<![\w-])((?:19|20)\d\d)(?=-\d\d-\d\d(?!\d))/g, (text = '') => text],
  ['date', /(?<=\0)-(\d\d)-(\d\d)T?/g, (_, month, day) => dateOf(month, day)],
  [
    'date',
    new RegExp(String.raw`\b(${MONTHS})\.? ${DAY}\b(?![:,.]\d)`, 'g'),
    (_, month, day) => dateOf(monthOf(month), day),
  ],
  ['date', new RegExp(String.raw`\b${DAY} (?:of )?(${MONTHS})\b`, 'g'), (_, day, month) => dateOf(monthOf(month), day)],
  ['year', /(?<=\0,? )(?:19|20)\d\d\b/g, (text = '') => text],
  ['time', /(?<![\w:.])(\d\d?)(?::(\d\d))? ?([ap])\.?m\b/gi, (_, hour, minute, half) => timeOf(hour, minute, half)],
  [
    'time',
    /(?<![\w:])(\d\d?):(\d\d)(?::\d\d(?:\.\d{1,9})?)?(?:Z|\+00:00)?(?!\d)/g,
    (_, hour, minute) => timeOf(hour, minute),
  ],
  ['id', /(?<!\w)(?=\w{0,64}[a-z][_-]?\d)\w(?:-?\w){1,80}/gi, asWritten],
  [
    'number',
    /((?:(?<![\w)\0])[-−])?(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,100})(?:\.\d{1,20})?)(?: ?(k|thousand|million|billion)\b)?/gi,
    (_, digits, scale) => numberOf(digits, scale),
  ],
  // "One" is more often a pronoun.
  [
    'number',
    new RegExp(String.raw`\b(?:${NUMBER_WORDS.toSpliced(1, 1).join('|')})\b`, 'gi'),
    (word) => String(NUMBER_WORDS.indexOf(asWritten(word))),
  ],
  ['weekday', /\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b/g, asWritten],
  ['name', /(?<=[\p{Ll},] \*{0,2})\p{Lu}\p{Ll}{1,30}/gu, asWritten],
];

/** The numbers of a list's items state nothing. */
const LIST_MARKER = /^[ \t]{0,16}\d\d?[.)] /gm;

export function factsIn(text: string): Fact[] {
  const facts = new Map<string, Fact>();
  let rest = text.slice(0, MAX_TEXT_LENGTH).replace(LIST_MARKER, '');
  for (const [type, pattern, keyOf] of READERS) {
    rest = rest.replace(pattern, (found: string, ...groups: (string | undefined)[]) => {
      const key = keyOf(found, ...groups.slice(0, -2));
      const written = type === 'date' && found.startsWith('-') ? writtenDate(text, found) : found;
      if (facts.size < MAX_FACTS) facts.set(`${type} ${key}`, { type, key, text: written });
      return '\0';
    });
  }
  return [...facts.values()];
}

/** An ISO date is read as a year and a day, and shown whole. */
function writtenDate(text: string, afterYear: string): string {
  const day = afterYear.replace('T', '');
  const at = text.indexOf(day);
  return text.slice(Math.max(0, at - 4), at) + day;
}

/** Writers put these in or leave them out as they please, so one counts only where another takes its place. */
export const isOptional = ({ type }: { type?: string }): boolean =>
  type === 'year' || type === 'weekday' || type === 'name';

/** Whether a text states a fact in a way that `factsIn` passes over, such as a name at the start of a sentence. */
export function mentions(text: string, { type, key }: Fact): boolean {
  if (type === 'number')
    return (key === '1' && /\b(one|once|single)\b/i.test(text)) || (key === '0' && /\b(no|none)\b/i.test(text));
  return isOptional({ type }) && text.toLowerCase().includes(key);
}
