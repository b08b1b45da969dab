import type { Basis } from '../../model/basis.ts';
import type { Resolution } from '../../model/breakpoint.ts';
import { UserError } from '../../model/errors.ts';
import type { ToolPolicy } from '../../model/fork-config.ts';
import { own } from '../../model/json.ts';
import type { RequestedCall } from '../../model/message.ts';
import { createPacer } from '../../util/pacer.ts';
import { changesAgent } from '../agent/resolve.ts';
import { runs } from '../answers/answer.ts';
import { CallDecider, type DecidedCall, endsTurn, LOSSY_ARGS, repeats, stopFor } from '../decide/call-decider.ts';
import { type Action, type Result, startOf, transition } from '../decide/transition.ts';
import { EVERY_TOOL, executableTools } from '../policies.ts';
import { type DueCall, descendantsOf, type ForkPoint, type RecordedCall } from './fork-point.ts';
import type { PreparedFork } from './prepare.ts';

export interface PlannedCall {
  toolName: string;
  call: RequestedCall;
  /** Absent for a call that the source asked for and never started. */
  recorded: RecordedCall | undefined;
  policy: ToolPolicy;
  /** What its answer would rest on. */
  basis: Basis;
  /** It would really run: in the private copy if it is `isolated`, and else in the real workspace. */
  executes: boolean;
  isolated: boolean;
  /** It is of a kind that a private copy can run. */
  isolable: boolean;
  /** No recorded result matches it. */
  misses: boolean;
  /** Why its reused result may not be true. */
  stale?: string;
  /** Why the host would not run it. */
  refusal?: string;
  /** False where a live model or a script comes first, and may ask for something else. */
  certain: boolean;
}

/** What a fork would do, at most. */
export interface ForkPlan {
  calls: PlannedCall[];
  callsModel: boolean;
  /** The tools that can really run outside a private copy, as names or patterns. */
  executableTools: string[];
  isolatesTools: boolean;
  /** The tools that it can really call for a look-up, as names or patterns. */
  lookups: string[];
  /** It hands calls to the host, though the host may refuse them all. */
  usesTools: boolean;
  /** It reads today's agent, or changes a file. */
  readsWorkspace: boolean;
  hasEffects: boolean;
  warnings: string[];
}

/** Takes the fork's steps as the loop would, and runs nothing. Throws a UserError for a fork that cannot do as asked. */
export async function planFork(fork: PreparedFork): Promise<ForkPlan> {
  const { config, edited, forkPoint } = fork;
  const source = config.edits?.systemPrompt?.source ?? 'recorded';
  const readsWorkspace = changesAgent(config.edits);
  const walk = new Walk(fork);
  const pace = createPacer();
  let [state, result] = startOf(
    fork,
    edited.changesMessages || source !== 'recorded' || readsWorkspace || forkPoint.abandoned.length > 0,
  );
  // A fork that only may go live can follow the recording for longer than a live one is allowed to.
  state.liveStepsLeft = Number.POSITIVE_INFINITY;
  for (;;) {
    const [next, action] = transition(fork, state, result);
    if (action.kind === 'end') break;
    state = next;
    result = await walk.take(action, fork.turns[state.turn] as ForkPoint);
    await pace();
  }

  const { calls, callsModel, runsScript } = walk;
  const named = calls.filter((call) => call.basis === 'executed').map((call) => call.toolName);
  const executable = [...new Set([...named, ...(callsModel || runsScript ? executableTools(config) : [])])];
  const looksUp = callsModel || calls.some((call) => call.basis === 'looked_up');
  const isolatesTools = calls.some((call) => call.isolated) || (looksUp && fork.isolation !== undefined);
  const lookups = looksUp ? (config.lookups ?? []) : [];
  const usesTools = executable.length > 0 || isolatesTools || lookups.length > 0;
  const hasEffects = callsModel || usesTools || readsWorkspace;
  return {
    calls,
    callsModel,
    executableTools: executable,
    isolatesTools,
    lookups,
    usesTools,
    readsWorkspace,
    hasEffects,
    warnings: [],
  };
}

/** What a fork can do at most once the user has changed something at a pause. Its policies and its mode still hold. */
export function planAfterChange(
  { config, mode, isolation }: PreparedFork,
  plan: ForkPlan,
  change: Resolution,
): ForkPlan {
  const callsModel = plan.callsModel || mode !== 'captured';
  const hasNewCalls = callsModel || change.args !== undefined;
  const executable = [...new Set([...plan.executableTools, ...(hasNewCalls ? executableTools(config) : [])])];
  const isolatesTools = isolation !== undefined;
  const lookups = hasNewCalls ? (config.lookups ?? []) : plan.lookups;
  const usesTools = executable.length > 0 || isolatesTools || lookups.length > 0;
  return {
    ...plan,
    callsModel,
    executableTools: executable,
    isolatesTools,
    lookups,
    usesTools,
    hasEffects: plan.hasEffects || callsModel || usesTools,
  };
}

/** Stands in for the model and the tools. Any result but the recorded one differs, and a live model repeats the recording. */
class Walk {
  readonly calls: PlannedCall[] = [];
  callsModel = false;
  runsScript = false;
  readonly #fork: PreparedFork;
  readonly #decider: CallDecider;
  readonly #rowOf = new Map<DueCall, PlannedCall>();
  #turn: ForkPoint;

  constructor(fork: PreparedFork) {
    this.#fork = fork;
    this.#turn = fork.forkPoint;
    this.#decider = new CallDecider(fork);
  }

  async take(action: Exclude<Action, { kind: 'end' }>, turn: ForkPoint): Promise<Result> {
    if (action.kind === 'answer') return this.#answer(action.calls, action.unanswered);
    if (action.kind === 'nextTurn') {
      this.#decider.enterTurn(this.#turn, turn);
      this.#turn = turn;
      return {};
    }
    const calls = action.recorded?.calls ?? [];
    if (action.kind === 'replay') return { output: { calls, goesOn: calls.length > 0 } };
    this.callsModel = true;
    const isLast = !action.recorded || action.recorded === turn.remaining.at(-1);
    return { output: { calls, goesOn: !isLast || calls.length > 0 } };
  }

  async #answer(calls: readonly DueCall[], unanswered: readonly DueCall[]): Promise<Result> {
    const decided = await this.#decider.decide(calls.filter((due) => !unanswered.includes(due)));
    const stopper = this.callsModel ? undefined : decided.find(stopFor);
    if (stopper) {
      this.#add(stopper);
      return { outcome: stopFor(stopper) };
    }
    const byCall = new Map(decided.map((call) => [call.due, call]));
    for (const due of calls) {
      const call = byCall.get(due);
      if (call) this.#add(call);
      else this.#row(due);
    }
    const changesFiles = decided.filter(({ action }) => action === (this.#fork.isolation ? 'isolate' : 'execute'));
    if (changesFiles.length > 0) this.#decider.files.ran(changesFiles, undefined);
    return { diverged: !decided.every(repeats), endsTurn: decided.some(endsTurn) };
  }

  /** A call that was left unanswered comes again if the fork goes live, and keeps its row. */
  #row(due: DueCall): PlannedCall {
    const { call, recorded, target } = due;
    const known = this.#rowOf.get(due);
    if (known) return known;
    const row = this.#newRow(call, target.toolName, target.args, recorded);
    this.#rowOf.set(due, row);
    return row;
  }

  #newRow(call: RequestedCall, toolName: string, args: unknown, recorded: RecordedCall | undefined): PlannedCall {
    const { policy } = this.#decider.ruleFor({ toolName, args });
    const certain = !this.callsModel;
    const row: PlannedCall = {
      toolName,
      call,
      recorded,
      policy,
      basis: 'unanswered',
      executes: false,
      isolated: false,
      isolable: ['file', 'shell'].includes(this.#fork.describe(toolName, args).kind),
      misses: false,
      certain,
    };
    this.calls.push(row);
    return row;
  }

  #add(call: DecidedCall): void {
    const { due, action, basis, policy, match, miss } = call;
    if (!this.callsModel && action === 'deny' && call.result === LOSSY_ARGS) throw lossyArgs(due.target.toolName);
    if (!this.callsModel && (runs(call) || action === 'reuse')) this.#refuseUnreachable(call);
    const row = this.#row(due);
    Object.assign(row, {
      policy,
      basis,
      executes: runs(call),
      isolated: action === 'isolate',
      misses: miss !== undefined,
      stale: action === 'isolate' ? undefined : call.stale,
    });
    // Whether it has to run depends on what an earlier isolated call leaves behind.
    if (action === 'isolate' && !this.#decider.files.snapshot && match?.record) row.certain = false;
    if (!runs(call)) return;
    this.runsScript ||= action === 'execute' && due.target.via === 'code_mode';
    // A script that runs again will likely make the calls that it made before.
    for (const nested of due.recorded ? descendantsOf(due.recorded) : []) {
      const { args, toolCallId = '' } = nested.first;
      const executes = this.#decider.admits({ toolName: nested.name, args }, action);
      const inner = this.#newRow({ id: toolCallId, name: nested.name, arguments: args }, nested.name, args, nested);
      Object.assign(inner, {
        basis: executes ? basis : 'forbidden',
        executes,
        isolated: executes && action === 'isolate',
        certain: false,
      });
    }
  }

  #refuseUnreachable({ due, action }: DecidedCall): void {
    const { config } = this.#fork;
    const { toolName } = due.target;
    for (const { name, first } of due.recorded ? descendantsOf(due.recorded) : []) {
      const isMocked = this.#decider.ruleFor({ toolName: name, args: first.args }).policy === 'mock_result';
      if (!isMocked && !(action === 'reuse' && own(config.toolPolicyMap, name) === 're_execute')) continue;
      const remedy = isMocked ? `mock "${toolName}" as a whole` : `set "${toolName}" to re_execute too`;
      const problem = `"${name}" was called from inside "${toolName}", where this policy cannot reach it; ${remedy}`;
      throw new UserError('UNSUPPORTED', `toolPolicyMap.${name}: ${problem}`, `toolPolicyMap.${name}`);
    }
  }
}

function lossyArgs(toolName: string): UserError {
  const problem = `the arguments of a call to "${toolName}" were truncated or redacted, so it cannot be executed; reuse it, mock it or edit its arguments`;
  return new UserError('NOT_FORKABLE', `toolPolicyMap.${toolName}: ${problem}`, `toolPolicyMap.${toolName}`);
}

/** What needs the token, and both ways out. */
export function describeEffects(plan: ForkPlan): string {
  const recorded = new Set(plan.calls.filter((call) => call.basis === 'executed').map((call) => call.toolName));
  const tools = [...(recorded.size > 0 ? recorded : plan.executableTools)];
  const effects = [
    tools.length > 0 && `really run ${tools.includes(EVERY_TOOL) ? 'tools that the model asks for' : tools.join(', ')}`,
    plan.isolatesTools && 'run tools in a private copy of the workspace',
    plan.lookups.length > 0 && `look things up with ${plan.lookups.join(', ')}`,
    plan.callsModel && 'call a live model',
    plan.readsWorkspace && "read the agent's files",
  ].filter(Boolean);
  return (
    `This fork would ${effects.join(' and ')}. Send the token (the file .token in the store's folder) as "Authorization: Bearer <token>", ` +
    'or make a fork with no effects: a captured model, with each tool under reuse_result, mock_result or forbid_replay.'
  );
}
