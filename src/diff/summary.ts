import { count, figure, inSeconds } from '../client/amounts.ts';
import { doubtsAbout } from '../client/wording.ts';
import { caveatsOfFork } from '../model/basis.ts';
import type { DebugRun } from '../model/run.ts';
import { inline } from './excerpt.ts';
import type { Compared, RunDiff } from './types.ts';

type Comparison = Omit<RunDiff, 'summary'>;

/** The index of the checkpoint at which the runs part, in each run that has it. */
interface Place {
  a: number | undefined;
  b: number | undefined;
}

const list = new Intl.ListFormat('en-GB');

/** A few plain sentences. */
export function summarize(diff: Comparison, place: Place, fileSentences: string[]): string {
  const sentences = diff.identical
    ? [identicalSentence(diff)]
    : [...divergenceSentences(diff, place), ...callSentences(diff), ...outcomeSentences(diff), ...fileSentences];
  sentences.push(...movement('Tokens', diff.tokens, figure), ...movement('Time in steps', diff.durationMs, inSeconds));
  sentences.push(...doubtSentences('first', diff.runA), ...doubtSentences('second', diff.runB));
  return sentences.join(' ');
}

function identicalSentence({ modelCallCount, toolCallCount, status }: Comparison): string {
  const calls = `${count(modelCallCount.a, 'model call')} and ${count(toolCallCount.a, 'tool call')}`;
  return `The runs are identical: ${calls}, status ${status.a}.`;
}

function inWords({ a, b }: Place): string {
  if (a === undefined) return b === undefined ? 'at the end' : `at checkpoint ${b} of the second run`;
  if (b === undefined) return `at checkpoint ${a} of the first run`;
  return a === b ? `at checkpoint ${a}` : `at checkpoint ${a} (${b} in the second run)`;
}

function divergenceSentences({ steps, firstDivergence }: Comparison, place: Place): string[] {
  if (!firstDivergence) return ['The runs differ.'];
  const differing = steps.filter((step) => step.kind !== 'same').length;
  const where = `${differing > 1 ? 'first ' : ''}${inWords(place)}`;
  return [`The runs differ in ${count(differing, 'step')}, ${where}.`, `${firstDivergence.description}.`];
}

function callSentences({ toolCallDiffs, toolCallCount, firstDivergence }: Comparison): string[] {
  const toldAlready = toolCallDiffs.length === 1 && firstDivergence?.type === 'tool' && !toolCallCount.changed;
  if (toolCallDiffs.length === 0 || toldAlready) return [];
  const parts = [...Map.groupBy(toolCallDiffs, (call) => call.kind)].map(
    ([kind, calls]) => `${figure(calls.length)} ${kind}`,
  );
  return [`Tool calls: ${list.format(parts)}.`];
}

function outcomeSentences({ prompt, systemPrompt, model, reply, status }: Comparison): string[] {
  const changed = Object.entries({ prompt, 'system prompt': systemPrompt, model, reply })
    .filter(([, compared]) => compared.changed)
    .map(([name]) => name);
  return [
    ...(changed.length > 0 ? [`The ${list.format(changed)} changed.`] : []),
    ...movement('The status', status, inline),
  ];
}

function doubtSentences(which: string, { fork }: DebugRun): string[] {
  const subject = `The ${which} run`;
  return [
    ...doubtsAbout(subject, fork ?? {}),
    ...caveatsOfFork(
      subject,
      fork?.standIns?.map(({ note: _, ...standIn }) => standIn),
    ),
  ];
}

function movement<T>(subject: string, { a, b }: Compared<T>, format: (value: T) => string): string[] {
  return format(a) === format(b) ? [] : [`${subject} went from ${format(a)} to ${format(b)}.`];
}
