import { isBrokenOff } from '../../model/message.ts';
import { createPacer } from '../../util/pacer.ts';
import { outdatedReads } from '../agent/changed-since.ts';
import { unrecordedDescriptions } from '../agent/recorded-descriptions.ts';
import { type Action, type Result, startOf, transition } from '../decide/transition.ts';
import { answeringCall, dueCallsOf, type ForkPoint, type RecordedModelCall } from '../prepare/fork-point.ts';
import type { ForkOutcome } from '../stop.ts';
import { ContextEdits } from './context-edits.ts';
import { ForkPauses } from './fork-pauses.ts';
import { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';
import { LiveModel } from './live-model.ts';
import { loadOutputs, replayModelCall } from './replayed-model.ts';
import { ToolRunner } from './tool-runner.ts';

const FILES_CHANGED_BETWEEN_TURNS =
  'The workspace was changed between two of these turns. The fork kept its own files, which lack that change.';

const SETTLED: ForkOutcome = {
  status: 'aborted',
  reason: 'settled',
  error: 'The trial was ended here, since its verdict was settled.',
};

/** Runs one fork: `transition` says what comes next, and this does it and records it. */
export class ForkLoop {
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  readonly #edits: ContextEdits;
  readonly #model: LiveModel;
  readonly #tools: ToolRunner;
  readonly #pauses: ForkPauses;
  #turn: ForkPoint;
  /** The index of the last recorded model call that the fork has reached in this turn, or of the fork point. */
  #position: number;

  constructor(job: ForkJob) {
    const { fork, parts, recording } = job;
    this.#job = job;
    this.#turn = fork.forkPoint;
    this.#position = fork.forkPoint.at.index;
    this.#out = new ForkWriter(parts.store, fork.forkPoint, recording);
    this.#edits = new ContextEdits(fork, this.#out);
    this.#model = new LiveModel(job, this.#out);
    this.#tools = new ToolRunner(job, this.#out, () => this.#model.model);
    this.#pauses = new ForkPauses(job, this.#out);
  }

  /** Rejects with a ForkStop when the fork is stopped early. */
  async run(): Promise<ForkOutcome> {
    const { fork, lifetime, storage } = this.#job;
    const pace = createPacer();
    await this.#startAtForkPoint();
    let [state, result] = startOf(fork, this.#out.diverged);
    for (;;) {
      let [next, action] = transition(fork, state, result);
      // An edit at a pause can make a live call of one that would have been replayed.
      if ((action.kind === 'replay' || action.kind === 'ask') && (await this.#pauseBeforeModel())) {
        [next, action] = transition(fork, state, { ...result, diverged: this.#out.diverged });
      }
      if (action.kind === 'end') return this.#end(action.outcome);
      if (action.kind === 'ask' && !action.isFirst && (await this.#isSettled())) return this.#end(SETTLED);
      lifetime.signal.throwIfAborted();
      state = next;
      result = await this.#take(action);
      await (storage.keepUp() ?? pace());
    }
  }

  /** Frees all that the fork holds, however it ended. */
  close(): Promise<void> {
    const { runId, parts } = this.#job;
    parts.breakpoints?.forkEnded(runId);
    parts.replayProvider.disableReplayMode(runId);
    parts.contextEngine.deregisterFork(runId);
    return this.#tools.close();
  }

  async #take(action: Exclude<Action, { kind: 'end' }>): Promise<Result> {
    switch (action.kind) {
      case 'answer':
        return this.#tools.answer(action.calls, action.unanswered, this.#pauses);
      case 'replay': {
        await this.#reach(action.recorded, action.addsMessage, false);
        const labels = this.#edits.takeLabels(action.recorded.step.before);
        const calls = replayModelCall(this.#job, this.#out, action.recorded, labels);
        return { output: { calls, goesOn: calls.length > 0 }, diverged: this.#out.diverged };
      }
      case 'ask': {
        const recorded = action.isFirst ? action.recorded : undefined;
        await this.#reach(recorded, action.addsMessage, true);
        const { remaining } = this.#turn;
        const answering = recorded && answeringCall(remaining.slice(remaining.indexOf(recorded)));
        if (action.isFirst) await this.#model.begin(recorded?.step.before, answering?.step.before);
        const output = await this.#model.call(this.#edits.takeLabels(recorded?.step.before));
        const error = String(output.errorMessage ?? 'The model call broke off.');
        if (isBrokenOff(output.stopReason)) return { outcome: { status: 'failed', reason: 'model_error', error } };
        const calls = dueCallsOf(output);
        return { output: { calls, goesOn: calls.length > 0 } };
      }
      case 'nextTurn':
        this.#out.enterTurn(action.turn, action.unanswered);
        this.#enterTurn(action.turn);
        return {};
    }
  }

  async #isSettled(): Promise<boolean> {
    const { runId, options, storage } = this.#job;
    if (!options.isSettled) return false;
    await storage.flush();
    return options.isSettled(runId);
  }

  async #pauseBeforeModel(): Promise<boolean> {
    const paused = await this.#pauses.beforeModel();
    if (paused) await this.#edits.applyPause(paused, () => this.#out.messages());
    return paused !== undefined;
  }

  async #startAtForkPoint(): Promise<void> {
    const { runId, fork, options, recording, storage } = this.#job;
    const { contextEngine } = this.#job.parts;
    const { config, forkPoint, edited } = fork;
    const out = this.#out;
    loadOutputs(this.#job, forkPoint);
    contextEngine.registerFork(runId, edited.messages, config);
    const { messages, systemPromptAddition } = contextEngine.assemble(runId, []);
    this.#model.systemPromptAddition = systemPromptAddition;
    if (systemPromptAddition) recording.note({ systemPromptAddition });

    out.addDoubts(options.carriedFrom?.fork ?? {});
    await out.inherit(edited, () => storage.keepUp());
    out.writer.workspace = this.#tools.decider.files.snapshot;
    out.hasOwnFiles = !this.#tools.decider.files.repeatsRecording;
    if (forkPoint.atModelCall && forkPoint.context) out.writer.adopt(forkPoint.context);
    this.#edits.replaceMessages(messages);
    out.closeCalls(forkPoint.abandoned);
    this.#edits.changeAgent();
  }

  /** Takes the context on to a model call. That of the call which a turn starts with is in place already. */
  async #reach(recorded: RecordedModelCall | undefined, addsMessage: boolean, isLive: boolean): Promise<void> {
    const call = recorded?.step.first;
    if (call && !(this.#turn.atModelCall && recorded === this.#turn.remaining[0])) {
      this.#out.copyPromptBuilds(this.#position, call.index);
      await this.#out.follow(call, isLive);
    }
    this.#position = call?.index ?? this.#position;
    if (addsMessage) this.#edits.addUserMessage();
  }

  #enterTurn(turn: ForkPoint): void {
    if (this.#tools.decider.enterTurn(this.#turn, turn)) this.#out.notice(FILES_CHANGED_BETWEEN_TURNS);
    this.#out.writer.workspace = this.#tools.decider.files.snapshot;
    this.#edits.enterTurn(turn.source.runId);
    this.#turn = turn;
    this.#position = turn.at.index;
    loadOutputs(this.#job, turn);
  }

  async #end(outcome: ForkOutcome): Promise<ForkOutcome> {
    const endsAsSource = outcome.reason === 'repeated_source' || outcome.reason === 'outputs_exhausted';
    if (endsAsSource) this.#out.copyPromptBuilds(this.#position);
    const { fork, parts } = this.#job;
    if (this.#model.model) for (const notice of unrecordedDescriptions(fork)) this.#out.notice(notice);
    if (this.#model.model && parts.workspaces) {
      for (const notice of await outdatedReads(parts.workspaces, fork, await this.#out.messages()))
        this.#out.notice(notice);
    }
    await this.#job.storage.flush();
    await this.#tools.finish();
    return outcome;
  }
}
