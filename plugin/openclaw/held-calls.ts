import { LRUCache } from 'lru-cache';
import type { HoldPort, Watch } from '../../src/host/contract.ts';
import {
  appliesToSession,
  MAX_PAUSE_MS,
  type PauseRecord,
  type Resolution,
  type Resumed,
  resumed,
  type Stop,
  stopsAt,
} from '../../src/model/breakpoint.ts';
import { CLAUDE_CODE } from '../../src/model/claude-code.ts';
import type { JsonObject } from '../../src/model/json.ts';
import { TOOL_SEARCH_WRAPPER } from '../../src/model/openclaw-results.ts';
import type { HookContext, LlmInput, ToolEvent } from './capture/host-events.ts';
import { nativeCallOf } from './claude-calls.ts';
import { CodexHolds, type HoldTerms } from './codex-holds.ts';
import { nestedIdPrefix } from './nested-id.ts';

const REMEMBERED_RUNS = 1000;
/** A hold ends this long before the host's own limit on the hook would block the call. */
const HOOK_MARGIN_MS = 2000;

export type HookAnswer = { params: Record<string, unknown> } | { block: true; blockReason: string } | undefined;

export interface CallContext {
  agentId?: string;
  sessionKey?: string;
  abortSignal?: AbortSignal;
}

/** `alias` is the call as the hook has it, where the model knows the tool by another name. Either stops it. */
type ToolStop = Stop & Partial<HoldTerms> & { toolName: string; alias?: Pick<Stop, 'toolName' | 'args'> };

/** The holds since a run's last model call. Times are from the monotonic clock. */
interface RunHolds {
  /** The host's watchdog counts from the run's last progress, so all of them share one limit. */
  deadline: number;
  waits: { from: number; to: number }[];
  /** `args` are the changed ones, where the host's `after_tool_call` will not have them. */
  records: Map<string, { pause: PauseRecord; args?: JsonObject }>;
}

/** Holds the tool calls of live runs at breakpoints. Every hold ends by itself, whatever becomes of the debugger's process. */
export class HeldCalls implements HoldPort {
  /** The time that the user's config allows the hook, if it sets one. */
  hookLimitMs: number | undefined;
  readonly codex = new CodexHolds();
  readonly #watches = new Set<Watch>();
  readonly #runs = new LRUCache<string, RunHolds>({ max: REMEMBERED_RUNS });
  /** A tool call's hook does not name the run's workspace, nor does the start of Codex name its session. */
  readonly #sessions = new LRUCache<string, Stop>({ max: REMEMBERED_RUNS });
  readonly #providers = new LRUCache<string, string>({ max: REMEMBERED_RUNS });
  #holdCount = 0;

  watch(watch: Watch): Promise<void> {
    return new Promise((resolve) => {
      if (watch.signal.aborted) return resolve();
      this.#watches.add(watch);
      watch.signal.addEventListener('abort', () => resolve(void this.#watches.delete(watch)));
      watch.onReady();
    });
  }

  /** Undefined, at once, unless a breakpoint matches. Never rejects, since the host would then block the call. */
  hold(runId: string, event: ToolEvent, context: CallContext): Promise<HookAnswer> | undefined {
    const terms = this.codex.termsOf(runId, event);
    // The hook fires again for the tool behind the wrapper.
    if (this.#watches.size === 0 || terms === 'pass' || event.toolName === TOOL_SEARCH_WRAPPER) return undefined;
    const isOnClaudeCode = this.#providers.get(runId) === CLAUDE_CODE;
    const native = isOnClaudeCode ? nativeCallOf(event) : undefined;
    const hooked = { toolName: event.toolName, args: event.params };
    const stop = {
      agentId: context.agentId,
      sessionKey: context.sessionKey,
      ...(native ? { toolName: native.toolName, args: native.args, alias: hooked } : hooked),
      workspaceDir: this.#sessions.get(runId)?.workspaceDir,
      ...terms,
    };
    const watch = this.#take(stop, []);
    if (!watch) return undefined;
    const run = this.#runs.get(runId) ?? { deadline: performance.now() + MAX_PAUSE_MS, waits: [], records: new Map() };
    this.#runs.set(runId, run);
    // No model call is reported on either, and the host counts each line that the program writes as progress.
    if ((isOnClaudeCode || terms) && run.waits.every(({ to }) => Number.isFinite(to)))
      run.deadline = performance.now() + MAX_PAUSE_MS;
    return this.#hold(watch, stop, runId, run, context.abortSignal).then(({ resolution, record }) => {
      const { args } = resolution;
      run.records.set(event.toolCallId ?? '', { pause: record, args: native && args });
      return answerOf({ ...resolution, args: args && (native?.forHook(args) ?? args) }, event.params);
    });
  }

  /** The end of a call that a breakpoint has blocked on Codex, for which no hook fires. */
  endOfBlocked(runId: string, event: ToolEvent, answer: HookAnswer): ToolEvent | undefined {
    if (!answer || !('block' in answer) || !this.codex.has(runId)) return undefined;
    return this.withPause(runId, { ...event, error: answer.blockReason });
  }

  runBegins({ runId, agentId, sessionKey, workspaceDir }: HookContext): void {
    if (runId !== undefined) this.#sessions.set(runId, { agentId, sessionKey, workspaceDir });
  }

  /** Whether a breakpoint on tool calls applies to the run's session now. */
  mayStop(runId: string): boolean {
    const session = this.#sessions.get(runId) ?? {};
    return this.#watches
      .values()
      .some(({ breakpoint }) => breakpoint.tool !== undefined && appliesToSession(breakpoint, session));
  }

  attemptBegan(runId: string, { provider, tools }: LlmInput): void {
    this.#providers.set(runId, provider);
    this.codex.attemptBegan(runId, tools);
  }

  modelCalled(runId: string): void {
    this.#runs.delete(runId);
  }

  /** Adds what was done at the call's pause, and takes the run's waits out of its time. */
  withPause(runId: string, event: ToolEvent): ToolEvent {
    const run = this.#runs.get(runId);
    if (!run) return event;
    const { toolCallId = '', durationMs } = event;
    const held = run.records.keys().find((id) => id === toolCallId || id.startsWith(nestedIdPrefix(toolCallId)));
    const { pause, args: params = event.params } = (held !== undefined && run.records.get(held)) || {};
    if (held !== undefined) run.records.delete(held);
    if (durationMs === undefined) return { ...event, pause, params };
    let waitedMs = 0;
    let countedTo = performance.now() - durationMs;
    for (const { from, to } of run.waits) {
      const end = Math.min(to, performance.now());
      waitedMs += Math.max(0, end - Math.max(from, countedTo));
      countedTo = Math.max(countedTo, end);
    }
    return { ...event, pause, params, durationMs: Math.max(0, Math.round(durationMs - waitedMs)) };
  }

  #take(stop: ToolStop, passed: readonly Watch[]): Watch | undefined {
    const stops = ({ breakpoint }: Watch): boolean =>
      stopsAt(breakpoint, stop) || (stop.alias !== undefined && stopsAt(breakpoint, { ...stop, ...stop.alias }));
    const watch = this.#watches.values().find((each) => !passed.includes(each) && stops(each));
    if (watch?.breakpoint.once) this.#watches.delete(watch);
    return watch;
  }

  /** When a breakpoint goes away during its hold, the next one that matches takes the call over. */
  async #hold(first: Watch, stop: ToolStop, runId: string, run: RunHolds, runSignal?: AbortSignal): Promise<Resumed> {
    const wait = { from: performance.now(), to: Number.POSITIVE_INFINITY };
    run.waits.push(wait);
    const deadline = Math.min(
      run.deadline,
      wait.from + (stop.limitMs ?? Number.POSITIVE_INFINITY),
      wait.from + (this.hookLimitMs ?? Number.POSITIVE_INFINITY) - HOOK_MARGIN_MS,
    );
    const watches = [first];
    for (let watch = first; ; watches.push(watch)) {
      const limitMs = Math.round(Math.max(0, Math.min(watch.breakpoint.pauseMs, deadline - performance.now())));
      const { resolution, isLate } = await this.#wait(watch, stop, runId, limitMs, runSignal);
      const next = resolution || isLate || runSignal?.aborted ? undefined : this.#take(stop, watches);
      if (!next) {
        wait.to = performance.now();
        // Where all have gone, as when the debugger died, one that blocks is enough.
        const blocks = (isLate ? [watch] : watches).some(({ breakpoint }) => breakpoint.onTimeout === 'block');
        // A call must not start in a run that was aborted while it waited.
        return resumed(blocks || runSignal?.aborted ? 'block' : 'continue', wait.to - wait.from, resolution);
      }
      watch = next;
    }
  }

  async #wait(
    watch: Watch,
    { toolName, args, fixedArgs }: ToolStop,
    runId: string,
    limitMs: number,
    runSignal: AbortSignal | undefined,
  ): Promise<{ resolution?: Resolution; isLate: boolean }> {
    this.#holdCount += 1;
    const call = { holdId: this.#holdCount, runId, toolName, args, fixedArgs, expiresAt: Date.now() + limitMs };

    const { promise: released, resolve } = Promise.withResolvers<undefined>();
    // An answer that came just before the end of its watch takes longer to get here, and must still count.
    const release = (): void => void setImmediate(resolve, undefined);
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      release();
    }, limitMs);
    const signals = [watch.signal, ...(runSignal ? [runSignal] : [])];
    for (const signal of signals) signal.addEventListener('abort', release);
    if (signals.some(({ aborted }) => aborted)) release();
    const answered = Promise.try(() => watch.onHeld(call)).catch(() => undefined);
    const resolution = await Promise.race([answered, released]);
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener('abort', release);
    if (!resolution) Promise.try(() => watch.onReleased(call.holdId)).catch(() => {});
    return { resolution: resolution ?? undefined, isLate };
  }
}

/** The host lays `params` over the model's, so one that the user took out has to be named. */
function answerOf({ args, block }: Resolution, asked: Record<string, unknown>): HookAnswer {
  if (block !== undefined) return { block: true, blockReason: block };
  return args && { params: { ...Object.fromEntries(Object.keys(asked).map((key) => [key, undefined])), ...args } };
}
