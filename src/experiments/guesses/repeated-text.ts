/** Text that the wrong call or reply repeats, removed wherever it appears. */
import { selects } from '../../model/call-selector.ts';
import type { Guess } from '../../model/guess.ts';
import { toJson } from '../../model/json.ts';
import { userWords } from '../../model/openclaw-prompts.ts';
import { isSkillFile } from '../../model/openclaw-workspace.ts';
import { wordsOfName } from '../../util/words.ts';
import { argsOf } from '../recording.ts';
import { type ContextSection, singleLines, textOfSection } from '../search/context.ts';
import { sum } from '../statistics.ts';
import { fileOf, removalOf, withParts } from './changes.ts';
import { isIdentifier, rarityAmong, tellingWords, wordsOfLine } from './likeness.ts';
import type { Clues, Guesser } from './scene.ts';

/** A right answer repeats what the tools said too, so fewer guesses go to data than to the agent's own texts. */
const MAX_GUESSES = { ofAgent: 2, ofData: 1 };
/** The most different lines in one guess, and how much of the first one's shared words each must have. */
const MAX_LINES = 3;
const SAME_MATTER = 0.6;
/** A word of the request may have come from there. */
const WEIGHT_OF_ASKED = 0.4;
/** A call that the expectations are about, beside any other output. */
const WEIGHT_OF_NAMED = 3;

interface Line {
  section: ContextSection;
  text: string;
  isAgents: boolean;
  /** The words that a later output repeats, with their weights. */
  shared: Map<string, number>;
  score: number;
}

/** The words of each model call's output, with their weights. */
function outputsOf({ scene: { source }, expect }: Clues): Map<string, number>[] {
  const named = expect.flatMap(({ toolUsed }) => toolUsed ?? []);
  const asked = tellingWords(userWords(source.prompt));
  return source.steps.map(({ calls }, at) => {
    const texts = calls.map((call) => ({
      text: `${call.name} ${wordsOfName(call.name).join(' ')} ${toJson(Object.values(argsOf(call) ?? {})).replace(/\\[nrt]/g, ' ')}`,
      weight: named.some(({ name }) => selects({ tool: name }, { toolName: call.name, args: {} }, undefined))
        ? WEIGHT_OF_NAMED
        : 1,
    }));
    if (at === source.steps.length - 1) texts.push({ text: source.reply, weight: 1 });
    const weighed = texts.flatMap(({ text, weight }) =>
      [...tellingWords(text)].map((word) => [word, asked.has(word) ? WEIGHT_OF_ASKED : weight] as const),
    );
    return new Map(weighed.sort(([, a], [, b]) => a - b));
  });
}

function linesOf(clues: Clues): Line[] {
  const { scene, sections } = clues;
  const said = outputsOf(clues).flatMap((output, step) =>
    [...output].map(([word, weight]) => ({ word, weight, step })),
  );
  const uses = Map.groupBy(said, ({ word }) => word);
  const hasFiles = scene.files.some(({ promptPath }) => promptPath !== undefined);
  const lines = sections.flatMap((whole) =>
    whole.spans.flatMap(singleLines).map((span) => {
      const section = { ...whole, spans: [span] };
      const text = textOfSection(section);
      const { passage } = span;
      // Any description has the words of its tool's name, and so has any call to that tool.
      const ofName = tellingWords(passage.kind === 'tool_description' ? wordsOfName(passage.name).join(' ') : '');
      return { section, passage, text, words: wordsOfLine(text).difference(ofName) };
    }),
  );
  const rarity = rarityAmong(lines.map(({ words }) => words));
  return lines.flatMap(({ section, passage, text, words }): Line | [] => {
    // The user cannot edit the host's own text, and an unused tool's description was not what the agent followed.
    if (passage.kind === 'system_prompt' && hasFiles && section.path === undefined) return [];
    if (passage.kind === 'tool_description' && !scene.tools.some(({ name, isUsed }) => isUsed && name === passage.name))
      return [];
    const weightOf = (word: string): number =>
      (uses.get(word) ?? []).reduce(
        (most, use) => (use.step + scene.offset >= section.firstSeen ? Math.max(most, use.weight) : most),
        0,
      );
    const weights = [...words].map((word) => [word, weightOf(word)] as const);
    const repeated = weights.filter(([, weight]) => weight > 0);
    const isTelling = repeated.some(
      ([word, weight]) => weight >= 1 && (repeated.length > 1 || isIdentifier(word) || word.length > 5),
    );
    if (!isTelling) return [];
    const shared = new Map(
      repeated.map(([word, weight]) => [word, weight * rarity(word) * (isIdentifier(word) ? 2 : 1)]),
    );
    const isAgents =
      !['tool_result', 'earlier_turn'].includes(passage.kind) || isSkillFile(fileOf(scene, section)?.path ?? '');
    return { section, text, isAgents, shared, score: sum([...shared.values()]) / words.size ** 0.25 };
  });
}

/** The texts that say what the first line says, each with all the lines that have it. */
function alikeTo(first: Line, lines: readonly Line[]): Line[][] {
  const weight = sum([...first.shared.values()]);
  const alike = lines.filter(
    ({ shared, isAgents, text }) =>
      text === first.text ||
      (isAgents === first.isAgents &&
        sum([...first.shared].map(([word, own]) => (shared.has(word) ? own : 0))) >= SAME_MATTER * weight),
  );
  return [...Map.groupBy([first, ...alike.filter((line) => line !== first)], ({ text }) => text).values()].slice(
    0,
    MAX_LINES,
  );
}

export const repeatedText: Guesser = async (clues) => {
  const without = (texts: Line[][]): Guess =>
    removalOf(
      clues.scene,
      texts.flat().map(({ section }) => section),
      'repeated_text',
    );
  let lines = linesOf(clues).sort((a, b) => b.score - a.score);
  const guesses: Guess[][] = [];
  for (const isAgents of [true, false]) {
    for (let left = MAX_GUESSES[isAgents ? 'ofAgent' : 'ofData']; left > 0; left -= 1) {
      const first = lines.find((line) => line.isAgents === isAgents);
      if (!first) break;
      const texts = alikeTo(first, lines);
      const singles = texts.map((text) => [text]);
      const pairs = texts.length > 2 ? texts.map((_, at) => texts.toSpliced(-1 - at, 1)) : [];
      // The likeliest line goes alone first, since the task may need one of those that are like it.
      if (isAgents && texts.length > 1) guesses.push([without(singles.shift() ?? [])]);
      guesses.push(withParts(without(texts), texts.length > 1 ? [...singles, ...pairs].map(without) : []));
      lines = [...new Set(lines).difference(new Set(texts.flat()))];
    }
  }
  return guesses;
};
