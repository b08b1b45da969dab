// Older hosts write the user's message again for each fallback, where a live recording has one run of several attempts.

import { type Message, textOf } from '../model/message.ts';

/** A fallback follows at once. The same words after a longer time come from the user, or from the next heartbeat. */
const MAX_DELAY_MS = 30_000;
const RETRY_PROMPT =
  /^(?:\[[^\]\n]{0,60}\] )?(?:\[Retry after the previous model attempt failed|Continue where you left off\. The previous model attempt failed)/;

export interface BrokenAttempt {
  prompt: Message;
  /** How it broke off. */
  status: 'failed' | 'aborted';
  /** The time from its end to the next user message. */
  delayMs: number;
  /** The host has noted another model since. */
  modelChanged: boolean;
}

/** Whether a user message is the host's next try at the attempt before it. */
export function isRetryOf(message: Message, { prompt, status, delayMs, modelChanged }: BrokenAttempt): boolean {
  const text = textOf(message);
  if (RETRY_PROMPT.test(text)) return true;
  // A timeout is written as an abort too, but only the host follows one with another model.
  return text === textOf(prompt) && delayMs <= MAX_DELAY_MS && (status === 'failed' || modelChanged);
}
