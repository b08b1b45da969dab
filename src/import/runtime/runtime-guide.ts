import { isRecord } from '../../model/json.ts';
import { blocksOf, isBrokenOff, type Message, requestedCalls } from '../../model/message.ts';
import { type Loss, lossIn } from '../../model/openclaw-losses.ts';
import type { LossyPart } from '../messages.ts';
import type { Setup, Turn } from '../turn.ts';
import { listOf, nameOf } from '../values.ts';
import { type RuntimeCall, runtimeCalls } from './runtime-calls.ts';
import type { Attempt, RuntimeRun } from './runtime-runs.ts';

const WHOLLY_REPLACED = /^\[(Truncated|\w+ diagnostic JSON redacted)\]$/;
const UNMARKED_LOSS = 'OpenClaw removes keys such as "token" and "password" from a trajectory without leaving a mark.';

function setupOf(attempt: Attempt): Setup {
  const compiled = attempt.compiled?.() ?? {};
  const prompt = attempt.submitted?.().systemPrompt ?? compiled.systemPrompt;
  const offered = Array.isArray(compiled.providerVisibleTools) ? compiled.providerVisibleTools : compiled.tools;
  const tools = listOf(offered).filter((tool) => isRecord(tool) && typeof tool.name === 'string');
  const systemPrompt = typeof prompt === 'string' && !WHOLLY_REPLACED.test(prompt) ? prompt : undefined;
  const losses: [LossyPart, Loss | undefined][] = [
    ['systemPrompt', systemPrompt === undefined ? 'truncated' : lossIn(systemPrompt)],
    ['tools', Array.isArray(offered) ? lossIn(offered) : 'truncated'],
  ];
  return {
    systemPrompt,
    tools: tools.length > 0 ? tools : undefined,
    losses: losses.filter((entry): entry is [LossyPart, Loss] => entry[1] !== undefined),
  };
}

/** Adds what the runtime events know to a turn: each attempt's system prompt and tools, timings, and the ending. */
export class RuntimeGuide {
  readonly #attempts: Attempt[];
  readonly #turn: Turn;
  readonly #durations = new Map<unknown, number[]>();
  #position = -1;
  #failureIsWritten = false;

  constructor({ attempts }: RuntimeRun, turn: Turn) {
    this.#attempts = attempts;
    this.#turn = turn;
    turn.notice(UNMARKED_LOSS);
  }

  /** Moves on to the attempt that was under way at that time. */
  async advanceTo(at: number | undefined): Promise<void> {
    const isDue = (next: Attempt | undefined): boolean =>
      next !== undefined && (this.#position < 0 || next.startedAt <= (at ?? 0));
    while (isDue(this.#attempts[this.#position + 1])) await this.nextAttempt();
  }

  /** Takes the place of `Turn.output`. The calls of an output that broke off never started. */
  async output(output: Message, at: number | undefined): Promise<void> {
    this.#failureIsWritten = isBrokenOff(output.stopReason);
    await this.#turn.output(output, at, !this.#failureIsWritten);
  }

  async nextAttempt(contextLoss?: Loss): Promise<void> {
    await this.#writeFailure();
    this.#position += 1;
    const attempt = this.#attempt;
    if (!attempt) return;
    const setup = setupOf(attempt);
    if (contextLoss) setup.losses.push(['context', contextLoss]);
    this.#turn.endAttempt();
    this.#turn.setUp(setup);
    this.#failureIsWritten = false;
    if (attempt.cutOff)
      this.#turn.notice('The trajectory reached its size limit here, and OpenClaw stopped recording.');
    const starts = new Map<string, number>();
    for (const { id, isResult, at } of attempt.tools) {
      const start = starts.get(id);
      if (!isResult) starts.set(id, at);
      else if (start !== undefined)
        this.#durations.set(id, [...(this.#durations.get(id) ?? []), Math.max(0, at - start)]);
    }
  }

  durationOf(toolCallId: unknown): number | undefined {
    return this.#durations.get(toolCallId)?.shift();
  }

  /** OpenClaw strikes a call to an unknown tool from the stored output, and keeps its result. This puts it back. */
  withCallsFor(output: Message, results: (Message | undefined)[]): Message {
    const asked = new Set(requestedCalls(output).map(({ id }) => id));
    const struck = results.flatMap((result) => {
      const id = nameOf(result?.toolCallId) ?? '';
      const call = asked.has(id) ? undefined : this.#callOf(id);
      return call ? [{ type: 'toolCall', id, name: call.name, arguments: call.args }] : [];
    });
    return struck.length > 0 ? { ...output, content: [...blocksOf(output), ...struck] } : output;
  }

  /** A compaction follows an attempt that overflowed, whose last call had the longer context. */
  async beforeCompaction(at: number | undefined): Promise<void> {
    await this.advanceTo(at);
    if ((this.#attempt?.outcome?.at ?? Number.POSITIVE_INFINITY) <= (at ?? 0)) await this.#writeFailure();
  }

  async finish(): Promise<void> {
    while (this.#position < this.#attempts.length - 1) await this.nextAttempt();
    if (this.#attempt?.isClosed && this.#attempt.outcome?.status === 'aborted') await this.#writeAbort();
    if (this.#attempt?.isClosed) await this.#writeRefusal();
    this.#turn.outcome = this.#attempt?.outcome ?? this.#turn.outcome;
  }

  get #attempt(): Attempt | undefined {
    return this.#attempts[this.#position];
  }

  #callOf(id: string): RuntimeCall | undefined {
    return runtimeCalls(this.#attempt?.tools.filter((event) => event.id === id) ?? []).at(-1);
  }

  /** A transcript leaves out a failed call when another attempt followed it. */
  async #writeFailure(): Promise<void> {
    if (this.#attempt === this.#attempts.at(-1)) return;
    await (this.#attempt?.callFailed ? this.#writeBrokenCall('error') : this.#writeRefusal());
  }

  /** A request that was sent and refused leaves no output, only the attempt's error. */
  async #writeRefusal(): Promise<void> {
    const { submitted, outcome } = this.#attempt ?? {};
    const turn = this.#turn;
    const awaitsModel = !turn.isAnswered && turn.unansweredCallIds.length === 0 && !this.#failureIsWritten;
    if (!submitted || outcome?.status !== 'failed' || !awaitsModel) return;
    await this.#writeBrokenCall('error');
  }

  /** It also leaves out the step that an abort cut off. */
  async #writeAbort(): Promise<void> {
    const turn = this.#turn;
    const { conversation, unansweredCallIds } = turn;
    for (const id of unansweredCallIds) {
      const call = this.#callOf(id);
      if (call?.result) turn.result(call.result, call.endedAt, this.durationOf(id));
    }
    turn.conversation = conversation;
    if (unansweredCallIds.length === 0 && !turn.isAnswered && this.#attempt?.submitted) {
      await this.#writeBrokenCall('aborted');
    }
  }

  /** The history goes on without it, as the transcript's does. */
  async #writeBrokenCall(stopReason: string): Promise<void> {
    if (this.#failureIsWritten) return;
    const { model, outcome } = this.#attempt ?? {};
    const { conversation } = this.#turn;
    await this.output(
      { role: 'assistant', content: [], ...model, stopReason, errorMessage: outcome?.error },
      outcome?.at,
    );
    this.#turn.conversation = conversation;
  }
}
