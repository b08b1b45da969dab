import { count } from '../client/amounts.ts';
import type { DebugRun } from '../model/run.ts';
import type { FileComparison } from '../model/workspace.ts';
import { filesSentence, leftOtherFiles } from './files.ts';
import { type ModelCall, outlineOf, type Setting } from './outline.ts';
import { seenPrompt } from './seen.ts';
import { diffSteps, type Side } from './step-diffs.ts';
import { summarize } from './summary.ts';
import { SystemPrompts } from './system-prompts.ts';
import { textDiff } from './text-diff.ts';
import type { Compared, DiffCheckpoint, RunDiff, TextDiff } from './types.ts';
import type { Work } from './work.ts';

export interface RecordedRun {
  run: DebugRun;
  checkpoints: readonly DiffCheckpoint[];
  /** The session's following turns, where `checkpoints` go on through them. */
  laterTurns?: readonly DebugRun[];
}

/** What checkpoints only point at, as far as it is at hand. */
export interface StoredParts {
  /** By their hash. */
  systemPromptTexts?: ReadonlyMap<string, string>;
  files?: FileComparison;
}

export function* diffRuns(first: RecordedRun, second: RecordedRun, stored: StoredParts = {}): Work<RunDiff> {
  const { systemPromptTexts = new Map(), files } = stored;
  const systemPrompts = new SystemPrompts(systemPromptTexts);
  const a: Side = { run: endingOf(first), ...(yield* outlineOf(first.run.runId, first.checkpoints, systemPrompts)) };
  const b: Side = { run: endingOf(second), ...(yield* outlineOf(second.run.runId, second.checkpoints, systemPrompts)) };
  const { steps, toolCallDiffs } = yield* diffSteps(a, b);
  const prompt = promptDiff(a, b);
  yield;
  const reply = textDiff(replyOf(a), replyOf(b));
  yield;
  const systemPrompt = systemPromptDiff(a, b, systemPrompts);
  yield;

  const both = <T>(read: (side: Side) => T): Compared<T> => compared(read(a), read(b));
  const model = both((side) => side.run.model ?? valuesOf(side, 'model').at(-1));
  model.changed &&= model.a !== undefined && model.b !== undefined;
  const firstDivergence = steps.find((step) => step.kind !== 'same');
  const filesDiffer = leftOtherFiles(first.checkpoints, second.checkpoints) && files?.changes.length !== 0;
  const comparison = {
    runA: first.run,
    runB: second.run,
    identical: !firstDivergence && !filesDiffer && ![prompt, systemPrompt, model].some((part) => part.changed),
    status: both((side) => side.run.status),
    checkpointCount: compared(first.checkpoints.length, second.checkpoints.length),
    toolCallCount: both((side) => side.toolCalls),
    modelCallCount: both((side) => modelCallsOf(side).length),
    model,
    tokens: both((side) => side.tokens),
    durationMs: both((side) => side.durationMs),
    toolCallDiffs,
    steps,
    firstDivergence,
    prompt,
    reply,
    systemPrompt,
    files,
  };
  const place = { a: a.indexes.get(firstDivergence?.a ?? ''), b: b.indexes.get(firstDivergence?.b ?? '') };
  const summary = [
    summarize(comparison, place, filesDiffer ? [filesSentence(files)] : []),
    first.laterTurns && `The first run is taken with ${count(first.laterTurns.length, 'later turn')}.`,
    second.laterTurns && `The second run is taken with ${count(second.laterTurns.length, 'later turn')}.`,
  ];
  return { ...comparison, summary: summary.filter(Boolean).join(' ') };
}

/** The run, ending as its last turn did. */
function endingOf({ run, laterTurns }: RecordedRun): DebugRun {
  const last = laterTurns?.at(-1);
  return last ? { ...run, status: last.status, error: last.error } : run;
}

const compared = <T>(a: T, b: T): Compared<T> => ({ changed: a !== b, a, b });

const modelCallsOf = (side: Side): ModelCall[] => side.rounds.flatMap((round) => round.model ?? []);

const replyOf = (side: Side): string => modelCallsOf(side).findLast((call) => call.text)?.text ?? '';

/** The values that a setting took in the course of a run. */
function valuesOf(side: Side, key: keyof Setting): string[] {
  return modelCallsOf(side)
    .flatMap((call) => call.setting[key] ?? [])
    .filter((value, at, values) => value !== values[at - 1]);
}

/** What one run did not record, as a transcript does not record its system prompt, is not known to differ. */
const notComparable = (): TextDiff => ({ changed: false, hunks: [] });

function promptDiff(a: Side, b: Side): TextDiff {
  const [promptsA, promptsB] = [valuesOf(a, 'prompt'), valuesOf(b, 'prompt')];
  if (promptsA.length > 0 && promptsB.length > 0) return textDiff(promptsA.join('\n\n'), promptsB.join('\n\n'));
  if (!a.run.prompt || !b.run.prompt) return notComparable();
  return textDiff(seenPrompt(a.run.prompt.preview), seenPrompt(b.run.prompt.preview));
}

/** A fork inherits its first steps with the old prompt, so this compares the first two prompts that differ. */
function systemPromptDiff(a: Side, b: Side, prompts: SystemPrompts): TextDiff {
  const [hashesA, hashesB] = [valuesOf(a, 'system'), valuesOf(b, 'system')];
  let at = 0;
  while (at < hashesA.length && hashesA[at] === hashesB[at]) at += 1;
  const [hashA, hashB] = [hashesA[at] ?? hashesA.at(-1), hashesB[at] ?? hashesB.at(-1)];
  if (hashA === undefined || hashB === undefined) return notComparable();
  const [textA, textB] = [prompts.textOf(hashA), prompts.textOf(hashB)];
  return textA === undefined || textB === undefined ? { changed: hashA !== hashB, hunks: [] } : textDiff(textA, textB);
}
