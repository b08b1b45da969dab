import type { Differences, Trait } from '../../model/check.ts';
import { fisherTest, sizeOf, type Tally } from '../statistics.ts';
import { placeOf } from './traits.ts';

/** The chance, at each look and over all traits together, of taking noise for a change. */
const SIGNIFICANCE = 0.005;
/** A lead that is too strong to call noise, even when the trials have run out. */
const SUSPICIOUS = { ofAnyTrait: 0.004, ofFlawlessTrait: 0.03 };
/** The share of its trials in which the control must keep a trait, for the loss of it to be a change. */
const MIN_KEPT = 0.5;
/** A trait that is kept this often, in enough trials, is steady. */
const STEADY = 0.8;
const MIN_TRIALS_TO_BE_STEADY = 3;
/** The leads, as shares of the trials, that are worth another round: where the control never varies, seldom does, and does. */
const PROMISING_LEAD = { never: 0.2, seldom: 0.35, often: 0.65 };

/** A trait, and how many trials of each side depart from the recording in it. Those are a tally's `passed`. */
interface Count {
  trait: Trait;
  isGained: boolean;
  change: Tally;
  control: Tally;
  /** Equal for traits that come and go together, which are then only one chance to be fooled. */
  pattern: string;
}

export interface Weighing {
  /** The control keeps these as the recording has them, and the change does not. */
  changed: Trait[];
  /** Every trial of both sides departs from the recording in these, and in the same way. */
  drifted: Trait[];
  /** More trials might show that these have changed. */
  promising: Trait[];
  suspicious: Trait[];
  /** The recording's traits that the control does not keep, so that they cannot be compared. */
  unsteady: Trait[];
  /** Whether the control keeps anything that would show a change. */
  hasSteadyTrait: boolean;
}

/** Undefined where the trial cannot tell. */
function departs(
  { lost, gained, knownTools, isUnjudged }: Indexed,
  trait: Trait,
  isGained: boolean,
): boolean | undefined {
  if (isGained ? gained.has(trait.id) : lost.has(trait.id)) return true;
  if (knownTools) return trait.tool !== undefined && knownTools.includes(trait.tool) ? false : undefined;
  return trait.kind === 'meaning' && isUnjudged ? undefined : false;
}

type Indexed = Omit<Differences, 'lost' | 'gained'> & { lost: Set<string>; gained: Set<string> };

const indexed = (trial: Differences): Indexed => ({
  ...trial,
  lost: new Set(trial.lost),
  gained: new Set(trial.gained.map(({ id }) => id)),
});

function countsOf(
  recorded: readonly Trait[],
  change: readonly Differences[],
  control: readonly Differences[],
): Count[] {
  const gained = new Map([...control, ...change].flatMap((trial) => trial.gained.map((trait) => [trait.id, trait])));
  const sides = [change.map(indexed), control.map(indexed)];
  const count = (trait: Trait, isGained: boolean): Count => {
    const [ofChange = [], ofControl = []] = sides.map((side) => side.map((trial) => departs(trial, trait, isGained)));
    const tally = (seen: (boolean | undefined)[]): Tally => ({
      passed: seen.filter((each) => each === true).length,
      failed: seen.filter((each) => each === false).length,
    });
    return { trait, isGained, change: tally(ofChange), control: tally(ofControl), pattern: `${ofChange}|${ofControl}` };
  };
  return [...recorded.map((trait) => count(trait, false)), ...gained.values().map((trait) => count(trait, true))];
}

const shareOf = (tally: Tally): number => (sizeOf(tally) === 0 ? 0 : tally.passed / sizeOf(tally));

/** The p-value that the trait would have if as many of its departures as possible were on the side of the change. */
function bestPValueOf({ change, control }: Count): number {
  const departures = change.passed + control.passed;
  const inChange = Math.min(departures, sizeOf(change));
  const inControl = departures - inChange;
  return fisherTest(
    { passed: inChange, failed: sizeOf(change) - inChange },
    { passed: inControl, failed: sizeOf(control) - inControl },
  );
}

/**
 * Tarone's correction: the significance is shared only among the traits that could reach it. So a title that is new in
 * every trial takes nothing from the test of a date.
 */
function testsAmong(counts: readonly Count[]): number {
  const best = [...new Map(counts.map((count) => [count.pattern, count])).values()].map(bestPValueOf);
  let tests = 1;
  while (best.filter((pValue) => pValue <= SIGNIFICANCE / tests).length > tests) tests += 1;
  return tests;
}

const isEverywhere = ({ change, control }: Count): boolean => change.passed > 0 && change.failed + control.failed === 0;

/**
 * A recording is one sample, and may hold a rare whim, such as a second look-up. So where the control departs from it
 * too, that counts only if the trials agree on another value, or it is the status, an effect, or a reply's last figure.
 */
function driftedAmong(counts: readonly Count[]): Count[] {
  const meaning = counts.find(({ trait }) => trait.kind === 'meaning');
  const isMeaningKept = meaning !== undefined && meaning.change.failed + meaning.control.failed > 0;
  return [...Map.groupBy(counts, ({ trait }) => placeOf(trait)).values()].flatMap((ofPlace) => {
    const gained = ofPlace.filter(({ isGained }) => isGained);
    const lost = ofPlace.filter((count) => !count.isGained && isEverywhere(count));
    if (!gained.every(isEverywhere)) return [];
    const { kind, tool, isEffect } = (ofPlace[0] as Count).trait;
    const isReplaced = lost.length > 0 && gained.length > 0;
    const isOfEffect = isEffect && (kind === 'call' || kind === 'repetition');
    const isGoneFromReply = kind === 'fact' && tool === undefined && lost.length > 0 && !isMeaningKept;
    return isReplaced || isOfEffect || isGoneFromReply ? [...lost, ...gained] : [];
  });
}

/** That a run completes, or calls some tool with who knows what, is too little to call it unchanged. */
export function isTelling({ kind, text }: Trait, recorded: readonly Trait[]): boolean {
  if (kind === 'status') return recorded.length === 1;
  return kind === 'call' ? text === '{}' : kind !== 'repetition';
}

/** Tells changes from noise, by how often each trait departs from the recording under the change and under the control. */
export function weigh(
  recorded: readonly Trait[],
  change: readonly Differences[],
  control: readonly Differences[],
): Weighing {
  const counts = countsOf(recorded, change, control);
  const tests = testsAmong(counts);
  const kept = counts.filter((count) => sizeOf(count.control) > 0 && 1 - shareOf(count.control) >= MIN_KEPT);
  const below = (significance: number): Count[] =>
    kept.filter((count) => fisherTest(count.change, count.control) <= significance);
  const isSteady = (count: Count): boolean => {
    const tally = control.length > 0 ? count.control : count.change;
    return sizeOf(tally) >= MIN_TRIALS_TO_BE_STEADY && tally.failed >= STEADY * sizeOf(tally);
  };
  const ofRecording = counts.filter(({ isGained }) => !isGained);
  const varying = new Set(
    counts.filter((count) => count.control.failed < STEADY * sizeOf(count.control)).map(({ trait }) => placeOf(trait)),
  );
  const isFlawless = (count: Count): boolean =>
    !count.isGained && count.control.passed === 0 && count.trait.kind !== 'meaning';
  const leadNeeded = (count: Count): number =>
    PROMISING_LEAD[isFlawless(count) ? 'never' : varying.has(placeOf(count.trait)) ? 'often' : 'seldom'];
  const traits = (some: Count[]): Trait[] => some.map(({ trait }) => trait);
  return {
    changed: traits(below(SIGNIFICANCE / tests)),
    drifted: traits(driftedAmong(counts)),
    promising: traits(kept.filter((count) => shareOf(count.change) - shareOf(count.control) >= leadNeeded(count))),
    suspicious: traits([...below(SUSPICIOUS.ofAnyTrait), ...below(SUSPICIOUS.ofFlawlessTrait).filter(isFlawless)]),
    unsteady: traits(ofRecording.filter((count) => count.change.passed + count.control.passed > 0 && !isSteady(count))),
    hasSteadyTrait: ofRecording.some((count) => isTelling(count.trait, recorded) && isSteady(count)),
  };
}
