import { type CallTarget, targetOf } from '../../model/call-target.ts';
import type { Checkpoint, CheckpointHeader, ContextRef, ModelConfig } from '../../model/checkpoint.ts';
import { invalidInput, noSuchRun, UserError } from '../../model/errors.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import { isBrokenOff, type RequestedCall, requestedCalls, textOf } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import { isModelStep, isToolStep, type ModelStep, stepsOf, type ToolStep, whyNotForkable } from '../../model/steps.ts';
import type { ContentSource } from '../../store/contracts/reader.ts';
import type { RunSource } from '../../store/contracts/store.ts';
import { readMessages, type StoredMessage, withContent } from '../../store/reading.ts';
import { readCatalogue } from '../catalogues.ts';

export type RecordedCall = ToolStep<Checkpoint>;

/** A call that a fork has to answer. */
export interface DueCall {
  call: RequestedCall;
  target: CallTarget;
  /** The source's own record of this very call. */
  recorded?: RecordedCall;
  /** Its `before_tool_call` is among the inherited checkpoints. */
  started?: boolean;
  edited?: boolean;
}

export interface RecordedModelCall {
  step: ModelStep<Checkpoint>;
  calls: DueCall[];
}

/** A source run, parted at the checkpoint that a fork starts from. */
export interface ForkPoint {
  source: DebugRun;
  checkpoints: Checkpoint[];
  at: Checkpoint;
  inherited: Checkpoint[];
  /** The fork starts with the first of `remaining`, whose context is the fork point's. */
  atModelCall: boolean;
  context: ContextRef | undefined;
  messages: StoredMessage[];
  tools: unknown[];
  model: ModelConfig | undefined;
  /** Whether the output that stands at the fork point asked for tools, so that a model call is owed once they are answered. */
  owesModelCall: boolean;
  pending: DueCall[];
  /** At `agent_end`: the calls that the run left unanswered. */
  abandoned: DueCall[];
  remaining: RecordedModelCall[];
  toolSteps: RecordedCall[];
}

export function dueCallsOf(output: unknown): DueCall[] {
  return requestedCalls(output).map((call) => ({ call, target: targetOf(call) }));
}

/** An output's calls beside their records. A coarse record can have calls that its output does not show. */
function recordedCallsOf(after: Checkpoint | undefined, records: readonly RecordedCall[]): DueCall[] {
  const unmatched = [...records];
  const withRecord = (call: RequestedCall, recorded: RecordedCall): DueCall => {
    const { args = recorded.after?.args, via } = recorded.first;
    return { call, recorded, target: { toolName: recorded.name, args, via } };
  };
  const asked = dueCallsOf(after?.output).flatMap((due) => {
    const place = unmatched.findIndex((record) => record.first.toolCallId === due.call.id);
    const [recorded] = place < 0 ? [] : unmatched.splice(place, 1);
    if (recorded) return [withRecord(due.call, recorded)];
    return isBrokenOff(after?.finishReason) ? [] : [due];
  });
  const unasked = unmatched.map((recorded) => {
    const { toolCallId = recorded.id, args = {} } = recorded.first;
    return withRecord({ id: toolCallId, name: recorded.name, arguments: args }, recorded);
  });
  return [...asked, ...unasked];
}

/** The first of these calls that a model answered, or else the first. A fallback may have answered for a failed one. */
export function answeringCall(calls: readonly RecordedModelCall[]): RecordedModelCall | undefined {
  return calls.find(({ step }) => step.after && !isBrokenOff(step.after.finishReason)) ?? calls[0];
}

export function descendantsOf(step: RecordedCall): RecordedCall[] {
  return step.nested.flatMap((nested) => [nested, ...descendantsOf(nested)]);
}

/** Finds what a config names, or throws a UserError that names the field. */
export async function findSource(
  store: RunSource,
  { sourceRunId, sourceCheckpointId }: ForkConfig,
): Promise<{ source: DebugRun; headers: CheckpointHeader[]; index: number }> {
  const reader = await store.current();
  const [[source], [headers = []]] = await Promise.all([reader.runs([sourceRunId]), reader.headers([sourceRunId])]);
  if (!source) throw noSuchRun(sourceRunId, 'sourceRunId');
  const index = headers.findIndex((header) => header.checkpointId === sourceCheckpointId);
  if (index >= 0) return { source, headers, index };
  const field = 'sourceCheckpointId';
  const [owner] = await reader.locate([sourceCheckpointId]);
  if (owner === undefined)
    throw new UserError('NOT_FOUND', `${field}: there is no checkpoint "${sourceCheckpointId}"`, field);
  throw invalidInput(field, `"${sourceCheckpointId}" belongs to the run "${owner}", not to "${sourceRunId}"`);
}

export async function loadForkPoint(store: RunSource, config: ForkConfig): Promise<ForkPoint> {
  const { source, headers, index } = await findSource(store, config);
  // A source that was itself carried on ends with the turn of the fork point, since this fork brings its own later turns.
  const nextTurn = config.laterTurns ? headers.findIndex((header, at) => at > index && header.laterTurnOf) : -1;
  const own = nextTurn < 0 ? headers : headers.slice(0, nextTurn);
  return forkPointAt(store.reader, source, own, index, config.edits?.userMessage !== undefined);
}

export async function forkPointAt(
  reader: ContentSource,
  source: DebugRun,
  headers: readonly CheckpointHeader[],
  index: number,
  addsMessage = false,
): Promise<ForkPoint> {
  const checkpoints = await withContent(reader, headers);
  const at = checkpoints[index] as Checkpoint;
  const isEnd = at.boundary === 'agent_end';
  const refusal = isEnd && addsMessage ? undefined : whyNotForkable(checkpoints, index);
  if (refusal)
    throw new UserError(
      'NOT_FORKABLE',
      `sourceCheckpointId: cannot fork from "${at.checkpointId}": ${refusal}`,
      'sourceCheckpointId',
    );

  const steps = stepsOf(checkpoints);
  const modelSteps = steps.filter(isModelStep);
  const toolSteps = steps.filter(isToolStep);
  const atModelCall = at.boundary === 'before_model_call' || at.boundary === 'before_prompt_build';
  const lastInherited = at.boundary === 'before_model_call' || isEnd ? index - 1 : index;
  const remaining = modelSteps
    .filter((step) => step.first.index > lastInherited)
    .map((step) => ({ step, calls: recordedCallsOf(step.after, step.calls) }));
  const standing = atModelCall ? undefined : modelSteps.findLast((step) => step.first.index <= lastInherited);
  const records = standing?.calls ?? toolSteps.filter((step) => !step.requestedBy && !step.parent);
  const batch = atModelCall ? [] : recordedCallsOf(standing?.after, records);
  const unfinished = batch
    .filter(({ recorded }) => !recorded?.after || recorded.after.index > lastInherited)
    .map((due) => ({
      ...due,
      started: due.recorded?.before !== undefined && due.recorded.before.index <= lastInherited,
    }));
  const [pending, abandoned] = isEnd ? [[], unfinished] : [unfinished, []];
  // What a pending call did inside itself is undone with it.
  const undone = new Set(
    pending
      .flatMap(({ recorded }) => (recorded ? descendantsOf(recorded) : []))
      .flatMap((step) => [step.before, step.after]),
  );
  const inherited = checkpoints.slice(0, lastInherited + 1).filter((checkpoint) => !undone.has(checkpoint));

  const context =
    (atModelCall && remaining[0]?.step.first.context) ||
    [...inherited, at].findLast((checkpoint) => checkpoint.context)?.context;
  return {
    source,
    checkpoints,
    at,
    inherited,
    atModelCall,
    context,
    pending,
    abandoned,
    remaining,
    toolSteps,
    messages: await readMessages(reader, context),
    tools: (await readCatalogue(reader, context?.tools)) ?? [],
    model: (answeringCall(remaining)?.step ?? modelSteps.at(-1))?.before?.model,
    owesModelCall: batch.length > 0,
  };
}

/** Where the turn's user message stands in the fork point's context, or -1. */
export function promptIndexOf({ checkpoints, messages }: ForkPoint): number {
  const prompt = checkpoints.find((checkpoint) => checkpoint.prompt !== undefined)?.prompt;
  if (prompt === undefined) return -1;
  const text = textOf(prompt);
  return messages.findLastIndex(({ message }) => message.role === 'user' && textOf(message).includes(text));
}
