import { LRUCache } from 'lru-cache';
import { isIncognitoSessionKey } from 'openclaw/plugin-sdk/routing';
import { messageOf } from '../../../src/model/errors.ts';
import type { CaptureHooks } from '../../../src/recording/events.ts';
import type { RecorderMonitor } from '../../../src/recording/monitor.ts';
import type { Logger } from '../../../src/util/logger.ts';
import type { Runtime } from '../host.ts';
import { isExecutorRun } from '../live.ts';
import { readSessionFacts } from '../session-facts.ts';
import type { HostContext, HostEventName, HostEvents } from './host-events.ts';
import { LiveRun } from './live-run.ts';

const OPENING_EVENTS = new Set<HostEventName>([
  'before_model_resolve',
  'before_prompt_build',
  'before_agent_run',
  'llm_input',
]);
/** How long an ending that a fallback may follow is held back. */
const FALLBACK_WAIT_MS = 3000;
/** How long to wait for an ending after the last attempt. A compaction between two attempts can take minutes. */
const SILENCE_LIMIT_MS = 10 * 60_000;
const REMEMBERED_RUNS = 1000;

interface Parts {
  hooks: CaptureHooks;
  runtime: Runtime;
  monitor: RecorderMonitor;
  logger: Logger;
}

/** Finds the run that each of the host's events belongs to, and decides when a run opens and ends. */
export class HostEventRouter {
  readonly #parts: Parts;
  readonly #runs = new Map<string, LiveRun>();
  /** `before_message_write` names only the session, which has one run at a time. */
  readonly #bySession = new Map<string, LiveRun>();
  readonly #timers = new Map<LiveRun, NodeJS.Timeout>();
  readonly #ended = new LRUCache<string, true>({ max: REMEMBERED_RUNS });
  /** Sub-agent runs that were announced before their first event. */
  readonly #spawnedBy = new LRUCache<string, string>({ max: REMEMBERED_RUNS });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Never throws: OpenClaw blocks the user's run when some hooks do. */
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HostContext): void {
    this.#guarded(name, () => {
      this.#parts.monitor.saw(name);
      if (!this.#parts.monitor.conversationAccess) return;
      if (name === 'subagent_spawned') return this.#link(context);
      const failed = name === 'lifecycle' && (event as HostEvents['lifecycle']).phase === 'error';
      const run = this.#find(name, context) ?? this.#open(name, failed, context);
      if (!run) return;
      if (name === 'llm_input') this.#attemptBegan(run, event as HostEvents['llm_input'], context);
      run.receive(name, event, context);
      this.#scheduleEnd(run);
    });
  }

  close(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const run of this.#runs.values()) this.#guarded('lifecycle', () => run.leave());
  }

  #find(name: HostEventName, { runId = '', sessionKey = '' }: HostContext): LiveRun | undefined {
    return name === 'before_message_write' ? this.#bySession.get(sessionKey) : this.#runs.get(runId);
  }

  #open(name: HostEventName, failed: boolean, context: HostContext): LiveRun | undefined {
    const { runId, agentId, sessionKey, sessionId, trigger, channel, senderId, workspaceDir } = context;
    if (!runId || isExecutorRun(runId) || runId.includes(':compaction:') || isIncognitoSessionKey(sessionKey)) return;
    // A run can fail before any hook. Without its session's key, it might be an incognito one.
    const failedEarly = failed && sessionKey !== undefined && !this.#ended.has(runId);
    if (!OPENING_EVENTS.has(name) && !failedEarly) return;

    const run = new LiveRun(runId, context, this.#parts.hooks);
    this.#runs.set(runId, run);
    const spawnedByRunId = this.#spawnedBy.get(runId);
    const facts = { agentId, sessionKey, sessionId, trigger, channel, senderId, workspaceDir, spawnedByRunId };
    this.#parts.hooks.beforeAgentRun({ runId, ...facts });
    return run;
  }

  #attemptBegan(run: LiveRun, { provider, model }: HostEvents['llm_input'], context: HostContext): void {
    if (context.sessionKey) this.#bySession.set(context.sessionKey, run);
    // This reads OpenClaw's database, so it waits until the hook has returned.
    setImmediate(() => {
      this.#guarded('llm_input', () => run.addFacts(readSessionFacts(this.#parts.runtime, context, provider, model)));
    });
  }

  #link({ runId, requesterSessionKey = '' }: HostContext): void {
    const spawnedByRunId = this.#bySession.get(requesterSessionKey)?.runId;
    if (!runId || !spawnedByRunId) return;
    this.#spawnedBy.set(runId, spawnedByRunId);
    if (this.#runs.has(runId) || this.#ended.has(runId)) this.#parts.hooks.runFacts({ runId, spawnedByRunId });
  }

  #scheduleEnd(run: LiveRun): void {
    clearTimeout(this.#timers.get(run));
    this.#timers.delete(run);
    if (run.isSettled) this.#finish(run);
    else if (run.ending || run.isBetweenAttempts) {
      const finish = () => this.#guarded('lifecycle', () => this.#finish(run));
      this.#timers.set(run, setTimeout(finish, run.ending ? FALLBACK_WAIT_MS : SILENCE_LIMIT_MS).unref());
    }
  }

  #finish(run: LiveRun): void {
    const { sessionKey = '' } = run.context;
    if (this.#bySession.get(sessionKey) === run) this.#bySession.delete(sessionKey);
    this.#timers.delete(run);
    this.#runs.delete(run.runId);
    this.#ended.set(run.runId, true);
    run.finish();
  }

  #guarded(name: HostEventName, work: () => void): void {
    try {
      work();
    } catch (error) {
      const message = `A ${name} event was not recorded: ${messageOf(error)}`;
      if (message !== this.#parts.monitor.lastFault) this.#parts.logger.error(message);
      this.#parts.monitor.fault(message);
    }
  }
}
