import { randomUUID } from 'node:crypto';
import type { HeldCall, HoldPort } from '../host/contract.ts';
import {
  actionOf,
  type Breakpoint,
  type Resolution,
  type Resumed,
  resumed,
  type Stop,
  stopsAt,
} from '../model/breakpoint.ts';
import type { ContextRef } from '../model/checkpoint.ts';
import { UserError } from '../model/errors.ts';
import { newBreakpoint, parseResolution } from './input.ts';

const MAX_BREAKPOINTS = 100;

/** A run that waits at a breakpoint. */
export interface Pause {
  id: string;
  /** Rises with each pause. */
  seq: number;
  breakpoint: Breakpoint;
  runId: string;
  inFork: boolean;
  /** The user stepped to here. */
  isStep?: boolean;
  /** Left out before a model call. */
  toolName?: string;
  args?: unknown;
  /** Why the arguments cannot be changed, where the runtime does not allow that. */
  fixedArgs?: string;
  /** In a fork. A live run's is that of its last checkpoint. */
  context?: ContextRef;
  startedAt: number;
  expiresAt: number;
}

/** What a fork brings to a pause. */
export interface ForkPauseRequest extends Stop {
  runId: string;
  context: ContextRef;
  signal: AbortSignal;
  /** Throws a UserError if the fork could not do this, and the pause then goes on. */
  admit(resolution: Resolution): Promise<void>;
}

interface OpenPause extends Pause {
  /** In a fork. The gateway matches live calls itself. */
  stop?: Stop;
  admit?: ForkPauseRequest['admit'];
  /** With no resolution, nobody decided. */
  end(resolution?: Resolution): void;
}

interface Entry {
  breakpoint: Breakpoint;
  /** It has expired or been hit its one time, and stays only for its pauses. */
  isSpent: boolean;
  /** The forks that are being stepped from it, which keep it from ending. */
  steppers: Set<string>;
  watch: AbortController;
}

export interface BreakpointParts {
  /** Absent with no gateway. */
  holds?: HoldPort;
  /** Undefined for a run that is not recorded. */
  storedIdOf(hostRunId: string): string | undefined;
}

/** The breakpoints and their pauses. They live in memory, so that none outlasts the service. */
export class BreakpointService {
  /** Rises with each change. */
  revision = 1;
  readonly #parts: BreakpointParts;
  readonly #entries = new Map<string, Entry>();
  readonly #pauses = new Map<string, OpenPause>();
  readonly #listeners = new Set<() => void>();
  #closed = false;

  constructor(parts: BreakpointParts) {
    this.#parts = parts;
  }

  get breakpoints(): Breakpoint[] {
    return [...this.#entries.values()]
      .filter(({ isSpent, steppers }) => !isSpent || steppers.size > 0)
      .map(({ breakpoint }) => breakpoint);
  }

  /** Oldest first. */
  get pauses(): Pause[] {
    return [...this.#pauses.values()];
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Resolves once the breakpoint is in force, in the gateway too. */
  async set(input: unknown): Promise<Breakpoint> {
    const breakpoint = newBreakpoint(input);
    const { holds } = this.#parts;
    if (this.#closed) throw new UserError('UNAVAILABLE', 'The service is stopping.');
    if (this.#entries.size >= MAX_BREAKPOINTS)
      throw new UserError('BUSY', `${MAX_BREAKPOINTS} breakpoints are set already.`);
    if (breakpoint.scope === 'live' && !holds) {
      throw new UserError('UNSUPPORTED', 'scope: this service runs without a gateway, so it has no live runs', 'scope');
    }
    const entry = { breakpoint, isSpent: false, steppers: new Set<string>(), watch: new AbortController() };
    this.#entries.set(breakpoint.id, entry);
    const expiry = setTimeout(() => this.#spend(entry), breakpoint.expiresAt - Date.now()).unref();
    entry.watch.signal.addEventListener('abort', () => clearTimeout(expiry));
    if (holds && breakpoint.scope !== 'forks' && breakpoint.tool !== undefined) await this.#watch(holds, entry);
    this.#changed();
    return breakpoint;
  }

  /** Its pauses end as if nobody had resumed them, unless another breakpoint stops the same call. */
  remove(id: string): void {
    if (!this.#entries.has(id))
      throw new UserError('NOT_FOUND', `id: there is no breakpoint "${id}"; it may have expired`, 'id');
    this.#drop(id);
  }

  async resume(pauseId: string, input: unknown): Promise<void> {
    const pause = this.#requirePause(pauseId);
    const place = !pause.inFork
      ? 'a live call'
      : pause.toolName === undefined
        ? "a fork's model call"
        : "a fork's tool call";
    const resolution = parseResolution(input, place);
    if (resolution.args && pause.fixedArgs !== undefined)
      throw new UserError('UNSUPPORTED', `args: ${pause.fixedArgs}; let it go on, or block it`, 'args');
    await pause.admit?.(resolution);
    // Only a plain "continue" ends the stepping.
    const step = resolution.step ?? (pause.isStep && actionOf(resolution) !== 'continued');
    this.#requirePause(pauseId).end(step ? { ...resolution, step } : resolution);
  }

  /** Stops a fork before its first call, as a step would. */
  stepInto(runId: string): void {
    const breakpoint = newBreakpoint({ modelCalls: true, scope: 'forks', once: true });
    const steppers = new Set([runId]);
    this.#entries.set(breakpoint.id, { breakpoint, isSpent: true, steppers, watch: new AbortController() });
    this.#changed();
  }

  /** The breakpoint that stops a fork here, if any. It costs next to nothing while none is set. */
  hitInFork(runId: string, stop: Stop): Breakpoint | undefined {
    const stepped = this.#entries.values().find(({ steppers }) => steppers.has(runId));
    if (stepped) return stepped.breakpoint;
    for (const entry of this.#entries.values()) {
      if (!entry.isSpent && entry.breakpoint.scope !== 'live' && stopsAt(entry.breakpoint, stop)) {
        if (entry.breakpoint.once) entry.isSpent = true;
        return entry.breakpoint;
      }
    }
    return undefined;
  }

  forkEnded(runId: string): void {
    for (const entry of this.#entries.values()) if (entry.steppers.delete(runId) && entry.isSpent) this.#spend(entry);
  }

  /** Resolves when the pause ends, however it does. */
  async pauseFork(
    breakpoint: Breakpoint,
    { runId, context, admit, signal, ...stop }: ForkPauseRequest,
  ): Promise<Resumed> {
    const startedAt = performance.now();
    const expiresAt = Date.now() + breakpoint.pauseMs;
    const { toolName, args } = stop;
    const isStep = this.#entries.get(breakpoint.id)?.steppers.has(runId);
    const fields = { breakpoint, runId, inFork: true, isStep, toolName, args, stop, context, expiresAt, admit };
    const { pause, ended } = this.#open(fields);
    const giveUp = (): void => pause.end();
    const timer = setTimeout(giveUp, breakpoint.pauseMs);
    signal.addEventListener('abort', giveUp);
    if (signal.aborted || !this.#entries.has(breakpoint.id)) giveUp();
    const resolution = await ended;
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    return resumed(
      toolName === undefined ? 'continue' : pause.breakpoint.onTimeout,
      performance.now() - startedAt,
      resolution,
    );
  }

  close(): void {
    this.#closed = true;
    for (const id of [...this.#entries.keys()]) this.#drop(id);
  }

  #watch(holds: HoldPort, entry: Entry): Promise<void> {
    const { breakpoint, watch } = entry;
    const ends = new Map<number, () => void>();
    const onHeld = async ({
      holdId,
      runId: hostRunId,
      toolName,
      args,
      fixedArgs,
      expiresAt,
    }: HeldCall): Promise<Resolution | undefined> => {
      if (watch.signal.aborted) return undefined;
      // A fork may have used it up while the gateway was not yet told.
      if (entry.isSpent) return {};
      if (breakpoint.once) entry.isSpent = true;
      const runId = this.#parts.storedIdOf(hostRunId) ?? hostRunId;
      const { pause, ended } = this.#open({ breakpoint, runId, inFork: false, toolName, args, fixedArgs, expiresAt });
      ends.set(holdId, pause.end);
      return ended.finally(() => ends.delete(holdId));
    };
    return new Promise((onReady, reject) => {
      const onReleased = (holdId: number): void => ends.get(holdId)?.();
      holds
        .watch({ breakpoint, onReady, onHeld, onReleased, signal: watch.signal })
        .then(onReady, reject)
        .finally(() => this.#drop(breakpoint.id));
    });
  }

  #open(fields: Omit<OpenPause, 'id' | 'seq' | 'startedAt' | 'end'>): {
    pause: OpenPause;
    ended: Promise<Resolution | undefined>;
  } {
    const { promise: ended, resolve } = Promise.withResolvers<Resolution | undefined>();
    const id = `pause-${randomUUID().slice(0, 8)}`;
    const end = (resolution?: Resolution): void => {
      if (!this.#pauses.delete(id)) return;
      resolve(resolution);
      const entry = this.#entries.get(pause.breakpoint.id);
      if (resolution?.step) entry?.steppers.add(fields.runId);
      else entry?.steppers.delete(fields.runId);
      // The answer has to reach the gateway before the end of the watch does.
      if (entry?.isSpent) setImmediate(() => this.#spend(entry));
      this.#changed();
    };
    const pause: OpenPause = { ...fields, id, seq: this.revision + 1, startedAt: Date.now(), end };
    this.#pauses.set(id, pause);
    this.#changed();
    return { pause, ended };
  }

  #requirePause(id: string): OpenPause {
    const pause = this.#pauses.get(id);
    if (pause) return pause;
    throw new UserError('NOT_FOUND', `pauseId: there is no pause "${id}"; it may have ended already`, 'pauseId');
  }

  #spend(entry: Entry): void {
    entry.isSpent = true;
    const isInUse =
      entry.steppers.size > 0 || this.#pauses.values().some((pause) => pause.breakpoint === entry.breakpoint);
    if (isInUse) this.#changed();
    else this.#drop(entry.breakpoint.id);
  }

  #drop(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    for (const pause of [...this.#pauses.values()]) if (pause.breakpoint === entry.breakpoint) this.#handOn(pause);
    entry.watch.abort();
    this.#changed();
  }

  /** Gives a pause whose breakpoint is gone to another that stops the same call, or else ends it. */
  #handOn(pause: OpenPause): void {
    const breakpoint = pause.stop && !this.#closed ? this.hitInFork(pause.runId, pause.stop) : undefined;
    if (breakpoint) Object.assign(pause, { breakpoint, isStep: false, seq: this.revision + 1 });
    else pause.end();
  }

  #changed(): void {
    this.revision += 1;
    for (const listener of this.#listeners) listener();
  }
}
