import { LRUCache } from 'lru-cache';
import { CODEX } from '../../src/model/codex.ts';
import { toolNameOf } from '../../src/model/openclaw-tools.ts';
import { runtimeOf } from '../../src/model/runtimes.ts';
import type { ToolEvent } from './capture/host-events.ts';

const REMEMBERED_RUNS = 1000;
const NATIVE_PAUSE_MS = runtimeOf(CODEX).maxNativePauseMs ?? 0;
/** Codex does not tell when the relay of a sub-agent's call started. On a busy machine that is seconds before the hook. */
const ASSUMED_START_MS = 4000;
/** OpenClaw fails a call to one of its own tools after this long, the pause included. A call can ask for another limit. */
const TOOL_LIMIT_MS = 90_000;
const SHARE_FOR_PAUSE = 0.5;
/** Codex puts the name of its namespace before that of an OpenClaw tool. */
const NAMESPACES = ['openclaw', 'openclaw_direct'];

const FIXED_ARGS = 'Codex blocks a call to one of its own tools if its arguments are changed';

/** What a runtime allows a breakpoint to do with one call. */
export interface HoldTerms {
  limitMs: number;
  /** Why the arguments cannot be changed. */
  fixedArgs?: string;
}

interface CodexRun {
  /** OpenClaw's tools. */
  tools: Set<string>;
  /** By the call's id, when Codex started the relay that it still waits for. Times are from the monotonic clock. */
  relays: Map<string, number>;
  /** The calls for which the hook has fired once, and whether they could be held then. */
  seen: Map<string, boolean>;
  slowestStartMs: number;
}

/**
 * For a breakpoint, Codex asks the hooks about every call through a relay, which is a process that it starts for the
 * purpose. The call is blocked if the relay answers late, or with other arguments. For a tool of OpenClaw's the hook
 * then fires once more, free of those limits, so such a call is held the second time.
 */
export class CodexHolds {
  readonly #tools = new LRUCache<string, string[]>({ max: REMEMBERED_RUNS });
  readonly #runs = new LRUCache<string, CodexRun>({ max: REMEMBERED_RUNS });

  /** An attempt begins, on a runtime that is not known yet. */
  attemptBegan(runId: string, tools: unknown[] = []): void {
    this.#runs.delete(runId);
    this.#tools.set(runId, tools.map(toolNameOf));
  }

  turnStarts(runId: string): void {
    const tools = new Set(this.#tools.get(runId));
    this.#runs.set(runId, { tools, relays: new Map(), seen: new Map(), slowestStartMs: 0 });
  }

  has(runId: string): boolean {
    return this.#runs.has(runId);
  }

  /** Takes an event of the stream `codex_app_server.hook`. Its id for the hook ends with the call's. */
  relayChanged(runId: string, { eventName, phase, hookRunId }: Record<string, unknown>): void {
    const relays = eventName === 'preToolUse' ? this.#runs.get(runId)?.relays : undefined;
    const callId = String(hookRunId).replace(/^.*?\.toml:/, '');
    if (phase === 'started') relays?.set(callId, performance.now());
    else relays?.delete(callId);
  }

  /** Ask at each `before_tool_call`. Undefined on any other runtime, and `pass` where the call must not be held now. */
  termsOf(runId: string, { toolCallId = '', toolName, params }: ToolEvent): HoldTerms | 'pass' | undefined {
    const run = this.#runs.get(runId);
    if (!run) return undefined;
    const wasHoldable = run.seen.get(toolCallId);
    const inGateway = { limitMs: SHARE_FOR_PAUSE * limitOf(params) };
    if (run.seen.delete(toolCallId)) return wasHoldable ? 'pass' : inGateway;

    const startedAt = run.relays.get(toolCallId);
    // A turn that began with no breakpoint has no relay.
    if (startedAt === undefined && run.slowestStartMs === 0 && run.tools.has(toolName)) return inGateway;
    const startMs =
      startedAt === undefined ? Math.max(ASSUMED_START_MS, 2 * run.slowestStartMs) : performance.now() - startedAt;
    if (startedAt !== undefined) run.slowestStartMs = Math.max(run.slowestStartMs, startMs);
    const comesAgain = run.tools.has(toolName)
      ? startedAt !== undefined
      : NAMESPACES.some((name) => toolName.startsWith(name) && run.tools.has(toolName.slice(name.length)));
    if (comesAgain || run.tools.has(toolName)) run.seen.set(toolCallId, !comesAgain);
    return comesAgain ? 'pass' : { limitMs: NATIVE_PAUSE_MS - startMs, fixedArgs: FIXED_ARGS };
  }
}

function limitOf({ timeoutMs }: ToolEvent['params']): number {
  return typeof timeoutMs === 'number' && timeoutMs > 0 ? Math.min(timeoutMs, TOOL_LIMIT_MS) : TOOL_LIMIT_MS;
}
