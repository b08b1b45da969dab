import type { Checkpoint } from '../model/checkpoint.ts';
import { canonicalJson, toJson } from '../model/json.ts';
import { isBrokenOff, resultText, shorten } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import { isModelStep, isToolStep, type ModelStep, stepsOf, type ToolStep } from '../model/steps.ts';

export type Call = ToolStep<Checkpoint>;

/** A model call that a trial can start from. */
export type Step = ModelStep<Checkpoint> & { before: Checkpoint };

/** A stored run, read whole. */
export interface Recording {
  run: DebugRun;
  checkpoints: Checkpoint[];
  prompt: string;
  reply: string;
}

const ARGS_PREVIEW = 120;
const CALLS_SHOWN = 3;

/** Leaves out a call that broke off where a later one, a retry or a fallback, was answered. */
export function modelStepsOf({ checkpoints }: Recording): Step[] {
  const steps = stepsOf(checkpoints)
    .filter(isModelStep)
    .filter((step): step is Step => step.before !== undefined);
  const isAnswered = ({ after }: Step): boolean => after !== undefined && !isBrokenOff(after.finishReason);
  const lastAnswered = steps.findLastIndex(isAnswered);
  return steps.filter((step, at) => at > lastAnswered || isAnswered(step));
}

export const callsOf = ({ checkpoints }: Recording): Call[] => stepsOf(checkpoints).filter(isToolStep);

export const argsOf = (call: Call): unknown => call.first.args ?? call.after?.args ?? {};

/** Equal for two outputs that made the same calls, in whatever order. */
export const callsKeyOf = ({ calls }: ModelStep<Checkpoint>): string =>
  toJson(calls.map((call) => canonicalJson([call.name, argsOf(call)])).sort());

export const resultsKeyOf = ({ calls }: ModelStep<Checkpoint>): string =>
  toJson(calls.map((call) => resultText(call.after?.result)).sort());

/** What a step did, as the rest of a sentence that begins with "the model". */
export function describeStep({ calls, after }: ModelStep<Checkpoint>): string {
  if (calls.length === 0) {
    if (!after || after.error !== undefined) return 'gave no answer';
    return `answered ${toJson(shorten(after.preview ?? '', ARGS_PREVIEW))}`;
  }
  const shown = calls
    .slice(0, CALLS_SHOWN)
    .map((call) => `${call.name} ${shorten(toJson(argsOf(call)), ARGS_PREVIEW)}`);
  const more = calls.length - shown.length;
  return `called ${shown.join(' and ')}${more > 0 ? ` and ${more} more` : ''}`;
}
