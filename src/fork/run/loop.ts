import type { Checkpoint } from '../../model/checkpoint.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import { isRecord } from '../../model/json.ts';
import { isBrokenOff } from '../../model/message.ts';
import { Content } from '../../recording/content.ts';
import type { StepFields } from '../../recording/run-writer.ts';
import type { StoreBackend } from '../../store/backend.ts';
import { ledgerOf } from '../../store/checkpoint-store.ts';
import { createPacer } from '../../util/pacer.ts';
import type { DebugContextEngine } from '../context-engine.ts';
import type { ForkEngine, ForkOutcome } from '../fork-engine.ts';
import type { HostPorts } from '../ports.ts';
import { type Cut, type DueCall, dueCallsOf, type RecordedTurn, reusableCalls } from '../prepare/cut.ts';
import { digestOf, type EditedCut } from '../prepare/edits.ts';
import { modeOf, staysUnanswered } from '../prepare/plan.ts';
import type { ReplayProvider } from '../replay-provider.ts';
import { ForkStop } from '../stop.ts';
import { subjectOf } from '../subject.ts';
import type { ToolIntercept } from '../tool-intercept.ts';
import { Trail } from './fork-writer.ts';
import { LiveModel } from './live-model.ts';
import { ToolBatch } from './tool-runner.ts';

export const DEFAULT_MAX_LIVE_STEPS = 50;

export interface ReplayParts {
  forkEngine: ForkEngine;
  replayProvider: ReplayProvider;
  contextEngine: DebugContextEngine;
  toolIntercept: ToolIntercept;
}

export interface ForkJob {
  runId: string;
  backend: StoreBackend;
  config: ForkConfig;
  cut: Cut;
  edited: EditedCut;
  /** Only those that the fork was cleared to use. */
  ports: HostPorts;
  signal: AbortSignal;
}

/** Runs one fork: answer the pending calls, get the next output, and again, first along the recording and then live. */
export class ForkLoop {
  readonly #parts: ReplayParts;
  readonly #job: ForkJob;
  readonly #trail: Trail;
  readonly #batch: ToolBatch;
  readonly #live: LiveModel;
  /** Changes to the context, in words, that the next model call will be marked with. */
  readonly #edits: string[];
  /** The user message that was edited or added. That call holds it as its prompt, so that a diff shows the text. */
  #prompt: Content | undefined;
  #steps = 0;
  #liveSteps = 0;

  constructor(parts: ReplayParts, job: ForkJob) {
    const { runId, backend, config, cut, edited, ports, signal } = job;
    this.#parts = parts;
    this.#job = job;
    this.#edits = [...edited.contextEdits];
    const trail = new Trail(backend, cut, edited, parts.forkEngine.recordingOf(runId));
    const shared = { config, trail, subject: subjectOf(cut, config), signal };
    this.#trail = trail;
    this.#batch = new ToolBatch({
      ...shared,
      cut,
      intercept: parts.toolIntercept,
      port: ports.tools,
      liveModel: () => this.#live.model,
    });
    this.#live = new LiveModel({ ...shared, backend, port: ports.model });
  }

  /** Rejects with a ForkStop when the fork is stopped early. */
  async run(): Promise<ForkOutcome> {
    const { runId } = this.#job;
    const { replayProvider, contextEngine, toolIntercept } = this.#parts;
    try {
      this.#load();
      await this.#setUpCut();
      return await this.#alongRecording();
    } finally {
      replayProvider.disableReplayMode(runId);
      contextEngine.deregisterFork(runId);
      toolIntercept.deregisterFork(runId);
    }
  }

  #load(): void {
    const { runId, config, cut, edited } = this.#job;
    const { replayProvider, contextEngine, toolIntercept } = this.#parts;
    contextEngine.registerFork(runId, edited.messages, config);
    toolIntercept.registerFork(runId, config, ledgerOf(reusableCalls(cut)));
    const answered =
      modeOf(config) === 'live' ? [] : cut.remaining.map((turn) => turn.step).filter((step) => step.after);
    for (const { first, after } of answered) {
      const content = isRecord(after?.output) ? after.output.content : after?.output;
      replayProvider.storeCapture(cut.source.runId, first.checkpointId, first.index, {
        content,
        finishReason: after?.finishReason,
        usage: after?.usage,
      });
    }
    if (answered[0]) replayProvider.enableReplayMode(runId, cut.source.runId, answered[0].first.checkpointId);
  }

  async #setUpCut(): Promise<void> {
    const { runId, config, cut, edited } = this.#job;
    const trail = this.#trail;
    const { writer } = trail;
    await trail.inherit();
    const { messages, systemPromptAddition } = this.#parts.contextEngine.assemble(runId, []);
    this.#live.systemPromptAddition = systemPromptAddition;
    if (systemPromptAddition) this.#parts.forkEngine.recordingOf(runId).note({ systemPromptAddition });
    if (cut.atModelCall && cut.context) writer.adopt(cut.context);
    if (edited.changesMessages) {
      trail.differs = true;
      writer.replaceMessages(messages);
    }
    if (edited.prompt) this.#prompt = writer.setPrompt(edited.prompt);
    trail.closeAbandonedCalls();

    const choice = config.edits?.systemPrompt;
    const text = choice?.source === 'current' ? (await this.#live.today()).systemPrompt : choice?.text;
    const system = text === undefined ? undefined : writer.content(text);
    if (!system || system.hash === cut.context?.system) return;
    trail.system = system;
    trail.differs = true;
    writer.context = { ...writer.context, system };
    this.#edits.push(choice?.source === 'current' ? "the system prompt is today's" : 'the system prompt was replaced');
  }

  async #alongRecording(): Promise<ForkOutcome> {
    const { config, cut, edited } = this.#job;
    const mode = modeOf(config);
    const pace = createPacer();
    let calls = edited.pending;
    let owesModelCall = cut.owesModelCall;
    let { userMessage } = config.edits ?? {};
    let position = cut.at.index;
    for (let n = 0; ; n += 1) {
      const left = mode === 'live' ? [] : calls.filter((due) => staysUnanswered(due, config));
      await this.#batch.run(calls, left);
      const turn = cut.remaining[n];
      const goesLive = mode === 'live' || (mode === 'auto' && (this.#trail.differs || userMessage !== undefined));
      if (!turn && !(goesLive && (owesModelCall || userMessage !== undefined))) return this.#endAsSource(position);
      // A provider refuses a conversation with an unanswered call.
      if (goesLive) await this.#batch.run(left);
      this.#countStep(goesLive);
      if (turn && !(n === 0 && cut.atModelCall)) {
        this.#copyPromptBuilds(position, turn.step.first.index);
        await this.#trail.follow(turn.step.first, goesLive);
      }
      if (userMessage !== undefined) {
        this.#prompt = this.#trail.addMessage({
          role: 'user',
          content: [{ type: 'text', text: userMessage }],
          timestamp: Date.now(),
        });
        this.#edits.push(`a user message was added ${digestOf(userMessage)}`);
        userMessage = undefined;
      }
      if (goesLive) return this.#onLive(turn?.step.before);
      if (!turn) return this.#endAsSource(position);
      this.#replay(turn);
      ({ calls } = turn);
      owesModelCall = calls.length > 0;
      position = turn.step.first.index;
      await pace();
    }
  }

  #replay({ step }: RecordedTurn): void {
    const trail = this.#trail;
    if (step.before) {
      const { origin = 'REPLAYED', prompt, ...marks } = this.#takeEditMarks(step.before);
      const checkpointId = trail.copy(
        { ...step.before, refs: { ...step.before.refs, prompt: prompt?.hash } },
        origin,
        marks,
      );
      if (trail.differs) trail.divergeAt(checkpointId);
    }
    if (!step.after) return;
    const output = this.#parts.replayProvider.getNextCapturedOutput(this.#job.runId);
    if (!output) throw new ForkStop('aborted', 'outputs_exhausted', 'The recording has no more model outputs.');
    // Its content is in the store already, so it is repeated by reference.
    trail.copy(step.after, 'REPLAYED', { finishReason: output.finishReason });
  }

  async #onLive(recorded: Checkpoint | undefined): Promise<ForkOutcome> {
    this.#trail.writer.attempt = recorded?.attempt ?? this.#trail.writer.attempt;
    let fields = this.#takeEditMarks(recorded);
    for (;;) {
      const output = await this.#live.call(recorded, fields);
      fields = {};
      if (isBrokenOff(output.stopReason)) {
        return {
          status: 'failed',
          reason: 'model_error',
          error: String(output.errorMessage ?? 'The model call broke off.'),
        };
      }
      const calls: DueCall[] = dueCallsOf(output);
      if (calls.length === 0) return { status: 'completed', reason: 'finished' };
      await this.#batch.run(calls);
      this.#countStep(true);
    }
  }

  #takeEditMarks(recorded: Checkpoint | undefined): StepFields & { prompt?: Content } {
    const edits = this.#edits.splice(0);
    const recordedPrompt = recorded?.refs?.prompt;
    if (edits.length > 0)
      return {
        origin: 'EDITED',
        edits,
        prompt: this.#prompt ?? (recordedPrompt ? Content.stored(recordedPrompt) : undefined),
      };
    return recordedPrompt ? { prompt: this.#job.edited.prompt ? this.#prompt : Content.stored(recordedPrompt) } : {};
  }

  #countStep(isLive: boolean): void {
    const { config, signal } = this.#job;
    signal.throwIfAborted();
    const [made, limit] =
      config.maxSteps === undefined ? [this.#liveSteps, DEFAULT_MAX_LIVE_STEPS] : [this.#steps, config.maxSteps];
    if (made >= limit) throw new ForkStop('aborted', 'max_steps', `The fork reached maxSteps: ${limit} model calls.`);
    this.#steps += 1;
    if (isLive) this.#liveSteps += 1;
  }

  #copyPromptBuilds(after: number, before: number): void {
    for (const checkpoint of this.#job.cut.checkpoints.slice(after + 1, before)) {
      if (checkpoint.boundary === 'before_prompt_build') this.#trail.copy(checkpoint, 'REPLAYED');
    }
  }

  #endAsSource(position: number): ForkOutcome {
    const { source, checkpoints } = this.#job.cut;
    this.#copyPromptBuilds(position, checkpoints.length);
    const { status, error } = source;
    if (status === 'running') {
      return {
        status: 'aborted',
        reason: 'outputs_exhausted',
        error: 'The recording has no more model outputs: its run is still going.',
      };
    }
    return { status, error, reason: status === 'interrupted' ? 'outputs_exhausted' : 'repeated_source' };
  }
}
