import type { Blame, BlameSide, Trial } from '../../model/experiment.ts';
import { toJson } from '../../model/json.ts';
import { describeStep, type Step, shorten } from '../recording.ts';
import { sizeOf, type Tally, tallyOf } from '../statistics.ts';
import type { SearchResult } from './cause.ts';
import { type ContextSection, textOfSection, withoutSections } from './context.ts';
import { type Evidence, trialsOfSide } from './search.ts';

type SearchTrial = Trial & Required<Pick<Trial, 'probe'>>;

/** A search's source, as far as its answer speaks of it. */
export interface Subject {
  steps: Step[];
  /** The recorded text of a workspace file that the system prompt holds. */
  fileText(path: string): string | undefined;
}

const QUOTE_LENGTH = 160;
const TEXT_LENGTH = 4000;
/** The share of the passing reruns that must agree before the answer says what they did. */
const MIN_AGREEMENT = 0.75;

const outOf = (tally: Tally): string => `${tally.passed} of ${sizeOf(tally)}`;
const side = (label: string, tally: Tally | undefined): BlameSide | undefined => tally && { label, ...tally };

/** A quotation that ends a sentence of its own needs no second stop. */
const withStop = (clause: string): string => (/[.!?…]"$/.test(clause) ? clause : `${clause}.`);

function commonest(values: string[]): string | undefined {
  return [...Map.groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** A passing and a failing fork from the fresh trials. Where none of those failed, the source is the failing one. */
function examplesOf({ sides, pValue }: Evidence, steps: Step[], trials: readonly SearchTrial[]): Partial<Blame> {
  const [without, withCause] = [sides.withoutCause, sides.withCause].map((probe) =>
    probe ? trialsOfSide(trials, probe) : [],
  );
  const failing = [...(withCause ?? []), ...(without ?? [])].find(({ outcome }) => outcome === 'fail');
  return {
    pValue,
    passingRunId: without?.find(({ outcome }) => outcome === 'pass')?.runId,
    failingRunId: failing?.runId ?? steps[0]?.before.runId,
  };
}

/** The passing reruns tell a bad decision from a bad result: they either chose otherwise, or were answered otherwise. */
function causeAtStep(
  step: Step,
  at: number,
  trials: readonly SearchTrial[],
): Pick<Blame, 'cause' | 'summary' | 'advice'> {
  const passing = trials.flatMap(({ probe, outcome, firstStep }) =>
    probe.forkPoint === at && outcome === 'pass' && firstStep ? [firstStep] : [],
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

function blameStep(
  result: SearchResult<ContextSection>,
  evidence: Evidence,
  { steps }: Subject,
  trials: readonly SearchTrial[],
): Blame {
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
    withoutCause: side('from before the step', withoutCause),
    withCause: side('from after the step', withCause),
    ...examplesOf(evidence, steps, trials),
  };
}

/** OpenClaw drops blank lines from a file as it builds the prompt, so a line's number comes from the file itself. */
function lineOf(text: string, fileText: string | undefined): number | undefined {
  const lines = fileText?.split('\n').map((line) => line.trim()) ?? [];
  const first = text.split('\n', 1)[0]?.trim() ?? '';
  const at = lines.indexOf(first);
  return at >= 0 && at === lines.lastIndexOf(first) ? at + 1 : undefined;
}

const ADVICE = {
  system_prompt: 'Reword or remove that text, and measure the run again under the new prompt.',
  earlier_turn: 'Correct that turn in a new message, or start a new session.',
  tool_result: 'Fix the tool or what it read, or tell the agent how to treat such a result.',
};

function blameSection(
  result: SearchResult<ContextSection>,
  evidence: Evidence,
  subject: Subject,
  trials: readonly SearchTrial[],
): Blame {
  const section = result.section as ContextSection;
  const passage = section.spans[0]?.passage;
  const cause = passage?.kind ?? 'system_prompt';
  const text = textOfSection(section);
  const line = section.path === undefined ? undefined : lineOf(text, subject.fileText(section.path));
  const isOneLine = !text.includes('\n');
  const location =
    line === undefined ? section.location : `${section.location}, ${isOneLine ? '' : 'from '}line ${line}`;
  const { withoutCause, withCause = { passed: 0, failed: 0 } } = evidence;
  const misleads = result.verdict === 'confirmed' ? 'misleads' : 'probably misleads';
  return {
    verdict: result.verdict,
    summary:
      `Reruns fail from every step. The text in ${location} ` +
      `${misleads} the agent: ${withStop(toJson(shorten(text, QUOTE_LENGTH)))} ` +
      `${outOf(withoutCause)} fresh reruns pass without it, and ${outOf(withCause)} with it.`,
    advice: ADVICE[cause],
    cause,
    toolCallId: passage?.kind === 'tool_result' ? passage.call.id : undefined,
    location,
    path: section.path,
    line,
    text: shorten(text, TEXT_LENGTH),
    change: withoutSections([section]),
    withoutCause: side('without the text', withoutCause),
    withCause: side('with the text', withCause),
    ...examplesOf(evidence, subject.steps, trials),
  };
}

function inconclusive(
  { failsFromEverywhere, next }: SearchResult<ContextSection>,
  trials: readonly SearchTrial[],
): Blame {
  const reruns = tallyOf(trials.filter(({ probe }) => probe.sections.length === 0));
  const blanked = tallyOf(trials.filter(({ probe }) => probe.sections.length > 0));
  const invalid = trials.filter(({ outcome }) => outcome === 'invalid');
  const isUnfinished = next.length > 0;
  const yet = isUnfinished ? ' yet' : '';
  const sentences = failsFromEverywhere
    ? [
        `Reruns seldom pass from any step (${outOf(reruns)}), and no part of the context stands out${yet}`,
        ` (${outOf(blanked)} pass with parts of it blanked).`,
      ]
    : [`No one step stands out${yet}: ${outOf(reruns)} reruns pass.`];
  if (invalid.length > 0) sentences.push(` ${invalid.length} of ${trials.length} trials were invalid.`);
  let advice = failsFromEverywhere
    ? 'Blanking finds misleading text, not a missing fact. Try a prompt that supplies it, or a stronger model.'
    : 'The chance of passing seems to fall over several steps. Compare passing forks with failing ones.';
  if (isUnfinished) advice = 'Resume the search with more budget.';
  if (invalid.length > trials.length / 2) advice = `Fix what makes trials invalid. The last: ${invalid.at(-1)?.reason}`;
  return { verdict: 'inconclusive', summary: sentences.join(''), advice };
}

/** Puts a result into a few plain sentences. An inconclusive one names no suspect. */
export function explain(result: SearchResult<ContextSection>, subject: Subject, trials: readonly SearchTrial[]): Blame {
  const { verdict, evidence, section, next } = result;
  if (verdict === 'inconclusive' || !evidence) return inconclusive(result, trials);
  const blame = (section ? blameSection : blameStep)(result, evidence, subject, trials);
  if (verdict === 'likely') return { ...blame, advice: 'Resume the search with more budget, to confirm it.' };
  return next.length > 0 ? { ...blame, advice: `${blame.advice} More trials may narrow it down.` } : blame;
}
