/** Whether two texts ask the same in other words. It goes by word lists, so that a doubt always comes out as "no". */
import { wordSet } from '../../util/words.ts';

/** Words that can come and go without changing what is asked for. Any other word may be a name or a place. */
const NEUTRAL =
  wordSet(`a about all an and any anything are at be by can check concerning could data detail details do does
  fetch find for from get give has have i in info information into is it its kindly list look lookup me mention mentioning
  mentions my need of on our overview please query re regarding related relevant result results retrieve search see show
  some tell that the their there these this those to up us want was we were what which with would you your`);

/** The first of each line stands for the others. */
const SYNONYMS = new Map(
  [
    'mail email e-mail message',
    'latest newest recent current',
    'meeting appointment',
    'price cost pricing',
    'weather forecast',
    'doc docs document documentation',
    'summary summarize summarise',
    'hotel accommodation',
    'error failure',
  ].flatMap((line) => line.split(' ').map((word, _, [first = '']) => [word, first] as const)),
);

/** These always change the question, however long the text is. */
const DECISIVE = wordSet(`no not never without except only before after since until first last next previous oldest most
  least more less above below today tomorrow yesterday tonight day week weekend month quarter year morning afternoon evening
  monday tuesday wednesday thursday friday saturday sunday january february march april may june july august september
  october november december one two three four five six seven eight nine ten eleven twelve hundred thousand million`);
const DIRECTIONS = wordSet('from to into by');

/** The verbs with which a task starts, so that their capitals are not taken for those of names. */
const INSTRUCTIONS =
  wordSet(`analyse analyze collect compare compile create draft examine explain extract gather identify
  include investigate make prepare produce provide read reply report research respond return review summary then use write`);

/** From this many words on, a task is prose, whose names have capitals, and some of its other words may differ. */
const MIN_PROSE_WORDS = 8;
const MIN_PROSE_OVERLAP = 0.7;

interface Reading {
  words: Set<string>;
  /** Numbers, ids and whatever else is no plain word, in order. */
  codes: string[];
  /** Words with a capital, in order. One that starts a sentence is not known to be a name. */
  names: string[];
  /** Those, and the first words of sentences. */
  possibleNames: string[];
  /** Such as "to paris". */
  directed: [direction: string, word: string][];
}

function stemOf(word: string): string {
  const single = word
    .replace(/['’]s$/, '')
    .replace(/(?<=\p{L}{3})ies$/u, 'y')
    .replace(/(?<=\p{L}{2}[^su])s$/u, '');
  return SYNONYMS.get(word) ?? SYNONYMS.get(single) ?? single;
}

function readingOf(text: string): Reading {
  const reading: Reading = { words: new Set(), codes: [], names: [], possibleNames: [], directed: [] };
  let direction: string | undefined;
  let startsSentence = true;
  for (const raw of text.normalize('NFKC').split(/\s+/)) {
    const token = raw.replace(/^["'“‘(]+|["'”’),.;:!?]+$/g, '');
    const word = token.toLowerCase();
    const isPlain = /^\p{L}[\p{L}\p{M}]*(?:['’]s)?$/u.test(token) || SYNONYMS.has(word);
    // The last words of "sales in the US" and "vitamin A" are no filler.
    const isNeutral =
      NEUTRAL.has(word) && !(/^\p{Lu}+$/u.test(token) && token !== 'I' && !(token === 'A' && startsSentence));
    if (DIRECTIONS.has(word)) direction = word;
    else if (token !== '' && !isNeutral) {
      const stem = isPlain ? stemOf(word) : word;
      reading.words.add(stem);
      if (!isPlain) reading.codes.push(token);
      else if (/^\p{Lu}/u.test(token) && !DECISIVE.has(stem)) {
        const name = word.replace(/['’]s$/, '');
        if (!startsSentence) reading.names.push(name);
        if (!startsSentence || !INSTRUCTIONS.has(stem)) reading.possibleNames.push(name);
      }
      if (direction) reading.directed.push([direction, stem]);
      direction = undefined;
    }
    if (token !== '') startsSentence = /[.!?]$/.test(raw);
  }
  return reading;
}

/** "Paris to Rome" is not "Rome to Paris", and "from Ann" is not "to Ann". */
function runsOtherWay(a: Reading, b: Reading): boolean {
  const has = ({ directed }: Reading, direction: string, word: string): boolean =>
    directed.some((pair) => pair[0] === direction && pair[1] === word);
  return a.directed.some(
    ([direction, word]) =>
      !has(b, direction, word) &&
      b.directed.some(([other, otherWord]) => (other === direction ? a.words.has(otherWord) : otherWord === word)),
  );
}

/** The names that both texts have must stand in the same order, unless their directions say which is which. */
function swapsNames(a: Reading, b: Reading): boolean {
  if (a.directed.length > 0 && b.directed.length > 0) return false;
  const names = new Set([...a.names, ...b.names].map(stemOf));
  const [inA, inB] = [a, b].map(({ words }) => [...words].filter((word) => names.has(word)).join(' '));
  return inA !== inB;
}

const overlapOf = (a: ReadonlySet<string>, b: ReadonlySet<string>): number => a.intersection(b).size / a.union(b).size;

/** A final "s" makes another name: Adam and Adams. */
const respellsName = (a: Reading, b: Reading): boolean =>
  a.possibleNames.some(
    (name) => !b.possibleNames.includes(name) && b.possibleNames.some((other) => stemOf(other) === stemOf(name)),
  );

/** Two long tasks are alike if most of their words are the same, and none of the others can be a name or a condition. */
function areAlikeAsProse(a: Reading, b: Reading): boolean {
  const names = new Set([...a.possibleNames, ...b.possibleNames].map(stemOf));
  const matters = (word: string): boolean => names.has(word) || DECISIVE.has(word) || word.endsWith('est');
  return (
    Math.min(a.words.size, b.words.size) >= MIN_PROSE_WORDS &&
    overlapOf(a.words, b.words) >= MIN_PROSE_OVERLAP &&
    !a.words.symmetricDifference(b.words).values().some(matters)
  );
}

const spelledWords = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** Undefined where they ask different things. Otherwise up to 1, and higher the more alike their wording is. */
export function likenessOf(recorded: string, asked: string, isTask = false): number | undefined {
  const [a, b] = [readingOf(recorded), readingOf(asked)];
  if (a.words.size === 0 || a.codes.join(' ') !== b.codes.join(' ')) return undefined;
  if (respellsName(a, b) || runsOtherWay(a, b) || swapsNames(a, b)) return undefined;
  const usesCapitals = [recorded, asked].every((text) => /^\s*\p{Lu}/u.test(text));
  const isAlike = a.words.symmetricDifference(b.words).size === 0 || (isTask && usesCapitals && areAlikeAsProse(a, b));
  return isAlike ? overlapOf(spelledWords(recorded), spelledWords(asked)) : undefined;
}
