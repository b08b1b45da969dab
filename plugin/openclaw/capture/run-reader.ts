import type { Message } from '../../../src/model/message.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import { Attempt } from './attempt.ts';
import {
  type HostContext,
  type HostEventName,
  type HostEvents,
  isEnding,
  isMessage,
  type Lifecycle,
  OPENING_EVENTS,
} from './host-events.ts';
import { LateAttempt, type OpenRun } from './late-attempt.ts';
import type { Outcome } from './late-steps.ts';
import { TextOnlyAsks } from './text-only-asks.ts';

type Handlers = { [Name in HostEventName]?: (event: HostEvents[Name], context: HostContext) => void };

/** How the system prompt lists `exec` when it is Code Mode's. Nothing else in the hooks tells. */
const CODE_MODE_PROMPT = /^- exec: Run JavaScript Code Mode/m;

const STOPPED_IN_TOOL = 'OpenClaw stopped the run during a tool call, as it does when the time limit is reached.';
const EXCLUDED = 'Its session was excluded while it ran, so the rest is not recorded.';
const ENDING_LOST = 'Events of this run were lost, and its end was not seen.';

const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** Reads OpenClaw's events of one run, and records its steps. */
export class RunReader {
  readonly run: LiveRun;
  /** The lifecycle's latest `end` or `error`, unless another attempt has begun since. */
  ending: Lifecycle | undefined;
  lostEvents = false;
  readonly #openRun: OpenRun;
  readonly #codeModeModels = new Set<string>();
  #attempt: Attempt | undefined;
  /** The same attempt, until a hook reports a model call of it or its steps are recorded. */
  #late: LateAttempt | undefined;
  #transcript: HostEvents['runtime_transcript'] | undefined;
  #attempts = 0;
  #isExcluded = false;
  #agentEnd: HostEvents['agent_end'] | undefined;
  /** Set from an attempt's `llm_output` until the next attempt. */
  #asks: TextOnlyAsks | undefined;
  /** The run's last output, where no hook reported it. */
  #lateOutput: Message | undefined;

  readonly #handlers: Handlers = {
    before_model_resolve: (_event, { modelProviderId: provider, modelId: model }) => {
      this.ending = undefined;
      this.run.resolveModel({ provider, model });
    },
    before_prompt_build: ({ messages }, { agentId, trigger, channel, workspaceDir }) => {
      this.#attempt?.close('error');
      const runtimeContext = { agentId, trigger, channel, workspaceDir };
      this.run.promptBuild({ messages: messages.filter(isMessage), runtimeContext });
    },
    before_agent_run: ({ prompt, senderId, senderIsOwner }) => {
      this.run.addFacts({ senderId, senderIsOwner });
      if (prompt !== undefined) this.run.announcePrompt(prompt);
    },
    llm_input: (input, context) => {
      this.#attempt?.close('error');
      this.ending = undefined;
      this.#agentEnd = undefined;
      this.#lateOutput = undefined;
      this.#attempts += 1;
      this.#attempt = new Attempt(this.run, this.#attempts, input);
      this.#late = new LateAttempt(this.run, this.#attempt, input, context);
      if (this.#transcript) this.#late.foundAt(this.#transcript);
      if (!CODE_MODE_PROMPT.test(input.systemPrompt ?? '')) return;
      this.#codeModeModels.add(`${input.provider}/${input.model}`);
      this.run.addFacts({ host: { codeModeModels: [...this.#codeModeModels] } });
    },
    model_call_started: ({ provider, model, api }) => {
      this.#late = undefined;
      this.#attempt?.callStarted({ provider, model, api });
    },
    model_call_ended: ({ durationMs }) => this.#attempt?.callEnded(durationMs),
    before_message_write: ({ message }) => {
      if (isMessage(message)) this.#attempt?.written(message);
    },
    before_tool_call: (event, { at }) => (this.#late?.calls ?? this.#attempt)?.toolBegan(event, at),
    after_tool_call: (event, { at }) => (this.#late?.calls ?? this.#attempt)?.toolEnded(event, at),
    tool_progress: (event, { at }) => this.#late?.calls.progressed(event, at),
    runtime_transcript: (place) => {
      this.#transcript = { ...this.#transcript, ...place };
      this.#late?.foundAt(this.#transcript);
    },
    agent_end: (event, { at }) => {
      this.#agentEnd = event;
      this.#late?.ended(event, at);
      this.#attempt?.sawTranscript(event.messages);
    },
    llm_output: (output) => {
      this.run.addFacts({ runtime: output.harnessId });
      this.#asks = new TextOnlyAsks();
      this.#late?.sawOutput(output);
    },
    excluded: () => {
      this.#isExcluded = true;
    },
    lifecycle: (event, { at }) => {
      this.#asks?.saw(event, at);
      if (!isEnding(event)) return;
      this.ending = event;
      this.#recordAsks();
    },
  };

  /** `openRun` is for the sub-agents that a runtime runs by itself. */
  constructor(run: LiveRun, openRun: OpenRun) {
    this.run = run;
    this.#openRun = openRun;
  }

  /** Reads the runtime's own transcript of the attempt, which must be over. Undefined if there is none left to read. */
  readTranscript(): Promise<void> | undefined {
    return this.#isExcluded ? undefined : this.#late?.read();
  }

  /** Whether the host has said that the attempt is over. Another may still follow. */
  get isBetweenAttempts(): boolean {
    return this.#agentEnd !== undefined;
  }

  /** Whether nothing can follow the ending: no fallback model, and no output that the steps must be read from. */
  get isOver(): boolean {
    if (this.#isExcluded) return true;
    if (!this.ending) return false;
    const { phase, aborted, executionSettled, fallbackExhaustedFailure } = this.ending;
    if (executionSettled === true || fallbackExhaustedFailure === true) return true;
    const isAnswered = this.#late ? this.#late.succeeded : this.#lastOutput?.stopReason === 'stop';
    return phase === 'end' && aborted !== true && isAnswered;
  }

  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HostContext): void {
    this.run.now = context.at;
    if (OPENING_EVENTS.has(name)) {
      this.#recordLateAttempt({ status: 'failed', error: this.#agentEnd?.error });
      if (name !== 'llm_input') this.#transcript = undefined;
      this.#recordAsks();
    }
    this.#handlers[name]?.(event, context);
  }

  /** For when the plugin stops: the recorder marks a run that has not ended as interrupted. */
  leave(): void {
    if (this.ending) {
      this.finish();
      return;
    }
    this.#recordLateAttempt({ status: 'interrupted' });
    this.#attempt?.flush();
  }

  finish(): void {
    if (!this.#isExcluded) this.#recordLateAttempt(this.#outcome());
    const outcome = this.#outcome();
    if (this.#isExcluded) this.#attempt?.flush();
    else this.#attempt?.close(outcome.status === 'aborted' ? 'aborted' : 'error', outcome.error);
    this.run.end(outcome);
  }

  get #lastOutput(): Message | undefined {
    return this.#lateOutput ?? this.#attempt?.lastOutput;
  }

  /** The lifecycle calls a time-out during a tool call a pause, as it does a turn that yields to its sub-agents. */
  get #wasStoppedInTool(): boolean {
    if (this.#lastOutput?.stopReason !== 'toolUse' || this.ending?.yielded === true) return false;
    if (this.ending?.livenessState !== 'paused') return false;
    return this.#agentEnd?.success === false || this.#attempt?.stoppedBetweenCalls === true;
  }

  #recordLateAttempt(outcome: Outcome): void {
    const late = this.#late;
    this.#late = undefined;
    if (!late) return;
    const recorded = late.record(this.#attempts, outcome, this.#openRun);
    this.#attempts = recorded.attempt;
    this.#lateOutput ??= recorded.lastOutput;
  }

  #recordAsks(): void {
    const asks = this.#asks;
    this.#asks = undefined;
    if (!asks?.wereMade || this.#late) return;
    this.#attempt?.close('error');
    const setting = { attempt: this.#attempts, toolFailed: this.#attempt?.lastCallsFailed === true };
    const outputs = asks.record(this.run, setting, this.ending);
    this.#attempts += outputs.length;
    this.#lateOutput = outputs.at(-1);
  }

  /** `agent_end` reports success after a provider's error, so it counts only when it reports a failure. */
  #outcome(): Outcome {
    const { phase, aborted, stopReason, error } = this.ending ?? {};
    const output = this.#lastOutput;
    if (this.#isExcluded && !phase) return { status: 'interrupted', error: EXCLUDED };
    if (this.lostEvents && !phase && !this.#agentEnd) return { status: 'interrupted', error: ENDING_LOST };
    if (aborted === true || stopReason === 'aborted' || output?.stopReason === 'aborted') {
      return { status: 'aborted', error: text(error) };
    }
    if (phase !== 'error' && this.#wasStoppedInTool) return { status: 'aborted', error: STOPPED_IN_TOOL };
    const failed = phase === 'error' || output?.stopReason === 'error' || (!phase && this.#agentEnd?.success === false);
    if (!failed) return { status: 'completed' };
    // The lifecycle has OpenClaw's rewording for the end user; the provider's own words say more.
    return { status: 'failed', error: text(output?.errorMessage) ?? text(error) ?? this.#agentEnd?.error };
  }
}
