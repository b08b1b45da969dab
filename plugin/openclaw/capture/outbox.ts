import type { CaptureHooks, RunEvent } from '../../../src/recording/events.ts';

type StepHook = 'llmInput' | 'llmOutput' | 'beforeToolCall' | 'afterToolCall';

/**
 * Passes one run's steps to the recorder, in order. Checkpoints cannot be amended, and OpenClaw tells some facts
 * about a step only later, so steps can be held back for a while. They keep their own times.
 */
export class Outbox {
  readonly #runId: string;
  readonly #hooks: CaptureHooks;
  readonly #now: () => number;
  readonly #waiting: (() => void)[] = [];
  readonly #holds = new Map<string, NodeJS.Timeout>();

  /** `now` gives the time of the host's event that is being handled. */
  constructor(runId: string, hooks: CaptureHooks, now: () => number) {
    this.#now = now;
    this.#runId = runId;
    this.#hooks = hooks;
  }

  /** What `fields` refers to is copied only when the step leaves, so it can be corrected until then. */
  send<Hook extends StepHook>(hook: Hook, fields: Omit<Parameters<CaptureHooks[Hook]>[0], 'runId'>): void {
    const event = { ...fields, runId: this.#runId, at: this.#now() };
    this.#waiting.push(() => (this.#hooks[hook] as (event: RunEvent) => void)(event));
    this.#flush();
  }

  /** Holds steps back until `reason` is released, or for `limitMs` from now. */
  hold(reason: string, limitMs: number): void {
    clearTimeout(this.#holds.get(reason));
    this.#holds.set(reason, setTimeout(() => this.release(reason), limitMs).unref());
  }

  holds(reason: string): boolean {
    return this.#holds.has(reason);
  }

  release(reason: string): void {
    clearTimeout(this.#holds.get(reason));
    this.#holds.delete(reason);
    this.#flush();
  }

  #flush(): void {
    if (this.#holds.size === 0) for (const emit of this.#waiting.splice(0)) emit();
  }
}
