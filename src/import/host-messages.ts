import { type Message, previewOf, textOf } from '../model/message.ts';
import type { Delivery } from '../model/run.ts';
import { isDeliveryMirror } from './messages.ts';

const MAX_DELIVERIES = 20;
const MAX_TEXT = 500;
/** What is sent later than this after a run's last step, such as a reminder, is none of that run's doing. */
const DELIVERY_DELAY_MS = 60_000;
const FAILURE = /^⚠️? (?:Agent failed|.{0,80}\b(?:error|failed|rate limit))/i;

/** Cuts between words, because an export cannot tell that the start of a secret is one. */
function shortened(text: string): string {
  if (text.length <= MAX_TEXT) return text;
  const start = previewOf(text, MAX_TEXT);
  const lastWord = start.search(/[!-~]*$/);
  return `${start.slice(0, lastWord)}…`;
}

/** What OpenClaw itself wrote into a turn. None of it is a step, but it can be all that a file has of the answer. */
export class HostMessages {
  readonly deliveries: Delivery[] = [];
  /** The first one since the model last spoke. */
  afterLastOutput: Message | undefined;

  add(message: Message, at: number, lastStep: { at: number; index: number; isPrompt: boolean }): void {
    const text = textOf(message);
    const isAwaited = lastStep.isPrompt && !this.afterLastOutput;
    if (!text || (!isAwaited && at - lastStep.at > DELIVERY_DELAY_MS)) return;
    this.afterLastOutput ??= message;
    if (isDeliveryMirror(message) && this.deliveries.length < MAX_DELIVERIES) {
      this.deliveries.push({ at, text: shortened(text), afterIndex: lastStep.index });
    }
  }

  get lastWords(): string | undefined {
    return this.afterLastOutput && shortened(textOf(this.afterLastOutput));
  }

  /** OpenClaw tells the user of a failure in a message that looks like any reply. */
  get reportsFailure(): boolean {
    return FAILURE.test(this.lastWords ?? '');
  }
}
