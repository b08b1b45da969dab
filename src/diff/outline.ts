import { targetOf } from '../model/call-target.ts';
import { type Checkpoint, type CheckpointInput, modelRefOf } from '../model/checkpoint.ts';
import { requestedCalls, textOf } from '../model/message.ts';
import { type ModelStep, stepsOf, type ToolStep } from '../model/steps.ts';
import { readUsage } from '../model/usage.ts';
import { digest } from './digest.ts';
import { seenPrompt, seenResult } from './seen.ts';
import type { SystemPrompts } from './system-prompts.ts';
import type { DiffCheckpoint } from './types.ts';
import type { Work } from './work.ts';

/** A tool call, reduced to what counts in a comparison. Keys are equal where the values are. */
export interface Call {
  step: ToolStep<Checkpoint>;
  args: unknown;
  result: unknown;
  /** Of the name and the arguments. */
  requestKey: string;
  resultKey: string;
  outcome: 'succeeded' | 'failed' | 'did not finish';
  edits: string[];
  nested: Call[];
  key: string;
}

/** What a model call was made under. Each holds until a later call changes it, and is undefined where not recorded. */
export interface Setting {
  prompt?: string;
  /** A key from `SystemPrompts`. */
  system?: string;
  model?: string;
}

export interface ModelCall {
  step: ModelStep<Checkpoint>;
  setting: Setting;
  text: string;
  textKey: string;
  /** Of the calls that the output asked for, if none of them began. */
  unrunKey?: string;
  edits: string[];
}

/** A model call with the tool calls that it led to. Where no model call was recorded, calls that ran together. */
export interface Round {
  model?: ModelCall;
  calls: Call[];
  names: string[];
  namesKey: string;
  requestsKey: string;
  key: string;
}

export interface Outline {
  rounds: Round[];
  end: Checkpoint | undefined;
  /** Made after the last step. */
  lastEdits: string[];
  toolCalls: number;
  tokens: number;
  durationMs: number;
  /** Each checkpoint's position, by its id. */
  indexes: Map<string, number>;
}

export function* outlineOf(
  runId: string,
  given: readonly DiffCheckpoint[],
  systemPrompts: SystemPrompts,
): Work<Outline> {
  const checkpoints: Checkpoint[] = [];
  const settings: Setting[] = [];
  let setting: Setting = {};
  let lastEdits: string[] = [];
  for (const [index, sparse] of given.entries()) {
    const checkpoint = filledIn(runId, sparse, index);
    // Edits at a checkpoint that belongs to no step count for the next one.
    const isStep = checkpoint.boundary !== 'before_prompt_build' && checkpoint.boundary !== 'agent_end';
    checkpoint.edits = [...lastEdits, ...(checkpoint.edits ?? [])];
    lastEdits = isStep ? [] : checkpoint.edits;
    setting = settingAt(sparse, setting, systemPrompts);
    settings.push(setting);
    checkpoints.push(checkpoint);
    yield;
  }

  const steps = stepsOf(checkpoints);
  const end = checkpoints.findLast((checkpoint) => checkpoint.boundary === 'agent_end');
  const indexes = new Map(checkpoints.map(({ checkpointId, index }) => [checkpointId, index]));
  const outline: Outline = { rounds: [], end, lastEdits, toolCalls: 0, tokens: 0, durationMs: 0, indexes };
  const unrequested = steps.flatMap((step) =>
    step.kind === 'tool' && !step.requestedBy && !step.parent ? [step] : [],
  );
  for (const batch of concurrentBatches(unrequested)) {
    outline.rounds.push(yield* roundOf(undefined, batch));
    outline.durationMs += longestDuration(batch);
  }
  for (const step of steps) {
    if (step.kind === 'tool') {
      outline.toolCalls += 1;
      continue;
    }
    outline.rounds.push(yield* roundOf(yield* modelCallOf(step, settings[step.first.index] ?? {}), step.calls));
    outline.tokens += readUsage(step.after?.usage).total;
    outline.durationMs += step.after?.durationMs ?? 0;
    for (const batch of concurrentBatches(step.calls)) outline.durationMs += longestDuration(batch);
  }
  return outline;
}

function filledIn(runId: string, sparse: DiffCheckpoint, index: number): Checkpoint {
  const { checkpointId = `${runId}#${index}`, origin = 'LIVE', createdAt = 0 } = sparse;
  // Without ids, the tool's name is the best way to pair a result with its call.
  const toolCallId = sparse.toolCallId ?? sparse.toolName;
  return { ...sparse, checkpointId, runId, origin, createdAt, toolCallId, index, seq: index };
}

function settingAt(checkpoint: Partial<CheckpointInput>, last: Setting, systemPrompts: SystemPrompts): Setting {
  const { prompt, model, context, systemPrompt } = checkpoint;
  const system =
    typeof systemPrompt === 'string' ? systemPrompts.keyOfText(systemPrompt) : systemPrompts.keyOfHash(context?.system);
  return {
    prompt: prompt === undefined ? last.prompt : seenPrompt(prompt),
    system: system ?? last.system,
    model: model ? modelRefOf(model) : last.model,
  };
}

/** Groups the calls that were under way at the same time. */
function concurrentBatches(calls: readonly ToolStep<Checkpoint>[]): ToolStep<Checkpoint>[][] {
  const batches: ToolStep<Checkpoint>[][] = [];
  let busyUntil = -1;
  for (const call of calls) {
    if (call.first.index > busyUntil) batches.push([]);
    batches.at(-1)?.push(call);
    busyUntil = Math.max(busyUntil, (call.after ?? call.first).index);
  }
  return batches;
}

const longestDuration = (batch: readonly ToolStep<Checkpoint>[]): number =>
  batch.reduce((longest, call) => Math.max(longest, call.after?.durationMs ?? 0), 0);

const editsOf = ({ before, after }: { before?: Checkpoint; after?: Checkpoint }): string[] => [
  ...new Set([...(before?.edits ?? []), ...(after?.edits ?? [])]),
];

/** Content that the store has lost still has a hash, so two different losses do not pass for the same. */
function contentOf(checkpoint: Checkpoint | undefined, field: 'args' | 'result' | 'output'): unknown {
  const hash = checkpoint?.refs?.[field];
  return checkpoint?.[field] === undefined && hash ? `[Missing content ${hash}]` : checkpoint?.[field];
}

function* modelCallOf(step: ModelStep<Checkpoint>, setting: Setting): Work<ModelCall> {
  const output = contentOf(step.after, 'output');
  const text = textOf(output);
  const unrun: string[] = [];
  for (const call of step.calls.length === 0 ? requestedCalls(output) : []) {
    const { toolName, args } = targetOf(call);
    unrun.push(yield* digest([toolName, args]));
  }
  const unrunKey = step.calls.length === 0 ? unrun.sort().join() : undefined;
  return { step, setting, text, textKey: yield* digest(text), unrunKey, edits: editsOf(step) };
}

function* callsOf(steps: readonly ToolStep<Checkpoint>[]): Work<Call[]> {
  const calls: Call[] = [];
  for (const step of steps) {
    const last = step.after ?? step.first;
    const args = contentOf(step.before, 'args') ?? contentOf(step.after, 'args') ?? {};
    const result = seenResult(contentOf(last, 'result'), step.first.via);
    yield;
    const outcome = last.isError ? 'failed' : step.after || result !== undefined ? 'succeeded' : 'did not finish';
    const requestKey = yield* digest([step.name, args]);
    const resultKey = result === undefined ? '' : yield* digest(result);
    const edits = editsOf(step);
    const nested = yield* callsOf(step.nested);
    const key = yield* digest([requestKey, resultKey, outcome, edits, nested.map((call) => call.key).sort()]);
    calls.push({ step, args, result, requestKey, resultKey, outcome, edits, nested, key });
  }
  return calls;
}

function* roundOf(model: ModelCall | undefined, steps: readonly ToolStep<Checkpoint>[]): Work<Round> {
  const calls = yield* callsOf(steps);
  const names = [...new Set(steps.map((step) => step.name))].sort();
  const requestsKey = yield* digest(calls.map((call) => call.requestKey).sort());
  const said = model && [model.textKey, model.unrunKey, model.step.after?.error];
  const key = yield* digest([said, calls.map((call) => call.key).sort()]);
  yield;
  return { model, calls, names, namesKey: names.join(), requestsKey, key };
}
