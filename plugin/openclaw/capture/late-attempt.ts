import { messageOf } from '../../../src/model/errors.ts';
import { own } from '../../../src/model/json.ts';
import type { Message } from '../../../src/model/message.ts';
import { runtimeOf } from '../../../src/model/runtimes.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import { messagesIn, type RuntimeTurn } from '../../../src/runtimes/turn.ts';
import type { Attempt } from './attempt.ts';
import { coarseTurn } from './coarse-turn.ts';
import { HookedCalls } from './hooked-calls.ts';
import type { HostContext, HostEvents, LlmInput, LlmOutput, TranscriptPlace } from './host-events.ts';
import { type LateSetting, LateSteps, type Outcome } from './late-steps.ts';
import type { ReadTurn, ReportedTurn } from './reported-turn.ts';
import { TURN_READERS } from './turn-readers.ts';

/** Gives nothing for a run that is not to be recorded. */
export type OpenRun = (context: HostContext) => LiveRun | undefined;

const FROM_HOOKS =
  "So this record has only what OpenClaw's events tell. It lacks the single model calls and their token counts, and the " +
  "runtime's own prompt, tools and history.";
const STILL_AT_WORK = "The sub-agent had not finished when its parent's turn ended, and the rest is not recorded.";

function outcomeOfSubagent({ steps }: RuntimeTurn): Outcome {
  const { stopReason, errorMessage } = steps.at(-1)?.output ?? ({} as Message);
  if (stopReason === 'error') return { status: 'failed', error: String(errorMessage) };
  if (stopReason === undefined || stopReason === 'toolUse') return { status: 'interrupted', error: STILL_AT_WORK };
  return { status: stopReason === 'aborted' ? 'aborted' : 'completed' };
}

/** An attempt on a runtime that reports no model calls. Its hooks are gathered, and its steps recorded when it is over. */
export class LateAttempt {
  readonly calls: HookedCalls;
  readonly #run: LiveRun;
  readonly #attempt: Attempt;
  readonly #input: LlmInput;
  readonly #context: HostContext;
  #transcript: TranscriptPlace | undefined;
  #output: LlmOutput | undefined;
  #end: HostEvents['agent_end'] | undefined;
  #endedAt: number | undefined;
  #reading: Promise<void> | undefined;
  #read: ReadTurn | { missing: string } | undefined;

  constructor(run: LiveRun, attempt: Attempt, input: LlmInput, context: HostContext) {
    this.calls = new HookedCalls(run.files);
    this.#run = run;
    this.#attempt = attempt;
    this.#input = input;
    this.#context = context;
    // A command-line runtime stands in the provider's place.
    if (own(TURN_READERS, input.provider)) this.foundAt({ runtime: input.provider });
  }

  get succeeded(): boolean {
    return this.#end?.success === true && this.#output !== undefined;
  }

  foundAt(place: TranscriptPlace): void {
    if (place.runtime !== this.#transcript?.runtime) this.#run.addFacts({ runtime: place.runtime });
    this.#transcript = place;
  }

  sawOutput(output: LlmOutput): void {
    this.#output = output;
  }

  ended(end: HostEvents['agent_end'], at: number): void {
    this.#end = end;
    this.#close(at);
  }

  /** Starts to read the runtime's transcript. Undefined if it has none, or that was begun before. Never rejects. */
  read(): Promise<void> | undefined {
    const runtime = this.#runtime;
    const reader = own(TURN_READERS, runtime ?? '');
    if (!reader || this.#reading) return undefined;
    const failed = (error: unknown) => ({
      missing: `The transcript of ${runtimeOf(runtime).name} could not be read: ${messageOf(error)}.`,
    });
    this.#reading = Promise.try(reader, this.#reported())
      .catch(failed)
      .then((read) => {
        this.#read = read;
      });
    return this.#reading;
  }

  /** Takes the number of the attempt, and gives that of the last one: a compaction or a retry begins another. */
  record(attempt: number, outcome: Outcome, openRun: OpenRun): { attempt: number; lastOutput: Message | undefined } {
    const reported = this.#reported();
    const { startedAt, endedAt } = reported;
    const { provider, model } = this.#input;
    const setting = { calls: this.calls, model: { provider, model }, attempt, outcome, startedAt, endedAt };
    const steps = new LateSteps(this.#run, setting);
    const read = this.#read;
    const context = this.#attempt.unreportedContext;
    if (read && 'turn' in read) {
      steps.record(read.turn);
      for (const turn of read.subagents ?? []) this.#recordSubagent(turn, setting, openRun);
    } else if (context) {
      steps.record(coarseTurn(reported, context));
      if (steps.lastOutput) this.#run.addFacts({ coarse: true });
      if (read) this.#run.addNotice(`${read.missing} ${FROM_HOOKS}`);
    }
    return steps;
  }

  get #runtime(): string | undefined {
    return this.#transcript?.runtime ?? this.#output?.harnessId;
  }

  #close(at: number): number {
    if (this.#endedAt === undefined) this.calls.close(at);
    this.#endedAt ??= at;
    return this.#endedAt;
  }

  #reported(): ReportedTurn {
    return {
      context: this.#context,
      input: this.#input,
      output: this.#output,
      messages: this.#end?.messages ?? [],
      calls: this.calls.all,
      transcript: this.#transcript,
      startedAt: this.#context.at,
      endedAt: this.#close(Math.max(this.#run.now ?? 0, Date.now())),
      succeeded: this.succeeded,
    };
  }

  #recordSubagent(turn: RuntimeTurn, parent: LateSetting, openRun: OpenRun): void {
    const { runId, agentId, trigger, channel, workspaceDir, background } = this.#context;
    const { id, startedAt } = turn;
    const sessionKey = `agent:${agentId}:subagent:${id}`;
    const run = openRun({ runId: `${id}:${runId}`, agentId, sessionKey, at: startedAt });
    if (!run) return;
    run.addFacts({ trigger, channel, workspaceDir, background, runtime: this.#runtime, spawnedByRunId: runId });
    if (this.#run.files) run.files?.shareScansOf(this.#run.files);
    run.promptBuild({ at: startedAt, messages: messagesIn(turn.history) });
    const outcome = outcomeOfSubagent(turn);
    const steps = new LateSteps(run, { ...parent, attempt: 1, outcome, startedAt });
    steps.record(turn);
    run.end({ ...outcome, at: steps.endedAt });
  }
}
