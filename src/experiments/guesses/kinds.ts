/** The guesses that cost no model call. */
import type { Expectation } from '../../model/expectation.ts';
import type { TrialSettings } from '../../model/experiment.ts';
import type { Guess, GuessSource } from '../../model/guess.ts';
import type { Lab } from '../running/lab.ts';
import type { ContextSection } from '../search/context.ts';
import { sinceLastGoodRun } from './last-good-run.ts';
import { lostRules } from './lost-rule.ts';
import { otherModel } from './other-model.ts';
import { repeatedText } from './repeated-text.ts';
import type { Scene } from './scene.ts';

/** What a kind of guess is given. */
export interface Clues {
  lab: Lab;
  scene: Scene;
  /** Those of this scene. */
  sections: readonly ContextSection[];
  expect: readonly Expectation[];
  settings: TrialSettings;
}

/** Gives its likeliest first. Each entry is one guess, followed by its parts. */
export type Guesser = (clues: Clues) => Promise<Guess[][]>;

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
      found.push(...(await guesser(each)).map((guess, rank) => ({ rank, guess })));
    }
  }
  const kept = new Set(found.toSorted((a, b) => a.rank - b.rank).slice(0, MAX_GUESSES));
  return found.filter((each) => kept.has(each)).map(({ guess }) => guess);
}
