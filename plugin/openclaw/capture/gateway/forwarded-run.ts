import { isRecord } from '../../../../src/model/json.ts';
import { type HostContext, type HostEventName, type HostEvents, OPENING_EVENTS } from '../host-events.ts';
import { eventFields } from './fields.ts';

/** The two clocks drift apart a little by themselves. */
const CLOCK_TOLERANCE_MS = 1000;

const timeOfOutput = (message: unknown): unknown =>
  isRecord(message) && message.role === 'assistant' ? message.timestamp : undefined;

/** The little that the gateway's side remembers of a run whose events it forwards. */
export class ForwardedRun {
  /** That of the latest attempt. The lifecycle's events come with less. */
  context: HostContext | undefined;
  /** When the host began a model call that no hook reports, by the wall clock. */
  askedAgainAt: number | undefined;
  #attemptIsOver = false;
  #historyEnd: unknown;
  #wallAtTickZero = Date.now() - performance.now();

  /** The time, which goes on rising within the run if the clock is set back. */
  now(): number {
    const [wall, tick] = [Date.now(), performance.now()];
    const expected = Math.round(this.#wallAtTickZero + tick);
    if (wall < expected - CLOCK_TOLERANCE_MS) return expected;
    this.#wallAtTickZero = wall - tick;
    return wall;
  }

  /** Notes the event, and gives the part of it that is worth forwarding. */
  take<Name extends HostEventName>(name: Name, event: HostEvents[Name]): HostEvents[Name] {
    const fields = eventFields(name, event);
    if (OPENING_EVENTS.has(name)) {
      this.#attemptIsOver = false;
      this.askedAgainAt = undefined;
    }
    if (name === 'llm_output') this.#attemptIsOver = true;
    if (this.#attemptIsOver && 'phase' in fields && fields.phase === 'start') this.askedAgainAt ??= Date.now();
    if ('historyMessages' in fields) this.#historyEnd = timeOfOutput(fields.historyMessages.findLast(timeOfOutput));
    return name === 'agent_end' && 'messages' in fields
      ? { ...fields, messages: this.#sinceHistory(fields.messages) }
      : fields;
  }

  /** `agent_end` repeats the whole conversation, of which only the attempt's own part is read. */
  #sinceHistory(transcript: unknown[]): unknown[] {
    if (this.#historyEnd === undefined) return transcript;
    return transcript.slice(transcript.findIndex((message) => timeOfOutput(message) === this.#historyEnd) + 1);
  }
}
