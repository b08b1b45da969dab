import type { ModelConfig } from '../model/checkpoint.ts';
import { defined } from '../model/json.ts';
import { isBrokenOff, textOf } from '../model/message.ts';
import { Content, Conversation } from '../recording/content.ts';
import type { History, RuntimeStep, RuntimeTurn } from '../runtimes/turn.ts';
import type { Identity, RunClaims, RunSink } from './format.ts';
import { modernised } from './messages.ts';
import { Turn, withTrigger } from './turn.ts';
import { timeOf } from './values.ts';

export const GAP = 'A damaged line of the file was skipped here, so a step may be missing.';

/** A file that is still growing may yet get the answer to a call and its retries, and stored steps are never rewritten. */
function settledSteps(steps: RuntimeStep[]): RuntimeStep[] {
  if (steps.at(-1)?.output.stopReason !== undefined) return steps;
  return steps.slice(0, steps.findLastIndex(({ output }) => output.stopReason && !isBrokenOff(output.stopReason)) + 1);
}

/** Writes the turns that were read from another runtime's transcript. Make one for each pass over a file. */
export class RuntimeTurns {
  readonly #sink: RunSink;
  readonly #conversations = new WeakMap<History, Conversation>();
  /** The latest system prompt and tools, which most turns share. */
  readonly #recurring = new Map<string, { value: unknown; content: Content }>();

  constructor(sink: RunSink) {
    this.#sink = sink;
  }

  /** `model` stands in for what an output does not say. */
  async write(
    read: RuntimeTurn,
    identity: Identity,
    claims: Omit<RunClaims, 'startedAt'>,
    model: Partial<ModelConfig>,
  ): Promise<void> {
    const startedAt = timeOf(read.startedAt) ?? 0;
    const facts = defined({ ...claims, startedAt, promptText: textOf(read.prompt) });
    const turn = new Turn(this.#sink, identity, withTrigger(facts, read.prompt));
    turn.model = model;
    turn.begin(this.#conversationOf(read.history));
    turn.setPrompt(read.prompt);
    for (const notice of read.notices) turn.notice(notice);
    const steps = settledSteps(read.steps);
    if (steps.length === 0) turn.add(read.prompt);
    for (const step of steps) await this.#step(turn, step);
    if (read.wasAborted) turn.outcome = { status: 'aborted' };
    await turn.close();
  }

  async #step(turn: Turn, step: RuntimeStep): Promise<void> {
    turn.setUpWith(this.#contentOf('system', step.systemPrompt), this.#contentOf('tools', step.tools));
    if (step.context) {
      turn.endAttempt();
      turn.conversation = this.#conversationOf(step.context);
    }
    for (const message of step.newMessages ?? []) turn.add(message);
    await turn.output(modernised(step.output), timeOf(step.answeredAt));
    for (const { message, at, nested = [] } of step.results) {
      for (const { id, name, args, ...outcome } of nested)
        turn.nested({
          parentToolCallId: message.toolCallId,
          toolCallId: id,
          toolName: name,
          input: args,
          ...outcome,
          timestamp: at,
        });
      turn.result(message, timeOf(at));
    }
    await this.#sink.pace();
  }

  #contentOf(part: string, value: unknown): Content | undefined {
    if (value === undefined) return undefined;
    const known = this.#recurring.get(part);
    const content = known?.value === value ? known.content : Content.of(value);
    this.#recurring.set(part, { value, content });
    return content;
  }

  #conversationOf(history: History | undefined): Conversation {
    const added: History[] = [];
    let known = history;
    for (; known && !this.#conversations.has(known); known = known.earlier) added.push(known);
    let conversation = (known && this.#conversations.get(known)) ?? Conversation.EMPTY;
    for (const link of added.reverse()) {
      conversation = conversation.with(Content.of(link.message));
      this.#conversations.set(link, conversation);
    }
    return conversation;
  }
}
