/** A turn as another runtime's own transcript has it. Recording and importing both take this shape. */
import { type JsonObject, stringOf } from '../model/json.ts';
import type { Message } from '../model/message.ts';

/** A conversation, as its last message and the rest. Turns share their start, so a longer one costs only what it adds. */
export interface History {
  readonly message: Message;
  readonly earlier: History | undefined;
}

export function extended(history: History | undefined, messages: readonly Message[]): History | undefined {
  return messages.reduce<History | undefined>((earlier, message) => ({ message, earlier }), history);
}

/** Oldest first. */
export function messagesIn(history: History | undefined): Message[] {
  const messages: Message[] = [];
  for (let link = history; link; link = link.earlier) messages.push(link.message);
  return messages.reverse();
}

/** A call that another call made, such as a script. */
export interface NestedCall {
  id: string;
  name: string;
  args: unknown;
  result: unknown;
  isError?: boolean;
}

export interface RuntimeResult {
  /** The `toolResult` message that the model saw. */
  message: Message;
  at?: number;
  /** The tool ran with other arguments than the model's. */
  wasRewritten?: boolean;
  /** The arguments that the tool ran with, where the reader knows that they are not the model's. */
  executedArgs?: unknown;
  nested?: NestedCall[];
}

/** One model call, with the results of the tool calls that it asked for. Times are epoch milliseconds. */
export interface RuntimeStep {
  /** Each of these two stays as it was when left out. */
  systemPrompt?: string;
  tools?: unknown[];
  /** All that the model was given. Set on a turn's first step, and on one that begins another attempt, as after a compaction. */
  context?: History;
  /** Otherwise, what was added since the step before and its results. */
  newMessages?: Message[];
  requestedAt?: number;
  answeredAt?: number;
  /** The assistant message, with its `usage` and `model`. It has no `stopReason` while the call is unanswered. */
  output: Message;
  /** In the order in which they came. */
  results: RuntimeResult[];
}

export interface RuntimeTurn {
  /** The runtime's id for the turn. */
  id: string;
  startedAt: number;
  /** The conversation before the turn. */
  history: History | undefined;
  /** The user's message, which is in the first step's `context` too. */
  prompt: Message;
  steps: RuntimeStep[];
  /** Sentences for the user, such as what the transcript lacks. */
  notices: string[];
  /** The user stopped it. */
  wasAborted?: boolean;
}

export const timeOfRow = ({ timestamp }: JsonObject): number | undefined =>
  Date.parse(stringOf(timestamp) ?? '') || undefined;
