import { count, inline } from './excerpt.ts';
import type { Compared, RunDiff } from './types.ts';

type Findings = Omit<RunDiff, 'summary'>;

const list = new Intl.ListFormat('en-GB');
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const thousands = (amount: number): string => amount.toLocaleString('en-US');

/** A few plain sentences. */
export function summarize(diff: Findings): string {
  const sentences = diff.identical
    ? [identicalSentence(diff)]
    : [...divergenceSentences(diff), ...callSentences(diff), ...outcomeSentences(diff)];
  sentences.push(...movement('Tokens', diff.tokens, thousands), ...movement('Time in steps', diff.durationMs, seconds));
  return sentences.join(' ');
}

function identicalSentence({ modelCallCount, toolCallCount, status }: Findings): string {
  const calls = `${count(modelCallCount.a, 'model call')} and ${count(toolCallCount.a, 'tool call')}`;
  return `The runs are identical: ${calls}, status ${status.a}.`;
}

function divergenceSentences({ steps, firstDivergence }: Findings): string[] {
  if (!firstDivergence) return ['The runs differ.'];
  const differing = steps.filter((step) => step.kind !== 'same').length;
  const place = `${differing > 1 ? 'first ' : ''}at step ${steps.indexOf(firstDivergence) + 1}`;
  return [`The runs differ in ${count(differing, 'step')}, ${place}.`, `${firstDivergence.description}.`];
}

function callSentences({ toolCallDiffs, toolCallCount, firstDivergence }: Findings): string[] {
  const toldAlready = toolCallDiffs.length === 1 && firstDivergence?.type === 'tool' && !toolCallCount.changed;
  if (toolCallDiffs.length === 0 || toldAlready) return [];
  const parts = [...Map.groupBy(toolCallDiffs, (call) => call.kind)].map(
    ([kind, calls]) => `${thousands(calls.length)} ${kind}`,
  );
  return [`Tool calls: ${list.format(parts)}.`];
}

function outcomeSentences({ prompt, systemPrompt, model, reply, status }: Findings): string[] {
  const changed = Object.entries({ prompt, 'system prompt': systemPrompt, model, reply })
    .filter(([, compared]) => compared.changed)
    .map(([name]) => name);
  return [
    ...(changed.length > 0 ? [`The ${list.format(changed)} changed.`] : []),
    ...movement('The status', status, inline),
  ];
}

function movement<T>(subject: string, { a, b }: Compared<T>, format: (value: T) => string): string[] {
  return format(a) === format(b) ? [] : [`${subject} went from ${format(a)} to ${format(b)}.`];
}
