/** Screens guesses with a few trials each, and confirms a survivor on fresh pairs. */
import type { Probe } from '../../model/experiment.ts';
import type { Guess, GuessState } from '../../model/guess.ts';
import { sizeOf, type Tally, tallyOf } from '../statistics.ts';
import type { Observation } from './search.ts';
import { eValue, oddsOfHelping, pairsToReach, thresholdFor } from './sequential-test.ts';

export interface Candidate extends Pick<Guess, 'forkPoint' | 'partOf'> {
  /** It is not wanted even if it is proved, so the proof goes on to the next. */
  isRuledOut?: boolean;
}

export interface Standing {
  state: GuessState;
  /** The fresh trials with the change, or the screening ones where there are none. */
  changed: Tally;
  /** The trials with no change, from the same fork point. */
  control: Tally;
  /** Set once it has passed the screen. */
  eValue?: number;
}

export interface Proof {
  /** One for each candidate. */
  standings: Standing[];
  /** The position of the one that is proved, or else of the one whose trials are next. */
  proved?: number;
  underTest?: number;
  /** With none to run, the proof is over. A `control` has no change, whichever guess asked for it. */
  next: Probe[];
}

const SCREEN_TRIALS = 4;
const MAX_PAIRS = 40;
/** Below these odds that a change helps, more pairs would be wasted. */
const HOPELESS = 0.15;
/** A side is given up once it has this many invalid trials, and two for each valid one. */
const MAX_INVALID = 6;

const NONE: Tally = { passed: 0, failed: 0 };

const joined = (a: Tally, b: Tally): Tally => ({ passed: a.passed + b.passed, failed: a.failed + b.failed });

export function isUntestable(trials: readonly Observation[]): boolean {
  const valid = sizeOf(tallyOf(trials));
  return trials.length - valid >= Math.max(MAX_INVALID, 2 * valid);
}

/**
 * Controls serve every guess at their fork point, since they had no part in picking one. Trials are stored in the order
 * in which they end, which can depend on their outcome, so a side that has more than `size` is cut to its worst case.
 */
function cutTo(size: number, { passed, failed }: Tally, keepFirst: keyof Tally): Tally {
  const kept = Math.min(size, keepFirst === 'passed' ? passed : failed);
  return keepFirst === 'passed' ? { passed: kept, failed: size - kept } : { passed: size - kept, failed: kept };
}

type Progress = Standing & { next: Probe[] };

/** One guess, as it stood after its own last trial. Later controls must not reopen it. */
class GuessTrials {
  readonly #screening: Observation[];
  readonly #fresh: Observation[];
  readonly #controls: Observation[];
  readonly #probe: Probe;

  constructor(guess: number, { forkPoint }: Candidate, trials: readonly Observation[]) {
    const own = trials.filter(({ probe }) => probe.guess === guess);
    const last = trials.findLastIndex(({ probe }) => probe.guess === guess);
    this.#screening = own.filter(({ probe }) => probe.role === 'screen');
    this.#fresh = own.filter(({ probe }) => probe.role === 'confirm');
    this.#controls = (this.#fresh.length > 0 ? trials.slice(0, last + 1) : trials).filter(
      ({ probe }) => probe.role === 'control' && probe.forkPoint === forkPoint,
    );
    this.#probe = { forkPoint, sections: [], guess };
  }

  /** Undefined once a trial has passed. The first goes alone, since a right guess seldom needs a second. */
  screen(): Progress | undefined {
    const changed = tallyOf(this.#screening);
    if (changed.passed > 0) return undefined;
    const standing = { changed, control: tallyOf(this.#controls), next: [] };
    if (changed.failed >= SCREEN_TRIALS) return { ...standing, state: 'dropped' };
    if (isUntestable(this.#screening)) return { ...standing, state: 'untestable' };
    const count = changed.failed === 0 ? 1 : SCREEN_TRIALS - changed.failed;
    return { ...standing, state: 'screening', next: this.#probes('screen', count) };
  }

  get screened(): Standing {
    return { state: 'screening', changed: tallyOf(this.#screening), control: tallyOf(this.#controls) };
  }

  confirm(threshold: number): Progress {
    const [changed, control] = [tallyOf(this.#fresh), tallyOf(this.#controls)];
    const pairs = Math.min(sizeOf(changed), sizeOf(control));
    const paired = [cutTo(pairs, changed, 'failed'), cutTo(pairs, control, 'passed')] as const;
    const standing = { changed, control, eValue: eValue(...paired), next: [] };
    if (standing.eValue >= threshold) return { ...standing, state: 'proved' };
    if (isUntestable(this.#fresh) || isUntestable(this.#controls)) return { ...standing, state: 'untestable' };
    const odds = oddsOfHelping(joined(changed, tallyOf(this.#screening)), control);
    if (pairs >= MAX_PAIRS || (pairs > 0 && odds < HOPELESS)) return { ...standing, state: 'dropped' };
    // A survivor that needed several tries may be luck, and two pairs are often enough to show that.
    const isDoubted = pairs === 0 && tallyOf(this.#screening).failed > 1;
    const size = pairs + (isDoubted ? 2 : Math.min(pairsToReach(threshold, ...paired), pairs === 0 ? 5 : 2));
    const next = [...this.#probes('confirm', size - sizeOf(changed)), ...this.#probes('control', size - sizeOf(control))];
    return { ...standing, state: 'confirming', next };
  }

  #probes(role: Probe['role'], count: number): Probe[] {
    return Array.from({ length: Math.max(0, count) }, () => ({ ...this.#probe, role }));
  }
}

/**
 * A pure function from the trials so far to the next ones. Candidates are tried in their order, and more may be added
 * at the end. One that has parts is only screened at first: if it survives, they are tried before it.
 */
export function proveGuesses(candidates: readonly Candidate[], trials: readonly Observation[]): Proof {
  const standings = candidates.map((): Standing => ({ state: 'untried', changed: NONE, control: NONE }));
  let tested = 0;

  function tryPartsOf(whole: number | undefined): Omit<Proof, 'standings'> | undefined {
    for (const [at, candidate] of candidates.entries()) {
      if (candidate.partOf !== whole) continue;
      const guess = new GuessTrials(at, candidate, trials);
      let progress = guess.screen();
      if (!progress) {
        standings[at] = guess.screened;
        const ofPart = tryPartsOf(at);
        if (ofPart) return ofPart;
        tested += 1;
        progress = guess.confirm(thresholdFor(tested));
      }
      const { next, ...standing } = progress;
      standings[at] = standing;
      if (next.length > 0) return { underTest: at, next };
      if (standing.state === 'proved' && !candidate.isRuledOut) return { proved: at, next };
    }
    return undefined;
  }

  return { standings, next: [], ...tryPartsOf(undefined) };
}
