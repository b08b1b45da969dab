import type { BasisFacts } from '../../../src/client/wording.ts';
import type { MomentFragment as Moment, Origin, RunFactsFragment } from '../../generated/graphql.ts';
import { excerpt, modelName, titleOf, words } from '../format.ts';
import { basesOf } from './basis.ts';

export interface UserMessage {
  name: 'Added message' | 'Later turn';
  preview: string;
}

/** A row of the waterfall: a model call, a tool call, or the start of an attempt or the end of the run. */
export interface Step {
  kind: 'start' | 'model' | 'tool' | 'end';
  name: string;
  preview: string;
  /** Its checkpoints: one, or the two around a call. */
  moments: [Moment, ...Moment[]];
  /** As its last checkpoint read them. */
  modelCall: Moment['modelCall'];
  toolCall: Moment['toolCall'];
  origin: Origin;
  bases: BasisFacts[];
  /** The user messages that a fork took up just before this model call. */
  messages: UserMessage[];
  failed: boolean;
  /** A call with no answer. */
  open: boolean;
  depth: number;
  /** Milliseconds on the time axis. */
  start: number;
  length: number;
}

export type RunShape = Pick<RunFactsFragment, 'mode' | 'coarse' | 'status' | 'startedAt' | 'promptPreview' | 'error'>;

/** Only a run recorded call by call has times that mean anything. Any other is laid out from its durations. */
export const hasRealTimes = ({ mode, coarse }: RunShape): boolean => mode === 'LIVE' && !coarse;

function describe(run: RunShape, moment: Moment): Pick<Step, 'kind' | 'name' | 'preview'> {
  const { toolCall, modelCall, boundary, attempt, error } = moment;
  if (toolCall)
    return {
      kind: 'tool',
      name: toolCall.name,
      preview:
        (toolCall.isError && toolCall.failed && toolCall.resultPreview) ||
        excerpt(toolCall.argsPreview, toolCall.argsSize),
    };
  if (modelCall)
    return {
      kind: 'model',
      name: modelName(modelCall.model) ?? 'Model',
      preview: error ?? excerpt(modelCall.outputPreview, modelCall.outputSize),
    };
  if (boundary === 'AGENT_END')
    return {
      kind: 'end',
      name: run.status === 'RUNNING' ? 'End' : words(run.status),
      preview: error ?? run.error ?? '',
    };
  return { kind: 'start', name: attempt > 1 ? `Attempt ${attempt}` : 'Prompt', preview: run.promptPreview ?? '' };
}

const ADDED_MESSAGE = /^a user message was added: (.*)$/s;

function messagesAt({ edits, laterTurnOf }: Moment): UserMessage[] {
  const added = edits.flatMap((edit) => ADDED_MESSAGE.exec(edit)?.[1] ?? []);
  return [
    ...(laterTurnOf ? [{ name: 'Later turn', preview: titleOf(laterTurnOf) } as const] : []),
    ...added.map((preview) => ({ name: 'Added message', preview }) as const),
  ];
}

function stepOf(run: RunShape, moments: Step['moments'], now: number): Step {
  const last = moments.at(-1) as Moment;
  const { modelCall, toolCall } = last;
  const call = toolCall ?? modelCall;
  const open = call !== null && last.boundary.startsWith('BEFORE_');
  const began = Date.parse(moments[0].createdAt);
  const measured = open && run.status === 'RUNNING' ? now - began : Date.parse(last.createdAt) - began;
  return {
    ...describe(run, last),
    moments,
    modelCall,
    toolCall,
    open,
    bases: basesOf(
      last,
      last.origin,
      moments.some(({ origin }) => origin === 'EDITED'),
    ),
    messages: messagesAt(moments[0]),
    origin: call?.origin ?? last.origin,
    failed: toolCall?.failed || (last.boundary === 'AGENT_END' ? run.status === 'FAILED' : Boolean(last.error)),
    depth: 0,
    start: Math.max(0, began - Date.parse(run.startedAt)),
    length: Math.max(0, call?.durationMs ?? measured),
  };
}

/** Each step follows all before it, but the calls of one output start together, and nested ones within their parent. */
function stack(steps: readonly Step[], parentOf: (step: Step) => Step | undefined): void {
  const nextInside = new Map<Step, number>();
  let end = 0;
  let batchStart = 0;
  for (const step of steps) {
    const parent = parentOf(step);
    if (parent) {
      step.start = nextInside.get(parent) ?? parent.start;
      nextInside.set(parent, step.start + step.length);
    } else {
      step.start = step.kind === 'tool' ? batchStart : end;
    }
    end = Math.max(end, step.start + step.length);
    if (step.kind !== 'tool') batchStart = end;
  }
}

export function layOut(run: RunShape, moments: readonly Moment[], now: number): Step[] {
  const groups = Map.groupBy(moments, ({ id, toolCall, modelCall }) =>
    toolCall ? `tool ${toolCall.id}` : (modelCall?.before?.id ?? id),
  );
  const steps = [...groups.values()].map((group) => stepOf(run, group as Step['moments'], now));
  const calls = new Map(steps.map((step) => [step.toolCall?.id, step]));
  const parentOf = ({ toolCall }: Step): Step | undefined =>
    toolCall?.parent ? calls.get(toolCall.parent.id) : undefined;
  let asking: Step | undefined;
  const asked = new Map<Step, string[]>();
  for (const step of steps) {
    if (step.kind === 'model') asking = step;
    if (step.kind !== 'tool') continue;
    step.depth = (parentOf(step)?.depth ?? 0) + 1;
    if (asking && step.depth === 1) asked.set(asking, [...(asked.get(asking) ?? []), step.name]);
  }
  for (const [step, names] of asked) step.preview ||= `→ ${names.join(', ')}`;
  if (!hasRealTimes(run)) stack(steps, parentOf);
  return steps;
}

/** "Before read", "After the model call" and so on. */
export function momentName({ boundary, toolCall }: Moment): string {
  if (boundary === 'AGENT_END') return 'After the end';
  if (boundary === 'BEFORE_PROMPT_BUILD') return 'At the start';
  return `${boundary.startsWith('BEFORE_') ? 'Before' : 'After'} ${toolCall?.name ?? 'the model call'}`;
}

export const canFork = (moment: Moment): boolean => moment.forkable || moment.boundary === 'AGENT_END';

/** A miss is no failure, but the model got an error all the same. */
export const wentWrong = ({ failed, toolCall }: Step): boolean => failed || toolCall?.basis === 'MISSED';
