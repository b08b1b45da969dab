import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../model/json.ts';
import { readUsage } from '../../model/usage.ts';
import { type DueCall, dueCallsOf, type ForkPoint, type RecordedModelCall } from '../prepare/fork-point.ts';
import { ForkStop } from '../stop.ts';
import type { CallLabels } from './context-edits.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';

const contentOf = (output: unknown): unknown => (isRecord(output) ? output.content : output);

/** Gives the ReplayProvider a turn's outputs from the fork point on, in place of any earlier turn's. */
export function loadOutputs({ runId, fork, parts }: ForkJob, { source, remaining }: ForkPoint): void {
  const { replayProvider } = parts;
  replayProvider.disableReplayMode(runId);
  const answered = fork.mode === 'live' ? [] : remaining.map(({ step }) => step).filter((step) => step.after);
  for (const { first, after } of answered) {
    const output = { content: contentOf(after?.output), finishReason: after?.finishReason, usage: after?.usage };
    replayProvider.storeCapture(source.runId, first.checkpointId, first.index, output);
  }
  if (answered[0]) replayProvider.enableReplayMode(runId, source.runId, answered[0].first.checkpointId);
}

/** Records a model call with the ReplayProvider's next output, and gives the calls that it asks for. */
export function replayModelCall(
  { runId, parts }: ForkJob,
  out: ForkWriter,
  { step: { before, after }, calls }: RecordedModelCall,
  { origin = 'REPLAYED', prompt, ...labels }: CallLabels,
): readonly DueCall[] {
  if (before) {
    const repeated =
      prompt?.hash === before.refs?.prompt ? before : { ...before, refs: { ...before.refs, prompt: prompt?.hash } };
    const checkpointId = out.copy(repeated, origin, labels);
    if (out.diverged) out.divergeAt(checkpointId);
  }
  if (!after) return calls;
  const captured = parts.replayProvider.getNextCapturedOutput(runId);
  if (!captured) throw new ForkStop('aborted', 'outputs_exhausted', 'The recording has no more model outputs.');
  const { content, finishReason } = captured;
  const usage = captured.usage === undefined ? undefined : readUsage(captured.usage);
  if (isDeepStrictEqual(content, contentOf(after.output))) {
    // The store has this content already, so it is repeated by reference.
    out.copy(after, 'REPLAYED', { finishReason, usage });
    return calls;
  }
  const output = { ...(isRecord(after.output) && after.output), role: 'assistant', content, stopReason: finishReason };
  out.divergeAt(
    out.writer.modelResult({ origin: 'REPLAYED', output, finishReason, usage, durationMs: after.durationMs }),
  );
  return dueCallsOf(output);
}
