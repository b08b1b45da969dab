/** The guesses that cost no model call. */
import { messageOf } from '../../model/errors.ts';
import type { Guess, GuessSource } from '../../model/guess.ts';
import { sinceLastGoodRun } from './last-good-run.ts';
import { lostRules } from './lost-rule.ts';
import { otherModel } from './other-model.ts';
import { repeatedText } from './repeated-text.ts';
import type { Clues, Guesser } from './scene.ts';

/** In the order in which they are tried. */
const GUESSERS: Record<Exclude<GuessSource, 'proposer' | 'search'>, Guesser> = {
  last_good_run: sinceLastGoodRun,
  repeated_text: repeatedText,
  lost_rule: lostRules,
  other_model: otherModel,
};

/** Each wrong one costs four trials. */
const MAX_GUESSES = 5;

/** Those for the run come before those for its sub-agents. Where there are too many, each kind keeps its likeliest. */
export async function guessesFrom(clues: readonly Clues[]): Promise<Guess[][]> {
  const found: { rank: number; guess: Guess[] }[] = [];
  for (const each of clues) {
    for (const guesser of Object.values(GUESSERS)) {
      const guesses = await guesser(each).catch((error: unknown) => {
        // A guess only saves trials, so a run that it cannot read must not end the search.
        each.lab.parts.logger.warn(`A search went on without some of its guesses: ${messageOf(error)}`);
        return [];
      });
      found.push(...guesses.map((guess, rank) => ({ rank, guess })));
    }
  }
  const kept = new Set(found.toSorted((a, b) => a.rank - b.rank).slice(0, MAX_GUESSES));
  return found.filter((each) => kept.has(each)).map(({ guess }) => guess);
}
