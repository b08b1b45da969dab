/** How much a line has in common with another text, by the words that few lines have. */
import { wordSet, wordsOfText } from '../../util/words.ts';

const COMMON_WORDS = wordSet(`
  about after again also always been before being both could does done each every from have here into just like make
  more most must never only other over please should some such than that their them then there these they this those
  true false null very want were what when where which while will with without would your`);

/** Enough of a very long line to tell what it is about. */
const LINE_LENGTH = 4000;

export const isIdentifier = (word: string): boolean => /[\d_@/]|\w[.-]\w/.test(word);

/** Takes the commonest English endings off, so that "cancelled" meets "cancel". */
const stemOf = (word: string): string =>
  word.length <= 4 || isIdentifier(word)
    ? word
    : word.replace(/(?<!s)s$/, '').replace(/(?<=..)(.)\1?(?:ing|ed)$/, '$1');

const isTelling = (word: string): boolean =>
  isIdentifier(word) ? word.length >= 3 : word.length >= 4 && !COMMON_WORDS.has(word);

export const tellingWords = (text: string): Set<string> => new Set(wordsOfText(text).filter(isTelling).map(stemOf));

export const wordsOfLine = (line: string): Set<string> => tellingWords(line.slice(0, LINE_LENGTH));

/** Gives the weight of a word: the fewer of these lines have it, the more. */
export function rarityAmong(lines: readonly Set<string>[]): (word: string) => number {
  const counts = new Map<string, number>();
  for (const words of lines) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (word) => Math.log(1 + lines.length / (counts.get(word) ?? 1));
}

/** The positions of the lines that have most in common with `text`, the closest first. */
export function closestTo(text: string, lines: readonly string[], limit: number): number[] {
  const [wanted, words] = [tellingWords(text), lines.map(wordsOfLine)];
  const rarity = rarityAmong(words);
  return words
    .map((own, at) => ({
      at,
      score: own
        .intersection(wanted)
        .values()
        .reduce((total, word) => total + rarity(word), 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ at }) => at);
}
