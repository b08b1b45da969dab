/** Screens guesses with a few trials each, and confirms a survivor on fresh pairs. */
import type { Probe } from '../../model/experiment.ts';
import type { Guess, GuessState } from '../../model/guess.ts';
import { sizeOf, type Tally, tallyOf } from '../statistics.ts';
import type { Observation } from './search.ts';
import { eValue, oddsOfHelping, pairsToReach, thresholdFor } from './sequential-test.ts';

export interface Candidate extends Pick<Guess, 'forkPoint' | 'partOf'> {
  /** It is not wanted even if it is proved, so the proof goes on to the next. */
  isRuledOut?: boolean;
  /** Once the guesses up to it have taken so many trials, it gets more only while they look promising. */
  giveUpAfter?: number;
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
const HOPELESS = 0.1;
const PROMISING = 1;
/** Further trials for the parts of a guess that has passed the screen, since one of them is probably the cause. */
const MORE_FOR_PARTS = 24;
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

/** Judges the fresh trials of a change against its controls, and says how many more of each are wanted. */
export function judgePairs(
  fresh: readonly Observation[],
  controls: readonly Observation[],
  threshold: number,
  screened: Tally = { passed: 1, failed: 0 },
): Standing & { wanted: Record<'changed' | 'control', number> } {
  const [changed, control] = [tallyOf(fresh), tallyOf(controls)];
  const pairs = Math.min(sizeOf(changed), sizeOf(control));
  const paired = [cutTo(pairs, changed, 'failed'), cutTo(pairs, control, 'passed')] as const;
  const standing = { changed, control, eValue: eValue(...paired), wanted: { changed: 0, control: 0 } };
  if (standing.eValue >= threshold) return { ...standing, state: 'proved' };
  if (isUntestable(fresh) || isUntestable(controls)) return { ...standing, state: 'untestable' };
  const isHopeless = pairs > 0 && oddsOfHelping(joined(changed, screened), control) < HOPELESS;
  if (pairs >= MAX_PAIRS || isHopeless) return { ...standing, state: 'dropped' };
  // A survivor that needed several tries may be luck, and two pairs are often enough to show that.
  const most = pairs === 0 && screened.failed <= 1 ? 4 : 2;
  const size = pairs + Math.min(pairsToReach(threshold, ...paired), most);
  const wanted = { changed: Math.max(0, size - sizeOf(changed)), control: Math.max(0, size - sizeOf(control)) };
  return { ...standing, state: 'confirming', wanted };
}

type Progress = Standing & { next: Probe[] };

/** One guess, as it stood after its own last trial. Later controls must not reopen it. */
class GuessTrials {
  readonly #screening: Observation[];
  readonly #fresh: Observation[];
  readonly #controls: Observation[];
  readonly #probe: Probe;
  readonly #isOverdue: boolean;

  constructor(guess: number, { forkPoint, partOf, giveUpAfter = Infinity }: Candidate, trials: readonly Observation[]) {
    const own = trials.filter(({ probe }) => probe.guess === guess);
    const untilLast =
      own.length > 0 ? trials.slice(0, trials.findLastIndex(({ probe }) => probe.guess === guess) + 1) : trials;
    this.#screening = own.filter(({ probe }) => probe.role === 'screen');
    this.#fresh = own.filter(({ probe }) => probe.role === 'confirm');
    this.#controls = untilLast.filter(({ probe }) => probe.role === 'control' && probe.forkPoint === forkPoint);
    this.#probe = { forkPoint, sections: [], guess };
    const spent = untilLast.filter(({ probe }) => probe.guess !== undefined).length;
    this.#isOverdue = spent >= giveUpAfter + (partOf === undefined ? 0 : MORE_FOR_PARTS);
  }

  get screened(): Standing {
    return { state: 'screening', changed: tallyOf(this.#screening), control: tallyOf(this.#controls) };
  }

  /** Undefined once a trial has passed. The first goes alone, since a right guess seldom needs a second. */
  screen(): Progress | undefined {
    const standing = { ...this.screened, next: [] };
    const { passed, failed } = standing.changed;
    if (passed > 0) return undefined;
    if (failed >= SCREEN_TRIALS) return { ...standing, state: 'dropped' };
    if (isUntestable(this.#screening)) return { ...standing, state: 'untestable' };
    if (this.#isOverdue && this.#screening.length === 0) return { ...standing, state: 'untried' };
    return { ...standing, next: this.#probes('screen', failed === 0 ? 1 : SCREEN_TRIALS - failed) };
  }

  confirm(threshold: number): Progress {
    const screened = tallyOf(this.#screening);
    const { wanted, ...standing } = judgePairs(this.#fresh, this.#controls, threshold, screened);
    const next = [...this.#probes('confirm', wanted.changed), ...this.#probes('control', wanted.control)];
    const isPromising =
      this.#fresh.length === 0 || oddsOfHelping(joined(standing.changed, screened), standing.control) >= PROMISING;
    return next.length > 0 && this.#isOverdue && !isPromising
      ? { ...standing, state: 'dropped', next: [] }
      : { ...standing, next };
  }

  #probes(role: Probe['role'], count: number): Probe[] {
    return Array.from({ length: count }, () => ({ ...this.#probe, role }));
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
