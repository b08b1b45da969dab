import { isEmpty } from '../../host/effects.ts';
import type { Resumed } from '../../model/breakpoint.ts';
import { type CallTarget, targetOf } from '../../model/call-target.ts';
import { repeatedBasis } from '../../model/checkpoint.ts';
import type { ToolPolicy } from '../../model/fork-config.ts';
import { isRecord } from '../../model/json.ts';
import { isFailedResult, type Message, resultMessage } from '../../model/message.ts';
import { lossIn } from '../../model/openclaw-losses.ts';
import { withNestedReads } from '../agent/fork-agent.ts';
import { withRecordedDescriptions } from '../agent/recorded-descriptions.ts';
import type { Rewritten } from '../agent/rewrite.ts';
import type { Answer } from '../answers/answer.ts';
import { answerCall } from '../answers/answerers.ts';
import { type SavedAnswer, savedAnswersOf } from '../answers/saved-look-up.ts';
import { type CallRule, policyOf, ruleFor } from '../policies.ts';
import type { DueCall, ForkPoint, RecordedCall } from '../prepare/fork-point.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { mayHaveChangedBetween } from '../prepare/records.ts';
import type { ForkOutcome } from '../stop.ts';
import { type AnsweredCall, ForkFiles } from './fork-files.ts';
import type { LedgerRecord } from './known-call.ts';
import { Ledger } from './ledger.ts';

export interface DecidedCall extends AnsweredCall {
  readonly due: DueCall;
  readonly policy: ToolPolicy;
  /** What the user decided at a breakpoint. */
  readonly paused?: Resumed;
  /** The recorded call whose result it gets. */
  readonly reused?: RecordedCall;
}

export const LOSSY_ARGS = 'The arguments of this call were truncated or redacted, so it did not run.';
const NO_NETWORK = 'the command may need the network or a service, which an isolated shell cannot reach';

/** A miss under `onMiss: stop` ends the fork. */
export function stopFor({ miss, call }: DecidedCall): ForkOutcome | undefined {
  if (miss?.action !== 'stop') return undefined;
  const error = `No recorded result matches a call to "${call.toolName}": ${miss.difference}.`;
  return { status: 'aborted', reason: 'tool_miss', error };
}

/** Whether the call gets the very result that the source got there. */
export const repeats = ({ reused, due }: DecidedCall): boolean => reused !== undefined && reused === due.recorded;

export const endsTurn = ({ call, isError, result }: DecidedCall): boolean =>
  call.endsTurn === true && !isError && result !== undefined && !isFailedResult(result);

/** Puts one fork's tool calls to the answerers, and runs nothing. The plan and the loop both go by it. */
export class CallDecider {
  readonly files: ForkFiles;
  readonly ledger: Ledger;
  readonly #fork: PreparedFork;
  readonly #saved: SavedAnswer[];
  /** The files that the fork has written, which are no longer as its edits left them. */
  readonly #written = new Set<string>();

  constructor(fork: PreparedFork) {
    this.files = new ForkFiles(fork);
    const { records, describe, config } = fork;
    this.ledger = new Ledger(records.reusable, records.inherited, describe, config.onMiss === 'approximate');
    this.#saved = savedAnswersOf(fork.forkPoint, describe);
    this.#fork = fork;
  }

  /** Takes the calls of one model output together, since whether a recorded result holds depends on its siblings. */
  async decide(calls: readonly DueCall[], pauses?: ReadonlyMap<DueCall, Resumed>): Promise<DecidedCall[]> {
    const answered: DecidedCall[] = [];
    for (const due of calls) answered.push(await this.#answer(due, pauses?.get(due)));
    const decided: DecidedCall[] = [];
    for (const call of this.files.settle(answered)) {
      decided.push(Object.freeze(await this.#forAgent(this.#withDoubts(call))));
      if (!call.isError) for (const path of call.call.writes.files) this.#written.add(path);
    }
    return decided;
  }

  /** What the model is to see of a call that ran, where the files that it ran on lack a change of the fork's. */
  seenOf({ call, action }: DecidedCall, result: Message): Rewritten {
    if (action === 'look_up' && call.readsCatalogue) return { result: withRecordedDescriptions(this.#fork, result) };
    return this.#fork.agent.ofOutcome(call, result, this.#written);
  }

  ruleFor({ toolName, args }: CallTarget): CallRule {
    return ruleFor(this.#fork.config, toolName, args, this.#fork.forkPoint.source.workspaceDir);
  }

  /** Whether a call may run that is made from inside another, which cannot be given a result in its place. */
  admits(call: CallTarget, within: Answer['action']): boolean {
    const { policy } = this.ruleFor(call);
    if (within === 'isolate') return policy === 'isolate' && this.#canIsolate(call);
    return within === 'execute' && policy === 're_execute';
  }

  /** Says whether the fork's files lack a change that was made between the two turns. */
  enterTurn(previous: ForkPoint, next: ForkPoint): boolean {
    if (mayHaveChangedBetween(previous, next)) this.ledger.noteOutsideChange();
    return this.files.enterTurn(previous, next);
  }

  stepOf(record: LedgerRecord | undefined): RecordedCall | undefined {
    return record && this.#fork.records.stepOf.get(record);
  }

  /** Arguments that were changed at a pause go by the policies like any others. */
  async #answer(due: DueCall, paused: Resumed | undefined): Promise<DecidedCall> {
    const atPause = paused?.resolution;
    const target = { toolName: due.target.toolName, args: atPause?.args ?? due.target.args };
    const call = this.#fork.describe(target.toolName, target.args);
    const rule = this.ruleFor(target);
    const canIsolate = rule.policy === 'isolate' && this.#canIsolate(target);
    // A case is redacted, and its markers can do no harm in a private copy.
    const mayBeLossy = atPause?.args !== undefined || (canIsolate && this.#fork.subject.imported);
    const answer = await answerCall({
      call,
      rule,
      atPause,
      lookups: this.#fork.config.lookups,
      saved: this.#saved,
      ledger: this.ledger,
      files: this.#fork.agent.filesAt(this.files.snapshot),
      toolCallId: due.call.id,
      tree: this.files.certainTree,
      canIsolate,
      whyUnfit: () => (!mayBeLossy && this.#hasLossyArgs(due) ? LOSSY_ARGS : this.#whyMisnamed(due)),
    });
    return { ...answer, call: answer.call ?? call, due, paused, policy: rule.policy };
  }

  /** A reused result keeps the doubts that it had in the source, which may be a fork too. */
  #withDoubts(decided: DecidedCall): DecidedCall {
    const { action, match, call } = decided;
    if (action === 'isolate') {
      return { ...decided, stale: call.command !== undefined && call.reads.outside ? NO_NETWORK : this.files.doubt };
    }
    if (action !== 'reuse') return decided;
    const reused = this.stepOf(match?.record);
    const stale = match?.stale ?? reused?.after?.stale;
    return {
      ...decided,
      reused,
      stale,
      note: reused?.after?.basisNote ?? decided.note,
      basis: repeatedBasis({ ...reused?.after, stale }, decided.basis),
    };
  }

  /** A recorded result was made for the recorded agent, and on its files. */
  async #forAgent(decided: DecidedCall): Promise<DecidedCall> {
    const { action, call, due, match } = decided;
    if (action !== 'reuse' || !match?.record) return decided;
    const { agent, describe } = this.#fork;
    const recorded = resultMessage(due.call, decided.result);
    const files = { recorded: match.record.batch?.filesBefore, now: this.files.snapshot, written: this.#written };
    const { result, doubt, isFromFiles } = await agent.ofRecorded(
      withNestedReads(call, decided.reused, describe),
      recorded,
      files,
    );
    // What cannot be put into a recorded result can still be seen by running a call that only reads.
    const onlyReadsFiles = isEmpty(call.writes) && !call.reads.outside;
    const mayRun =
      decided.policy === 'isolate' &&
      this.#canIsolate(due.target) &&
      !this.#hasLossyArgs(due) &&
      !this.#whyMisnamed(due);
    if (doubt && onlyReadsFiles && mayRun) {
      return { ...decided, action: 'isolate', basis: 'isolated', reused: undefined, stale: undefined };
    }
    const stale = isFromFiles ? undefined : (decided.stale ?? doubt);
    if (result === recorded && stale === decided.stale) return decided;
    const basis = stale ? 'stale' : isFromFiles ? 'from_files' : 'edited';
    return { ...decided, result, stale, basis, reused: result === recorded ? decided.reused : undefined };
  }

  #canIsolate({ toolName, args }: CallTarget): boolean {
    const { isolation, describe } = this.#fork;
    const { kind } = describe(toolName, args);
    const isScript = isRecord(args) && targetOf({ id: '', name: toolName, arguments: args }).via === 'code_mode';
    return isolation !== undefined && (isScript || kind === 'file' || (kind === 'shell' && !isolation.shell));
  }

  /** A record is no proof of what would run: its wrapper may name another tool. */
  #whyMisnamed({ call, target }: DueCall): string | undefined {
    const asked = targetOf(call).toolName;
    const isCleared = asked === target.toolName || policyOf(this.#fork.config, asked) === 're_execute';
    return isCleared ? undefined : `This call names "${asked}", which may not run in this replay.`;
  }

  /** A file can end before a call's own checkpoints, so an import's arguments are checked for marks of loss as well. */
  #hasLossyArgs({ recorded, edited, target }: DueCall): boolean {
    if (edited) return false;
    if ([recorded?.before, recorded?.after].some((checkpoint) => checkpoint?.lossy?.includes('args'))) return true;
    return this.#fork.subject.imported && lossIn(target.args) !== undefined;
  }
}
