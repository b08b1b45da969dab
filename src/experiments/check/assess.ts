import type {
  CaseResult,
  CheckCase,
  CheckDesign,
  CheckProbe,
  CheckSide,
  Differences,
  SideResult,
  Trait,
} from '../../model/check.ts';
import type { Trial } from '../../model/experiment.ts';
import { addUsage, NO_USAGE } from '../../model/usage.ts';
import { describeExpectation } from '../expectations/evaluate.ts';
import { sum, tallyOf } from '../statistics.ts';
import { describeChanges, nameOfPlace } from './describe.ts';
import { isTelling, weigh } from './weigh.ts';

export const MAX_ROUNDS = 4;
/** A round is this many trials of the change, and as many of the control. Five against none can just show a change. */
const MIN_ROUND_SIZE = 5;
/** So many trials that all go as recorded, or as expected, make a run unchanged. One would miss a fault that shows four times in five. */
const TRIALS_ALIKE = 3;
/** Further tries after trials that all broke off. */
const RETRIES = 2;
/** With fewer valid trials than this share, they are too unlike the rest to speak for the agent. */
const MIN_VALID_SHARE = 0.4;
/** Where the control departs from the recording too, so many trials must agree before that counts as a change. */
const MIN_TRIALS_FOR_DRIFT = 30;
const PLACES_SHOWN = 4;

/** One case, as far as its outcome depends on it. */
export interface Subject {
  design: CheckDesign;
  item: CheckCase;
  recorded: readonly Trait[];
  /** The recorded model. */
  model: string;
}

type Wanted = Omit<CheckProbe, 'case'>;

/** The result so far, and the trials to run next. With none to run, it is final. */
export interface Assessment {
  result: CaseResult;
  next: Wanted[];
}

type Compared = Trial & { differences: Differences };

/** An outcome, or the trials that it waits for. */
type Decision = Partial<CaseResult> & { next?: Wanted[]; changed?: Trait[] };

const modelUnderTest = ({ changes }: CheckDesign): string | undefined => changes[0]?.modelOverride?.ref;

export const roundSizeOf = ({ repeat = 1 }: CheckDesign): number => Math.max(MIN_ROUND_SIZE, repeat);

/** The trials of the change that come first, those that it gets in all if they go as recorded, and the control's. */
export function screeningOf(design: CheckDesign, item: CheckCase): Record<'first' | 'ifAlike' | 'ofControl', number> {
  const isJudged = item.expect.length > 0;
  // One miss settles a case only if none is allowed.
  const first = design.repeat ?? (isJudged && design.minPassRate < 1 ? TRIALS_ALIKE : 1);
  const ifAlike = design.repeat ?? (isJudged || (design.control && item.compares === 'everything') ? TRIALS_ALIKE : 1);
  // Two models are shown side by side, whether or not they differ.
  return { first, ifAlike, ofControl: item.hasControl && modelUnderTest(design) !== undefined ? ifAlike : 0 };
}

const wanted = (side: CheckSide, phase: Wanted['phase'], count: number): Wanted[] =>
  Array.from({ length: Math.max(0, count) }, () => ({ side, phase }));

const trialsOf = (trials: readonly Trial[], side: CheckSide, phase?: Wanted['phase']): Trial[] =>
  trials.filter(({ check }) => check?.side === side && (phase === undefined || check.phase === phase));

const compared = (trials: readonly Trial[]): Compared[] =>
  trials.filter((trial): trial is Compared => !!trial.differences);

const isWhole = ({ differences }: Trial): boolean => differences !== undefined && !differences.knownTools;

const departuresOf = ({ lost, gained }: Differences): string[] => [...lost, ...gained.map(({ id }) => id)];

const differs = ({ differences }: Compared): boolean => departuresOf(differences).length > 0;

const cannotTell = (reason: string): Decision => ({ outcome: 'cannot_tell', reason });

function placesOf(traits: readonly Trait[]): string {
  const places = [...new Set(traits.map(nameOfPlace))];
  return places.slice(0, PLACES_SHOWN).join(', ') + (places.length > PLACES_SHOWN ? ' and more' : '');
}

/** Undefined where enough of the trials are valid. */
function tooFewValid(trials: readonly Trial[], isValid: (trial: Trial) => boolean): Decision | undefined {
  const invalid = trials.filter((trial) => !isValid(trial));
  if (trials.length - invalid.length >= MIN_VALID_SHARE * trials.length) return undefined;
  const doubtful = invalid.findLast(({ differences }) => differences?.knownTools);
  const reason = doubtful?.differences?.doubt ?? invalid.at(-1)?.reason;
  return cannotTell(`${invalid.length} of ${trials.length} trials were invalid. ${reason}`);
}

function changedIn({ recorded }: Subject, changed: Trait[], trials: readonly Compared[]): Decision {
  const ids = new Set(changed.map(({ id }) => id));
  const shown = ({ differences }: Compared): number => departuresOf(differences).filter((id) => ids.has(id)).length;
  const example = trials.reduce((best, trial) => (shown(trial) > shown(best) ? trial : best));
  const { runId, differences } = example;
  const changes = describeChanges(changed, recorded, differences);
  return { outcome: 'changed', changed, changes, exampleRunId: runId, reply: differences.reply };
}

/** Weighs fresh trials of both sides, round by round. */
function besideControl(subject: Subject, trials: readonly Trial[]): Decision {
  const { design, item, recorded } = subject;
  for (let round = 1; ; round += 1) {
    const size = round * roundSizeOf(design);
    const [change = [], control = []] = (['change', 'control'] as const).map((side) =>
      trialsOf(trials, side, 'fresh').slice(0, size),
    );
    const missing = [
      wanted('change', 'fresh', size - change.length),
      wanted('control', 'fresh', item.hasControl ? size - control.length : 0),
    ];
    // The sides take turns, so that whatever changes at the provider meanwhile meets both.
    const next = Array.from({ length: size }, (_, at) => missing.flatMap((side) => side[at] ?? [])).flat();
    if (next.length > 0) return { next };

    const differencesOf = (side: Trial[]): Differences[] => compared(side).map(({ differences }) => differences);
    const { changed, drifted, promising, suspicious, unsteady, hasSteadyTrait } = weigh(
      recorded,
      differencesOf(change),
      differencesOf(control),
    );
    if (changed.length > 0) return changedIn(subject, changed, compared(change));
    const isLast = round === MAX_ROUNDS;
    const seen = compared([...change, ...control]).length;
    if (drifted.length > 0 && (seen >= MIN_TRIALS_FOR_DRIFT || (isLast && seen >= MIN_TRIALS_FOR_DRIFT / 2))) {
      const notes = item.hasControl ? ['The control differs in the same way, so the change is not the cause.'] : [];
      return { ...changedIn(subject, drifted, compared(change)), notes, isDrift: true };
    }
    const doubt =
      tooFewValid(change, isWhole) ??
      tooFewValid(control, isWhole) ??
      (hasSteadyTrait
        ? undefined
        : cannotTell(
            'Even with no change, nothing of the recording stays the same. Say what matters with an expectation.',
          ));
    // Trials that keep failing for one cause will not get better in greater number.
    const isHopeless = doubt !== undefined && round > 1;
    if (!isLast && (drifted.length + promising.length > 0 || (doubt && !isHopeless))) continue;
    if (suspicious.length > 0) {
      const reason = `It differs more often than the control, and too seldom to be sure, in ${placesOf(suspicious)}. Raise the repeats.`;
      return { ...cannotTell(reason), isSuspect: true };
    }
    if (doubt) return doubt;
    if (!item.hasControl && unsteady.length > 0)
      return cannotTell(`With no control, noise cannot be told from a change in ${placesOf(unsteady)}.`);
    const notes =
      unsteady.length > 0
        ? [`This varies in the control too, and cannot be told from noise: ${placesOf(unsteady)}.`]
        : [];
    return { outcome: 'unchanged', notes };
  }
}

function talliesOf({ expect }: CheckCase, trials: readonly Trial[]): CaseResult['expectations'] {
  const valid = trials.filter(({ outcome }) => outcome !== 'invalid');
  return expect.map((expectation, at) => ({
    expectation: describeExpectation(expectation),
    passed: valid.filter(({ results }) => results[at]?.met === true).length,
    failed: valid.filter(({ results }) => results[at]?.met === false).length,
  }));
}

/** Expectations are not weighed against the control. */
function missedExpectations({ design, item }: Subject, trials: readonly Trial[]): Decision | undefined {
  const { passed, failed } = tallyOf(trials);
  const failures = trials.filter(({ outcome }) => outcome === 'fail');
  const [example] = failures;
  if (item.expect.length === 0 || !example || passed / (passed + failed) >= design.minPassRate) return undefined;
  const missed = talliesOf(item, trials).flatMap((tally, at) => {
    const found = failures.find(({ results }) => results[at]?.met === false)?.results[at]?.reason;
    return found === undefined
      ? []
      : `expected that ${tally.expectation}, met in ${tally.passed} of ${tally.passed + tally.failed}. ${found}`;
  });
  const changes = (missed.length > 0 ? missed : [example.reason ?? '']).map((description) => ({ description }));
  return { outcome: 'changed', changes, exampleRunId: example.runId, reply: example.differences?.reply };
}

function undecidedExpectations({ item }: Subject, trials: readonly Trial[]): Decision | undefined {
  if (item.expect.length === 0) return undefined;
  const isValid = ({ outcome }: Trial): boolean => outcome !== 'invalid';
  if (trials.some(isValid)) return tooFewValid(trials, isValid);
  return { outcome: 'error', reason: `Its expectations could not be decided. ${trials.at(-1)?.reason}` };
}

/** For trials of which none differs from the recording. */
function allAlike({ item, recorded }: Subject, trials: readonly Trial[]): Decision {
  if (item.compares === 'nothing') return { outcome: 'unchanged' };
  const isJudged = compared(trials).some(({ differences }) => !differences.isUnjudged);
  if (
    !isJudged &&
    item.expect.length === 0 &&
    !recorded.some((trait) => trait.kind !== 'meaning' && isTelling(trait, recorded))
  ) {
    return cannotTell('Only a reader can tell whether its replies mean the same, and the judge gave no verdict.');
  }
  return tooFewValid(trials, isWhole) ?? { outcome: 'unchanged' };
}

function decide(subject: Subject, trials: readonly Trial[]): Decision {
  const { design, item, recorded } = subject;
  if (item.refusal) return item.refusal;
  const { first, ifAlike, ofControl } = screeningOf(design, item);
  const screening = trialsOf(trials, 'change', 'screening');
  const usable = compared(screening);
  const missed = missedExpectations(subject, screening);
  const differing = usable.filter((trial) => differs(trial) || (item.compares === 'everything' && !isWhole(trial)));
  // The fresh trials that follow a difference are not judged by expectations.
  let due = missed || (differing.length > 0 && item.expect.length === 0) ? first : ifAlike;
  if (screening.length === 0) due = first;
  else if (usable.length === 0) due = Math.min(screening.length + 1, first + RETRIES);
  const next = [
    ...wanted('change', 'screening', due - screening.length),
    ...wanted(
      'control',
      'screening',
      usable.length > 0 ? ofControl - trialsOf(trials, 'control', 'screening').length : 0,
    ),
  ];
  if (next.length > 0) return { next };
  if (usable.length === 0) return { outcome: 'error', reason: screening.at(-1)?.reason };
  // A missed expectation settles the outcome, so no control is paid for.
  if (missed) return missed;

  const example = differing.find(differs)?.differences;
  let decision: Decision;
  if (design.control && differing.length > 0) decision = besideControl(subject, trials);
  else if (!example) decision = allAlike(subject, screening);
  else
    decision = changedIn(
      subject,
      [...recorded.filter(({ id }) => example.lost.includes(id)), ...example.gained],
      usable,
    );
  if (decision.next || decision.outcome === 'changed') return decision;
  return undecidedExpectations(subject, screening) ?? decision;
}

/** With expectations, a trial passes if it meets them. With none, if it shows nothing that was found to have changed. */
function sidesOf({ design, item, model }: Subject, trials: readonly Trial[], changed: readonly Trait[]): SideResult[] {
  const ids = new Set(changed.map(({ id }) => id));
  return (['change', 'control'] as const).flatMap((side) => {
    const whole = compared(trialsOf(trials, side)).filter(isWhole);
    const failed = whole.filter(({ differences }) => departuresOf(differences).some((id) => ids.has(id))).length;
    if (trialsOf(trials, side).length === 0) return [];
    return {
      side,
      model: (side === 'change' && modelUnderTest(design)) || model,
      ...(item.expect.length > 0
        ? tallyOf(trialsOf(trials, side, 'screening'))
        : { passed: whole.length - failed, failed }),
      trials: whole.length,
      usage: whole.reduce((all, { took }) => addUsage(all, took?.usage ?? NO_USAGE), NO_USAGE),
      durationMs: sum(whole.map(({ took }) => took?.durationMs ?? 0)),
    };
  });
}

function notesOn({ item }: Subject, trials: readonly Trial[], outcome: CaseResult['outcome']): string[] {
  if (outcome !== 'unchanged') return [];
  const ofChange = trialsOf(trials, 'change');
  const screening = trialsOf(trials, 'change', 'screening');
  const invalid = ofChange.filter((trial) => trial.outcome === 'invalid' || !isWhole(trial));
  const any = (mark: 'isReordered' | 'isUnjudged'): boolean => ofChange.some(({ differences }) => differences?.[mark]);
  return [
    item.expect.length > 0 &&
      `Its expectations were met in ${tallyOf(screening).passed} of ${screening.length} trials.`,
    invalid.length > 0 &&
      `${invalid.length} of ${ofChange.length} trials were invalid, and count neither way: ${invalid[0]?.reason ?? invalid[0]?.differences?.doubt}`,
    any('isReordered') && 'It made the same calls in another order.',
    any('isUnjudged') && 'The judge gave no verdict on its wording, so only the facts of its reply were compared.',
  ].filter((note) => note !== false);
}

/** One case, as a pure function from its trials so far. */
export function assessCase(subject: Subject, trials: readonly Trial[]): Assessment {
  const { item } = subject;
  const { next = [], changed = [], notes = [], outcome = 'pending', ...found } = decide(subject, trials);
  const ofChange = trialsOf(trials, 'change');
  const example = ofChange.find(({ differences }) => differences?.reply) ?? ofChange.find(({ runId }) => runId);
  return {
    next,
    result: {
      runId: item.runId,
      name: item.name,
      outcome,
      changes: [],
      exampleRunId: example?.runId,
      reply: example?.differences?.reply,
      expectations: talliesOf(item, trialsOf(trials, 'change', 'screening')),
      sides: sidesOf(subject, trials, changed),
      notes: [...item.notes, ...notes, ...notesOn(subject, trials, outcome)],
      ...found,
    },
  };
}

/** Each side and model, over all cases. */
export function sidesOfCheck(cases: readonly CaseResult[]): SideResult[] {
  const sides = cases.flatMap((result) => result.sides).sort((a, b) => a.side.localeCompare(b.side));
  return [...Map.groupBy(sides, ({ side, model }) => `${side} ${model}`).values()].map((group) =>
    group.reduce((a, b) => ({
      side: a.side,
      model: a.model,
      passed: a.passed + b.passed,
      failed: a.failed + b.failed,
      trials: a.trials + b.trials,
      usage: addUsage(a.usage, b.usage),
      durationMs: a.durationMs + b.durationMs,
    })),
  );
}
