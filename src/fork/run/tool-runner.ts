import type { ToolOutcome } from '../../host/contract.ts';
import type { ModelConfig, Origin } from '../../model/checkpoint.ts';
import { canonicalJson } from '../../model/json.ts';
import type { LimitHit } from '../../model/limit.ts';
import { blocksOf, isFailedResult, resultMessage, resultText } from '../../model/message.ts';
import { withoutFenceIds } from '../../model/openclaw-results.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { StepFields } from '../../recording/run-writer.ts';
import { type Answer, runs } from '../answers/answer.ts';
import { CallDecider, type DecidedCall, endsTurn, repeats, stopFor } from '../decide/call-decider.ts';
import type { Result } from '../decide/transition.ts';
import { LookupCache, lookupKey } from '../lookup-cache.ts';
import { type DueCall, descendantsOf, type RecordedCall } from '../prepare/fork-point.ts';
import { untilAborted } from '../stop.ts';
import type { ForkPauses } from './fork-pauses.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';
import { ToolHost } from './tool-host.ts';

const UNRECORDED = Number.MAX_SAFE_INTEGER / 2;
const AMONG_SIBLINGS = 'Other calls of the same answer were at work on the files.';
const NO_REPOSITORY: LimitHit = {
  name: 'environment',
  message: "A command needed the git repository, which an imported run's copy lacks. Mock that command.",
};

const ORIGINS: Record<Answer['action'], Origin> = {
  reuse: 'REPLAYED',
  mock: 'MOCKED',
  deny: 'FORBIDDEN',
  execute: 'LIVE',
  isolate: 'LIVE',
  look_up: 'LIVE',
};

const seenByModel = (result: unknown): string =>
  withoutFenceIds(canonicalJson([blocksOf(result), isFailedResult(result)]));

/** Answers and records the tool calls of each model output. Only a call that really runs reaches the host. */
export class ToolRunner {
  readonly decider: CallDecider;
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  readonly #host: ToolHost;
  readonly #started = new WeakSet<DueCall>();
  readonly #outcomes = new WeakMap<DecidedCall, ToolOutcome & { isShared?: boolean }>();
  readonly #lookups: LookupCache;

  constructor(job: ForkJob, out: ForkWriter, liveModel: () => ModelConfig | undefined) {
    this.#job = job;
    this.#out = out;
    this.#lookups = job.options.lookups ?? new LookupCache();
    this.decider = new CallDecider(job.fork);
    this.#host = new ToolHost(job, out, this.decider, liveModel);
  }

  close(): Promise<void> {
    return this.#host.close();
  }

  /** Call this when the fork has taken its last step. */
  finish(): Promise<void> {
    return this.#host.finish();
  }

  /** Calls among `unanswered` are started where the source started them, and get no result. */
  async answer(calls: readonly DueCall[], unanswered: readonly DueCall[], pauses: ForkPauses): Promise<Result> {
    const { files } = this.decider;
    const { writer } = this.#out;
    const before = files.snapshot;
    const due = calls.filter((call) => !unanswered.includes(call));
    const decided = await this.decider.decide(due, await pauses.beforeTools(due));
    this.#out.hasOwnFiles ||= !files.repeatsRecording;
    writer.workspace = before;

    const stopper = decided.find(stopFor);
    if (stopper) {
      // Before any sibling runs: a fork that is about to stop should have no more effects.
      this.#start(stopper.due, stopper);
      this.#finish(stopper);
      return { outcome: stopFor(stopper) };
    }
    if (decided.some(({ action }) => action === 'execute')) writer.workspace = (await this.#host.realFiles()) ?? before;

    const atStart = writer.workspace;
    let left = decided.length;
    for (const { due, call, isStart } of inRecordedOrder(calls, decided)) {
      this.#job.lifetime.signal.throwIfAborted();
      if (isStart || !call) {
        this.#start(due, call);
        continue;
      }
      if (runs(call) && !this.#outcomes.has(call)) await this.#run(call, decided);
      left -= 1;
      writer.workspace = left === 0 ? files.snapshot : amongSiblings(atStart, files.snapshot);
      this.#finish(call);
      await this.#job.storage.keepUp();
    }
    this.#host.noteAnswers(decided, before);
    return { diverged: this.#out.diverged, endsTurn: decided.some(endsTurn) };
  }

  #isStarted(due: DueCall): boolean {
    return due.started === true || this.#started.has(due);
  }

  /** Runs a call together with its siblings that have started too, and go to the same place. */
  async #run(first: DecidedCall, batch: readonly DecidedCall[]): Promise<void> {
    const { action } = first;
    if (action === 'look_up') return this.#lookUp(first);
    const calls = batch.filter(
      (call) => call.action === action && this.#isStarted(call.due) && !this.#outcomes.has(call),
    );
    const outcomes = await this.#host.run(calls);
    for (const [at, call] of calls.entries()) this.#outcomes.set(call, outcomes[at] as ToolOutcome);
  }

  async #lookUp(decided: DecidedCall): Promise<void> {
    const { due, call } = decided;
    const { fork, lifetime } = this.#job;
    const key = lookupKey(fork.subject.facts, due.call.name, call);
    const answered = this.#lookups.answer(key, async () => (await this.#host.run([decided]))[0] as ToolOutcome);
    const outcome = await untilAborted(answered, lifetime.signal);
    this.#outcomes.set(decided, { ...outcome, result: resultMessage(due.call, outcome.result) });
  }

  /** The host has the last word on a call that was to run. A look-up that it refuses is still one that nothing answers. */
  #fieldsOf({ action, basis, note }: DecidedCall, outcome: ToolOutcome | undefined): StepFields {
    if (!outcome?.refused) {
      return { origin: ORIGINS[action], basis, basisNote: note, isolated: action === 'isolate' || undefined };
    }
    if (action !== 'look_up') return { origin: 'FORBIDDEN', basis: 'forbidden' };
    return { origin: 'FORBIDDEN', basis: 'missed', miss: { action: 'error', difference: resultText(outcome.result) } };
  }

  #start(due: DueCall, call: DecidedCall | undefined): void {
    if (this.#isStarted(due)) return;
    this.#started.add(due);
    const origin = due.edited ? 'EDITED' : ORIGINS[call?.action ?? 'reuse'];
    if (due.recorded?.before && !due.edited) this.#out.copy(due.recorded.before, origin);
    else this.#out.writer.toolCall({ toolCallId: due.call.id, ...due.target, origin });
  }

  #finish(decided: DecidedCall): void {
    const { due, call, basis, match, miss, paused, reused, stale } = decided;
    const outcome = this.#outcomes.get(decided);
    if (reused) this.#replayNested(reused, due.call.id);
    if (reused?.after && repeats(decided)) {
      this.#out.copy(reused.after, 'REPLAYED', { basis, stale, pause: paused?.record });
      return;
    }
    // A recorded result is given under the new call's own name and id.
    const ran = outcome && this.decider.seenOf(decided, outcome.result);
    const result = ran?.result ?? resultMessage(due.call, decided.result, decided.isError);
    const checkpointId = this.#out.toolResult({
      toolCallId: due.call.id,
      toolName: call.toolName,
      result,
      miss: miss
        ? { action: miss.action, difference: miss.difference, nearestCallId: this.decider.stepOf(miss.nearest)?.id }
        : reused?.after?.miss,
      stale: stale ?? ran?.doubt,
      pause: paused?.record,
      executedArgs: paused?.resolution.args,
      limit: outcome?.limit ?? reused?.after?.limit ?? this.#limitOfImport(decided, outcome),
      lossy: reused?.after?.lossy,
      durationMs: outcome?.durationMs ?? reused?.after?.durationMs,
      ...this.#fieldsOf(decided, outcome),
      ...(outcome?.isShared && !outcome.refused && { origin: 'REPLAYED' }),
    });
    const seen = seenByModel(result);
    const { ledger } = this.decider;
    if (outcome?.refused) ledger.refused(call, match?.record);
    else if (outcome && match && seenByModel(match.result) !== seen) ledger.noteOtherResult(call);
    const recorded = due.recorded?.after;
    if (!recorded || seenByModel(recorded.result) !== seen) this.#out.divergeAt(checkpointId);
  }

  #limitOfImport({ action }: DecidedCall, outcome: ToolOutcome | undefined): LimitHit | undefined {
    const lacksGit = action === 'isolate' && resultText(outcome?.result).includes('not a git repository');
    return lacksGit && this.#job.fork.subject.imported ? NO_REPOSITORY : undefined;
  }

  #replayNested(reused: RecordedCall, toolCallId: string): void {
    const checkpoints = descendantsOf(reused).flatMap((step) => [step.before ?? [], step.after ?? []].flat());
    for (const checkpoint of checkpoints.sort((a, b) => a.index - b.index)) {
      const isChild = checkpoint.parentToolCallId === reused.first.toolCallId;
      this.#out.copy(checkpoint, 'REPLAYED', isChild ? { parentToolCallId: toolCallId } : {});
    }
  }
}

/** The starts and ends of the calls in the source's order, so that calls which ran one after another there do so here. */
function inRecordedOrder(
  calls: readonly DueCall[],
  decided: readonly DecidedCall[],
): { due: DueCall; call: DecidedCall | undefined; isStart: boolean }[] {
  const decisions = new Map(decided.map((call) => [call.due, call]));
  return calls
    .flatMap((due) => {
      const call = decisions.get(due);
      const { before, after, first } = due.recorded ?? {};
      const start = { due, call, isStart: true, order: first?.index ?? UNRECORDED };
      if (!call) return before ? [start] : [];
      return [start, { due, call, isStart: false, order: after?.index ?? UNRECORDED + 1 }];
    })
    .sort((a, b) => a.order - b.order);
}

function amongSiblings(before: Snapshot | undefined, now: Snapshot | undefined): Snapshot | undefined {
  return now && now.tree !== before?.tree ? { ...now, inexact: now.inexact ?? AMONG_SIBLINGS } : now;
}
