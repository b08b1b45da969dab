import type { Resumed } from '../../model/breakpoint.ts';
import { type CallTarget, targetOf } from '../../model/call-target.ts';
import { isRecord } from '../../model/json.ts';
import { lossIn } from '../../model/loss.ts';
import { resultText } from '../../model/message.ts';
import { policyOf, ruleFor } from '../policies.ts';
import type { Cut, DueCall, RecordedCall } from '../prepare/cut.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { mayHaveChangedBetween } from '../prepare/records.ts';
import type { ForkOutcome } from '../stop.ts';
import type { Decision, Interception, ToolIntercept } from '../tool-intercept.ts';
import { ForkFiles } from './fork-files.ts';
import type { LedgerRecord } from './known-call.ts';

export interface DecidedCall extends Decision {
  due: DueCall;
  /** What the model is told, unless the call runs. */
  interception: Interception;
  /** What the user decided at a breakpoint. */
  paused?: Resumed;
  /** It was to run, but its arguments are not whole. */
  isLossy?: boolean;
}

export const runs = ({ action }: Decision): boolean => action === 'execute' || action === 'isolate';

/** A miss under `onMiss: stop` ends the fork. */
export function stopFor({ miss, call }: Decision): ForkOutcome | undefined {
  if (miss?.action !== 'stop') return undefined;
  const error = `No recorded result matches a call to "${call.toolName}": ${miss.difference}.`;
  return { status: 'aborted', reason: 'tool_miss', error };
}

/** Decides what becomes of each tool call of one fork, and runs nothing. The plan and the loop both go by it. */
export class CallDecider {
  readonly files: ForkFiles;
  readonly #fork: PreparedFork;
  readonly #intercept: ToolIntercept;
  readonly #runId: string;

  /** Registers the fork with the intercept, from which the caller takes it again. */
  constructor(fork: PreparedFork, intercept: ToolIntercept, runId: string) {
    this.files = new ForkFiles(fork);
    this.#fork = fork;
    this.#intercept = intercept;
    this.#runId = runId;
    intercept.registerFork(runId, fork.config, fork.records.reusable, {
      inherited: fork.records.inherited,
      workspaceDir: fork.cut.source.workspaceDir,
      describe: fork.describe,
      files: () => this.files.certainTree,
      canIsolate: (call) => this.#canIsolate(call),
    });
  }

  /** The calls of one model output. */
  async decide(calls: readonly DueCall[], pauses?: ReadonlyMap<DueCall, Resumed>): Promise<DecidedCall[]> {
    const decided: DecidedCall[] = [];
    for (const due of calls) decided.push(await this.#decideOne(due, pauses?.get(due)));
    this.files.resolve(decided);
    for (const call of decided) {
      if (call.action === 'reuse') call.interception = { intercepted: true, result: call.match?.result };
    }
    return decided;
  }

  /** Whether a call may run that is made from inside another, which cannot be given a result in its place. */
  admits({ toolName, args }: CallTarget, within: Decision['action']): boolean {
    const { config, cut } = this.#fork;
    const { policy } = ruleFor(config, toolName, args, cut.source.workspaceDir);
    return within === 'isolate'
      ? policy === 'isolate' && this.#canIsolate({ toolName, args })
      : policy === 're_execute';
  }

  wentOtherwise({ call }: Decision): void {
    this.#intercept.ledgerOf(this.#runId)?.wentOtherwise(call);
  }

  refused({ call, match }: Decision): void {
    this.#intercept.ledgerOf(this.#runId)?.refused(call, match?.record);
  }

  /** Says whether the fork's files lack a change that was made between the two turns. */
  enterTurn(previous: Cut, next: Cut): boolean {
    if (mayHaveChangedBetween(previous, next)) this.#intercept.ledgerOf(this.#runId)?.nextEra();
    return this.files.enterTurn(previous, next);
  }

  stepOf(record: LedgerRecord | undefined): RecordedCall | undefined {
    return record && this.#fork.records.stepOf.get(record);
  }

  /** Whether the call gets the very result that the source got there. */
  repeats({ action, match, due }: DecidedCall): boolean {
    return action === 'reuse' && due.recorded !== undefined && this.stepOf(match?.record) === due.recorded;
  }

  /** Arguments that were changed at a pause go by the policies like any others. */
  async #decideOne(due: DueCall, paused: Resumed | undefined): Promise<DecidedCall> {
    const { toolName } = due.target;
    const { args = due.target.args, block, result, isError } = paused?.resolution ?? {};
    if (block === undefined && result === undefined) {
      const interception = await this.#intercept.check(this.#runId, due.call.id, toolName, args);
      return this.#guarded({ ...this.#intercept.lastDecision(this.#runId), due, interception, paused });
    }
    const call = this.#fork.describe(toolName, args);
    const error = block ?? (isError ? resultText(result) : undefined);
    const interception: Interception =
      error === undefined ? { intercepted: true, result } : { intercepted: true, error };
    if (error === undefined) this.#intercept.ledgerOf(this.#runId)?.wentOtherwise(call);
    const [action, policy] =
      block === undefined ? (['mock', 'mock_result'] as const) : (['deny', 'forbid_replay'] as const);
    return { action, policy, call, due, interception, paused };
  }

  #canIsolate({ toolName, args }: Pick<CallTarget, 'toolName' | 'args'>): boolean {
    const { isolation, describe } = this.#fork;
    const { kind } = describe(toolName, args);
    const isScript = isRecord(args) && targetOf({ id: '', name: toolName, arguments: args }).via === 'code_mode';
    return isolation !== undefined && (isScript || kind === 'file' || (kind === 'shell' && !isolation.shell));
  }

  /** A record is no proof of what would run: its arguments may be damaged, or its wrapper may name another tool. */
  #guarded(call: DecidedCall): DecidedCall {
    if (!runs(call)) return call;
    const deny = (error: string): DecidedCall => {
      this.refused(call);
      return { ...call, action: 'deny', interception: { intercepted: true, error } };
    };
    if (!call.paused?.resolution.args && this.#hasLossyArgs(call.due)) {
      return { ...deny('The arguments of this call were truncated or redacted, so it did not run.'), isLossy: true };
    }
    const asked = targetOf(call.due.call).toolName;
    const isCleared = asked === call.call.toolName || policyOf(this.#fork.config, asked) === 're_execute';
    return isCleared ? call : deny(`This call names "${asked}", which may not run in this replay.`);
  }

  /** A file can end before a call's own checkpoints, so an import's arguments are checked for marks of loss as well. */
  #hasLossyArgs({ recorded, edited, target }: DueCall): boolean {
    if (edited) return false;
    if ([recorded?.before, recorded?.after].some((checkpoint) => checkpoint?.lossy?.includes('args'))) return true;
    return this.#fork.subject.imported && lossIn(target.args) !== undefined;
  }
}
