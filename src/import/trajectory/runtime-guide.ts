import { isRecord } from '../../model/json.ts';
import { isBrokenOff, type Message } from '../../model/message.ts';
import { type Loss, type LossyPart, lossIn } from '../loss.ts';
import type { Setup, Turn } from '../turn.ts';
import { listOf } from '../values.ts';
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
    const attempt = this.#attempts[this.#position];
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

  async finish(): Promise<void> {
    while (this.#position < this.#attempts.length) await this.nextAttempt();
    this.#turn.outcome = this.#attempts.at(-1)?.outcome ?? this.#turn.outcome;
  }

  /** A transcript leaves out a failed call when another attempt followed it, and the history goes on without it. */
  async #writeFailure(): Promise<void> {
    const attempt = this.#attempts[this.#position];
    if (!attempt?.callFailed || this.#failureIsWritten || attempt === this.#attempts.at(-1)) return;
    const { conversation } = this.#turn;
    const failure = { role: 'assistant', content: [], ...attempt.model, stopReason: 'error' };
    await this.#turn.output({ ...failure, errorMessage: attempt.outcome?.error }, attempt.outcome?.at);
    this.#turn.conversation = conversation;
  }
}
