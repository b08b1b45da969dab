import type { Blame, BlameSide, GuessResult, Trial } from '../../model/experiment.ts';
import type { BlameCause, Guess } from '../../model/guess.ts';
import { toJson } from '../../model/json.ts';
import { shorten } from '../../model/message.ts';
import { listed } from '../guesses/changes.ts';
import { describeStep, type Step } from '../recording.ts';
import { isRerun } from '../results.ts';
import { outOf, sizeOf, type Tally, tallyOf } from '../statistics.ts';
import { rerunsIn, type SearchResult } from './cause.ts';
import type { ContextSection } from './context.ts';
import type { Standing } from './proof.ts';
import { type Evidence, trialsOfSide } from './search.ts';

export type SearchTrial = Trial & Required<Pick<Trial, 'probe'>>;

type Result = SearchResult<ContextSection>;

/** A search's source, as far as its answer speaks of it. */
export interface Subject {
  steps: Step[];
  /** Its trials run on another runtime than it did, and so only from its start. */
  isOnAnotherRuntime?: boolean;
  guesses: readonly Guess[];
  /** Invalid trials that the search is not told of. */
  cutShort?: number;
  /** What the blind search has found, as a guess would put it. */
  removalOf(sections: ContextSection[]): Guess;
}

const QUOTE_LENGTH = 160;
/** A guess whose fresh pairs have reached this e-value is likely. */
const LIKELY = 10;
const MAX_QUOTES = 3;
/** The share of the passing reruns that must agree before the answer says what they did. */
const MIN_AGREEMENT = 0.75;

const side = (label: string, tally: Tally | undefined): BlameSide | undefined => tally && { label, ...tally };

/** A quotation that ends a sentence of its own needs no second stop. */
const withStop = (clause: string): string => (/[.!?…]"$/.test(clause) ? clause : `${clause}.`);

function commonest(values: string[]): string | undefined {
  return [...Map.groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** A passing and a failing fork from the fresh trials. Where none of those failed, the source is the failing one. */
function examplesOf(without: readonly SearchTrial[], withCause: readonly SearchTrial[], steps: Step[]): Partial<Blame> {
  const failing = [...withCause, ...without].find(({ outcome }) => outcome === 'fail');
  return {
    passingRunId: without.find(({ outcome }) => outcome === 'pass')?.runId,
    failingRunId: failing?.runId ?? steps[0]?.before.runId,
  };
}

const examplesFor = ({ sides, pValue }: Evidence, steps: Step[], trials: readonly SearchTrial[]): Partial<Blame> => ({
  pValue,
  ...examplesOf(
    trialsOfSide(trials, sides.withoutCause),
    sides.withCause ? trialsOfSide(trials, sides.withCause) : [],
    steps,
  ),
});

/** The passing reruns tell a bad decision from a bad result: they either chose otherwise, or were answered otherwise. */
function causeAtStep(
  step: Step,
  at: number,
  trials: readonly SearchTrial[],
): Pick<Blame, 'cause' | 'summary' | 'advice'> {
  const passing = trials.flatMap(({ probe, outcome, firstStep }) =>
    probe.forkPoint === at && isRerun(probe) && outcome === 'pass' && firstStep ? [firstStep] : [],
  );
  const choseOtherwise = passing.filter(({ sameCalls }) => !sameCalls);
  const answeredOtherwise = passing.filter(({ sameCalls, sameResults }) => sameCalls && !sameResults);
  const did = `The model ${describeStep(step)}`;
  if (passing.length > 0 && choseOtherwise.length >= MIN_AGREEMENT * passing.length) {
    const instead = commonest(choseOtherwise.map(({ calls }) => calls));
    return {
      cause: 'decision',
      summary: withStop(`It was a bad decision. ${did}; in passing reruns it most often ${instead}`),
      advice: 'Add an instruction that settles this choice, or try another model, and measure it from this step.',
    };
  }
  if (passing.length > 0 && answeredOtherwise.length >= MIN_AGREEMENT * passing.length) {
    return {
      cause: 'tool_result',
      summary: `It was a bad tool result. ${did}; passing reruns did the same, and got another answer.`,
      advice: 'Find out why the tool answers differently from one call to the next.',
    };
  }
  return {
    cause: 'step',
    summary: `${withStop(did)} The reruns do not tell whether its output or a tool's result was at fault.`,
    advice: 'Compare the passing fork with the failing one at this step.',
  };
}

function blameStep(result: Result, evidence: Evidence, { steps }: Subject, trials: readonly SearchTrial[]): Blame {
  const at = result.step ?? 0;
  const step = steps[at] as Step;
  const { cause, summary, advice } = causeAtStep(step, at, trials);
  const { withoutCause, withCause } = evidence;
  const doomed = result.verdict === 'confirmed' ? 'doomed' : 'probably doomed';
  const after = withCause ? `and ${outOf(withCause)} from after it` : 'and it is the last step';
  return {
    verdict: result.verdict,
    summary:
      `The step at ${step.before.index} ${doomed} the run: ` +
      `${outOf(withoutCause)} fresh reruns pass from before it, ${after}. ${summary}`,
    advice,
    cause,
    checkpointId: step.before.checkpointId,
    forkPoint: at,
    withoutCause: side('from before the step', withoutCause),
    withCause: side('from after the step', withCause),
    ...examplesFor(evidence, steps, trials),
  };
}

const ADVICE: Record<Exclude<BlameCause, 'decision' | 'step'>, string> = {
  system_prompt: 'Reword or remove that text.',
  skill: 'Reword or remove that text in the skill.',
  file: 'Correct that file, or tell the agent how to treat it.',
  earlier_turn: 'Correct that turn in a new message, or start a new session.',
  tool_result: 'Fix the tool or what it read, or tell the agent how to treat such a result.',
  tool_description: "Reword the description in the tool's plugin or MCP server, or overrule it in an instruction.",
  model: 'Give the agent that model, or add an instruction that its own can follow.',
  missing_instruction: "Add that instruction to the agent's files.",
  lost_rule: 'Put the rule near the top of a short instruction file, where it is neither cut nor compacted.',
};

/** What is wrong, as a sentence. `probably` is empty or ends in a space. A guess `isWhole` if it has parts, which did not hold. */
function findingOf(
  { cause, places, source, name, subagentRunId, change }: Guess,
  probably: string,
  isWhole: boolean,
): string {
  const quotes = [...new Set(places.map(({ text }) => toJson(shorten(text, QUOTE_LENGTH))))]
    .slice(0, MAX_QUOTES)
    .join(' and ');
  const agent = subagentRunId === undefined ? 'the agent' : 'the sub-agent';
  const since = source === 'last_good_run' ? ' That has changed since a like request last went well.' : '';
  if (source === 'last_good_run' && isWhole) {
    return `What has changed since a like request last went well is ${probably}the cause, and no one change alone: reruns pass ${name}.`;
  }
  if (cause === 'model')
    return `The model of ${agent} is ${probably}the cause: ${change.modelOverride?.ref} does the job.${since}`;
  if (cause === 'missing_instruction')
    return `${withStop(`An instruction is ${probably}missing from ${listed(places)}, such as ${quotes}`)}${since}`;
  if (cause === 'lost_rule')
    return withStop(
      `A rule that did not reach ${agent} is ${probably}the cause. It is in ${listed(places)}: ${quotes}`,
    );
  return `${withStop(`The text in ${listed(places)} ${probably}misleads ${agent}: ${quotes}`)}${since}`;
}

function blameChange(verdict: Blame['verdict'], guess: Guess, changed: Tally, control: Tally, isWhole = false): Blame {
  const { cause, places, name, source, forkPoint, change, edits, subagentRunId } = guess;
  const isRemoval = name.startsWith('without ');
  const [withChange, asRecorded] = isRemoval
    ? ['without the text', 'with the text']
    : ['with the change', 'as recorded'];
  const rates = isRemoval
    ? `without it, and ${outOf(control)} with it`
    : `${withChange}, and ${outOf(control)} ${asRecorded}`;
  return {
    verdict,
    summary: `${findingOf(guess, verdict === 'confirmed' ? '' : 'probably ', isWhole)} ${outOf(changed)} fresh reruns pass ${rates}.`,
    advice: cause === 'decision' || cause === 'step' ? '' : ADVICE[cause],
    ...places[0],
    ...{ cause, name, source, forkPoint, change, edits, places, subagentRunId },
    withoutCause: side(withChange, changed),
    withCause: side(asRecorded, control),
  };
}

function blameGuess(result: Result, { guesses, steps }: Subject, trials: readonly SearchTrial[]): Blame | undefined {
  const { proved, underTest, standings = [] } = result.stage === 'guessing' ? (result.proof ?? {}) : {};
  const at = proved ?? underTest ?? -1;
  const [guess, { changed, control, eValue = 0 } = {} as Partial<Standing>] = [guesses[at], standings[at]];
  if (!guess || !changed || !control || eValue < LIKELY) return undefined;
  const fresh = trials.filter(({ probe }) => probe.role === 'confirm' && probe.guess === at);
  const controls = trials.filter(({ probe }) => probe.role === 'control' && probe.forkPoint === guess.forkPoint);
  return {
    ...blameChange(
      proved === undefined ? 'likely' : 'confirmed',
      guess,
      changed,
      control,
      guesses.some(({ partOf }) => partOf === at),
    ),
    ...examplesOf(fresh, controls, steps),
    pValue: 1 / eValue,
  };
}

function blameBlindly(result: Result, subject: Subject, trials: readonly SearchTrial[]): Blame | undefined {
  const { verdict, evidence, sections } = result;
  if (verdict === 'inconclusive' || !evidence) return undefined;
  if (!sections && subject.isOnAnotherRuntime) {
    return {
      verdict: 'inconclusive',
      summary: `${outOf(evidence.withoutCause)} fresh reruns pass on the built-in runtime. The cause may be the run's own runtime, or any of its steps.`,
      advice:
        'Compare a passing fork with the run. If a fork fails too, ask about that one, which can be searched step by step.',
      ...examplesFor(evidence, subject.steps, trials),
    };
  }
  if (!sections) return blameStep(result, evidence, subject, trials);
  const { withoutCause, withCause = { passed: 0, failed: 0 } } = evidence;
  return {
    ...blameChange(verdict, subject.removalOf(sections), withoutCause, withCause),
    ...examplesFor(evidence, subject.steps, trials),
  };
}

/** The pass rates from the first, the middle and the last of the steps that were rerun. */
function declineIn(reruns: readonly SearchTrial[], steps: Step[]): string {
  const tried = [...Map.groupBy(reruns, ({ probe }) => probe.forkPoint)].sort(([a], [b]) => a - b);
  const shown = new Set(
    [tried[0], tried[Math.floor(tried.length / 2)], tried.at(-1)].filter((each) => each !== undefined),
  );
  const rates = [...shown].map(([at, group]) => `${outOf(tallyOf(group))} from the step at ${steps[at]?.before.index}`);
  return `The chance of passing falls over several steps, so no one of them is the cause. Reruns pass in ${rates.join(', ')}.`;
}

function whatIsKnown(
  result: Result,
  { steps }: Subject,
  trials: readonly SearchTrial[],
): Pick<Blame, 'summary' | 'advice'> {
  const { stage, failsFromEverywhere, declines, proof, next } = result;
  const reruns = trials.filter(({ probe }) => isRerun(probe));
  const passing = outOf(tallyOf(reruns));
  const guessed = proof?.standings.filter(({ state }) => state === 'dropped').length ?? 0;
  const guesses = guessed > 0 ? ` ${guessed} ${guessed === 1 ? 'guess' : 'guesses'} did not hold.` : '';
  const yet = next.length > 0 || result.wantsProposals ? ' yet' : '';
  if (stage !== 'searching') return { summary: `No guess has held yet: ${passing} reruns pass.${guesses}`, advice: '' };
  if (declines) {
    const advice =
      'Compare passing forks with failing ones, and try an instruction or a model that keeps the agent on course.';
    return { summary: declineIn(reruns, steps), advice };
  }
  if (!failsFromEverywhere) {
    return {
      summary: `No one step stands out${yet}: ${passing} reruns pass.${guesses}`,
      advice: 'Compare passing forks with failing ones.',
    };
  }
  const blanked = outOf(tallyOf(trials.filter(({ probe }) => probe.sections.length > 0)));
  return {
    summary: `Reruns seldom pass from any step (${passing}), and no part of the context stands out${yet} (${blanked} pass with parts of it blanked).${guesses}`,
    advice:
      'The agent may lack a fact or a tool, which blanking cannot show. Try a prompt that supplies it, or a stronger model.',
  };
}

function inconclusive(result: Result, subject: Subject, trials: readonly SearchTrial[]): Blame {
  const { summary, advice } = whatIsKnown(result, subject, trials);
  const invalid = trials.filter(({ outcome }) => outcome === 'invalid');
  const [count, all] = [invalid, trials].map(({ length }) => length + (subject.cutShort ?? 0));
  const ofInvalid = count ? ` ${count} of ${all} trials were invalid.` : '';
  const blame: Blame = { verdict: 'inconclusive', summary: summary + ofInvalid, advice };
  if (invalid.length > trials.length / 2) {
    return { ...blame, advice: `Fix what makes trials invalid. The last: ${invalid.at(-1)?.reason}` };
  }
  return mayImprove(result) ? { ...blame, advice: 'Resume the search with more budget.' } : blame;
}

const mayImprove = ({ next, wantsProposals = false, isHopeless }: Result): boolean =>
  wantsProposals || (next.length > 0 && !isHopeless);

function guessResults({ proof }: Result, guesses: readonly Guess[]): GuessResult[] {
  return (proof?.standings ?? []).flatMap(({ state, changed, control }, at) => {
    const { name = '', source = 'search', partOf } = guesses[at] ?? {};
    if (state === 'untried' && partOf !== undefined) return [];
    return { name, source, state, changed: { label: name, ...changed }, control: { label: 'as recorded', ...control } };
  });
}

/** Says so where the failure does not often come back. */
function rarityOf({ proof, stage }: Result, trials: readonly SearchTrial[]): string {
  const fromStart = tallyOf(trials.filter(({ probe }) => isRerun(probe) && probe.forkPoint === 0));
  if (proof || stage !== 'searching' || rerunsIn(trials).length === 0 || fromStart.passed <= fromStart.failed)
    return '';
  return ` The failure is rare: ${fromStart.failed} of ${sizeOf(fromStart)} reruns from the start repeat it.`;
}

/** Puts a result into a few plain sentences. An inconclusive one names no suspect. */
export function explain(result: Result, subject: Subject, trials: readonly SearchTrial[]): Blame {
  const found = blameGuess(result, subject, trials) ?? blameBlindly(result, subject, trials);
  const blame = found ?? inconclusive(result, subject, trials);
  let { advice } = blame;
  if (found?.verdict === 'likely' && mayImprove(result)) advice = 'Resume the search with more budget, to confirm it.';
  else if (found && mayImprove(result)) advice += ' More trials may narrow it down.';
  return {
    ...blame,
    summary: blame.summary + rarityOf(result, trials),
    advice,
    guesses: guessResults(result, subject.guesses),
    mayImprove: mayImprove(result),
  };
}
