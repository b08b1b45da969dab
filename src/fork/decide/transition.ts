import { ruleFor } from '../policies.ts';
import type { DueCall, ForkPoint, RecordedModelCall } from '../prepare/fork-point.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import type { ForkOutcome } from '../stop.ts';

export const DEFAULT_MAX_LIVE_STEPS = 50;

/** Where a fork stands. */
export interface ForkState {
  /** Positions in `turns`, and in that turn's `remaining`. */
  turn: number;
  modelCall: number;
  /** Calls that the source never got an answer to, and that a replay leaves so. */
  unanswered: readonly DueCall[];
  owesModelCall: boolean;
  /** The user's added message has yet to be given to the model. */
  messageWaits: boolean;
  /** The context is no longer the recording's. */
  diverged: boolean;
  /** A live model has answered in this turn, so the recording no longer says what comes next. */
  live: boolean;
  steps: number;
  /** How many more live calls may be made where `maxSteps` is left out. */
  liveStepsLeft: number;
}

export type Action =
  /** Answer the calls by their policies, all but those in `unanswered`. */
  | { kind: 'answer'; calls: readonly DueCall[]; unanswered: readonly DueCall[] }
  | { kind: 'replay'; recorded: RecordedModelCall; addsMessage: boolean }
  /** Call the live model. `recorded` is the call that stood here in the recording. */
  | { kind: 'ask'; recorded: RecordedModelCall | undefined; addsMessage: boolean; isFirst: boolean }
  | { kind: 'nextTurn'; turn: ForkPoint; unanswered: readonly DueCall[] }
  | { kind: 'end'; outcome: ForkOutcome };

/** What came of an action. */
export interface Result {
  diverged?: boolean;
  /** After a model call: the tools that it asked for, and whether it is to be called again. */
  output?: { calls: readonly DueCall[]; goesOn: boolean };
  /** After tool calls: one of them ends the turn, with no further model call. */
  endsTurn?: boolean;
  /** The fork cannot go on. */
  outcome?: ForkOutcome;
}

/** The state at the fork point, and what stands there as a result. */
export function startOf({ forkPoint, edited, config }: PreparedFork, diverged: boolean): [ForkState, Result] {
  const state: ForkState = {
    turn: 0,
    modelCall: 0,
    unanswered: [],
    owesModelCall: false,
    messageWaits: config.edits?.userMessage !== undefined,
    diverged,
    live: false,
    steps: 0,
    liveStepsLeft: DEFAULT_MAX_LIVE_STEPS,
  };
  return [state, { output: { calls: edited.pending, goesOn: forkPoint.owesModelCall } }];
}

/**
 * What a fork does next. The loop gives this what really happened, and the plan what could happen at worst, so the
 * plan that authorises a fork cannot part from the fork itself.
 */
export function transition(fork: PreparedFork, previous: ForkState, result: Result): [ForkState, Action] {
  const { config, mode, turns } = fork;
  const { output, outcome } = result;
  const state: ForkState = {
    ...previous,
    diverged: previous.diverged || result.diverged === true,
    owesModelCall: output?.goesOn ?? (previous.owesModelCall && !result.endsTurn),
  };
  if (outcome) return [state, { kind: 'end', outcome }];

  if (output && output.calls.length > 0) {
    const unanswered = mode === 'live' || state.live ? [] : output.calls.filter((due) => staysUnanswered(due, fork));
    return [
      { ...state, unanswered },
      { kind: 'answer', calls: output.calls, unanswered },
    ];
  }

  const turn = turns[state.turn] as ForkPoint;
  const recorded = turn.remaining[state.modelCall];
  const goesLive = mode === 'live' || (mode === 'auto' && (state.diverged || state.messageWaits));
  const isOwed = goesLive && (state.owesModelCall || state.messageWaits);
  if (!isOwed && (state.live || !recorded)) {
    const next = turns[state.turn + 1];
    if (!next) return [state, { kind: 'end', outcome: state.live ? FINISHED : endingOf(turn) }];
    return [
      { ...state, turn: state.turn + 1, modelCall: 0, unanswered: [], owesModelCall: true, live: false },
      { kind: 'nextTurn', turn: next, unanswered: state.unanswered },
    ];
  }

  // A provider refuses a conversation with an unanswered call.
  if (goesLive && state.unanswered.length > 0) {
    return [
      { ...state, unanswered: [] },
      { kind: 'answer', calls: state.unanswered, unanswered: [] },
    ];
  }

  const isAtLimit = config.maxSteps === undefined ? state.liveStepsLeft === 0 : state.steps >= config.maxSteps;
  if (isAtLimit) {
    const error = `The fork reached maxSteps: ${config.maxSteps ?? DEFAULT_MAX_LIVE_STEPS} model calls.`;
    return [state, { kind: 'end', outcome: { status: 'aborted', reason: 'max_steps', error } }];
  }

  const addsMessage = state.messageWaits;
  const called = {
    ...state,
    modelCall: state.modelCall + 1,
    steps: state.steps + 1,
    unanswered: [],
    messageWaits: false,
  };
  if (recorded && !goesLive) {
    return [
      { ...called, diverged: state.diverged || addsMessage },
      { kind: 'replay', recorded, addsMessage },
    ];
  }
  return [
    { ...called, diverged: true, live: true, liveStepsLeft: state.liveStepsLeft - 1 },
    { kind: 'ask', recorded, addsMessage, isFirst: !state.live },
  ];
}

const FINISHED: ForkOutcome = { status: 'completed', reason: 'finished' };

/** A call that the source left unanswered stays so in a replay, which then ends as the source did. */
function staysUnanswered({ recorded, target, edited }: DueCall, { config, forkPoint }: PreparedFork): boolean {
  if (recorded?.after || edited) return false;
  return ['reuse_result', 'isolate'].includes(
    ruleFor(config, target.toolName, target.args, forkPoint.source.workspaceDir).policy,
  );
}

function endingOf({ source: { status, error } }: ForkPoint): ForkOutcome {
  if (status !== 'running') {
    return { status, error, reason: status === 'interrupted' ? 'outputs_exhausted' : 'repeated_source' };
  }
  const breaksOff = 'The recording has no more model outputs: its run is still going.';
  return { status: 'aborted', reason: 'outputs_exhausted', error: breaksOff };
}
