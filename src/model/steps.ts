import type { CheckpointFields, Origin } from './checkpoint.ts';
import { toolCallNodeId } from './ids.ts';

interface Pair<C> {
  /** `before`, or `after` where the record has no `before`. */
  first: C;
  before?: C;
  after?: C;
}

export interface ModelStep<C> extends Pair<C> {
  kind: 'model';
  /** The tool calls that followed this output, without those nested in them. */
  calls: ToolStep<C>[];
}

export interface ToolStep<C> extends Pair<C> {
  kind: 'tool';
  /** The ToolCall's id. */
  id: string;
  name: string;
  requestedBy?: ModelStep<C>;
  parent?: ToolStep<C>;
  nested: ToolStep<C>[];
  /** The run went on to another model call while this had no result. */
  isAbandoned?: boolean;
}

export type Step<C> = ModelStep<C> | ToolStep<C>;

/** Pairs a run's checkpoints into model calls and tool calls, in the order in which they began. */
export function stepsOf<C extends CheckpointFields>(checkpoints: readonly C[]): Step<C>[] {
  const steps: Step<C>[] = [];
  let model: ModelStep<C> | undefined;
  // Providers reuse call ids, so an id names the oldest call that is still open under it.
  let open = new Map<string | undefined, ToolStep<C>[]>();

  const startModel = (first: C): ModelStep<C> => {
    const step: ModelStep<C> = { kind: 'model', first, calls: [] };
    steps.push(step);
    for (const call of [...open.values()].flat()) call.isAbandoned = true;
    open = new Map();
    return step;
  };
  const startTool = (first: C): ToolStep<C> => {
    const parent = first.parentToolCallId === undefined ? undefined : open.get(first.parentToolCallId)?.[0];
    const id = toolCallNodeId(first.checkpointId);
    const step: ToolStep<C> = {
      kind: 'tool',
      id,
      name: first.toolName ?? '',
      first,
      requestedBy: model,
      parent,
      nested: [],
    };
    (parent?.nested ?? model?.calls)?.push(step);
    steps.push(step);
    return step;
  };

  for (const checkpoint of checkpoints) {
    const { boundary, toolCallId } = checkpoint;
    if (boundary === 'before_model_call') {
      model = startModel(checkpoint);
      model.before = checkpoint;
    } else if (boundary === 'after_model_call') {
      if (!model || model.after) model = startModel(checkpoint);
      model.after = checkpoint;
    } else if (boundary === 'before_tool_call') {
      const step = startTool(checkpoint);
      step.before = checkpoint;
      open.set(toolCallId, [...(open.get(toolCallId) ?? []), step]);
    } else if (boundary === 'after_tool_call') {
      (open.get(toolCallId)?.shift() ?? startTool(checkpoint)).after = checkpoint;
    }
  }
  return steps;
}

export const isModelStep = <C>(step: Step<C>): step is ModelStep<C> => step.kind === 'model';
export const isToolStep = <C>(step: Step<C>): step is ToolStep<C> => step.kind === 'tool';

/** An edit to either end marks the step. Otherwise it is what became of it that counts. */
export function originOf(step: Step<CheckpointFields>): Origin {
  return step.before?.origin === 'EDITED' ? 'EDITED' : (step.after ?? step.first).origin;
}

/**
 * Why no fork can resume at `checkpoints[index]`, or undefined if one can.
 * `agent_end` is the exception among the refused: a fork that adds a user message may start there.
 */
export function whyNotForkable(checkpoints: readonly CheckpointFields[], index: number): string | undefined {
  const checkpoint = checkpoints[index];
  if (!checkpoint) return 'there is no such checkpoint';
  if (checkpoint.boundary === 'agent_end') return 'the run is over there, so a fork needs a new user message';
  if (checkpoint.parentToolCallId !== undefined) {
    return 'it lies inside another tool call, which cannot be resumed half-way; fork from that call';
  }
  if (checkpoint.boundary !== 'before_prompt_build') return undefined;
  const callFollows = checkpoints.some((later, at) => at > index && later.boundary === 'before_model_call');
  return callFollows ? undefined : 'no model call was recorded after it';
}
