import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../src/model/errors.ts';
import type { CaptureHooks } from '../../../src/recording/events.ts';
import type { RecorderMonitor } from '../../../src/recording/monitor.ts';
import type { Logger } from '../../../src/util/logger.ts';
import { type HostContext, type HostEventName, type HostEvents, OPENING_EVENTS } from './host-events.ts';
import { RunTranslator } from './run-translator.ts';

/** How long an ending that a fallback may follow is held back. */
const FALLBACK_WAIT_MS = 3000;
/** How long to wait for an ending after the last attempt. A compaction between two attempts can take minutes. */
const SILENCE_LIMIT_MS = 10 * 60_000;
const REMEMBERED_RUNS = 1000;

interface Parts {
  hooks: CaptureHooks;
  monitor: RecorderMonitor;
  logger: Logger;
}

/** The debugger's half of recording. It takes what `HostObserver` forwards, and decides when a run opens and ends. */
export class RunRouter {
  readonly #parts: Parts;
  readonly #runs = new Map<string, RunTranslator>();
  readonly #timers = new Map<RunTranslator, NodeJS.Timeout>();
  readonly #ended = new LRUCache<string, true>({ max: REMEMBERED_RUNS });
  /** Sub-agent runs that were announced before their first event. */
  readonly #spawnedBy = new LRUCache<string, string>({ max: REMEMBERED_RUNS });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Never throws. */
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HostContext): void {
    this.#guarded(name, () => {
      const { hooks, monitor } = this.#parts;
      const { runId } = context;
      if (name !== 'session_facts' && name !== 'excluded') monitor.saw(name);
      if (!monitor.conversationAccess) return;
      if (name === 'subagent_spawned') return this.#link(context);
      if (name === 'session_facts') return hooks.runFacts({ ...(event as HostEvents['session_facts']), runId });
      const failed = name === 'lifecycle' && (event as HostEvents['lifecycle']).phase === 'error';
      const opens = OPENING_EVENTS.has(name) || (failed && !this.#ended.has(runId));
      const run = this.#runs.get(runId) ?? (opens ? this.#open(context) : undefined);
      if (!run) return;
      run.receive(name, event, context);
      this.#scheduleEnd(run);
    });
  }

  /** Says that an event of this run never arrived. That may have been its ending, so a long silence now ends it. */
  lost(runId: string): void {
    this.#parts.hooks.eventLost({ runId });
    const run = this.#runs.get(runId);
    if (!run) return;
    run.lostEvents = true;
    this.#guarded('lifecycle', () => this.#scheduleEnd(run));
  }

  /** Lets go of the steps that are held back. The recorder then marks the runs that have not ended as interrupted. */
  close(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const run of this.#runs.values()) this.#guarded('lifecycle', () => run.leave());
  }

  #open(context: HostContext): RunTranslator {
    const { runId } = context;
    const run = new RunTranslator(context, this.#parts.hooks);
    this.#runs.set(runId, run);
    this.#parts.hooks.beforeAgentRun({
      runId,
      at: context.at,
      agentId: context.agentId,
      sessionKey: context.sessionKey,
      sessionId: context.sessionId,
      trigger: context.trigger,
      channel: context.channel,
      senderId: context.senderId,
      workspaceDir: context.workspaceDir,
      background: context.background,
      spawnedByRunId: context.derivedFromRunId ?? this.#spawnedBy.get(runId),
    });
    return run;
  }

  #link({ runId, derivedFromRunId: spawnedByRunId }: HostContext): void {
    this.#spawnedBy.set(runId, spawnedByRunId);
    if (this.#runs.has(runId) || this.#ended.has(runId)) this.#parts.hooks.runFacts({ runId, spawnedByRunId });
  }

  #scheduleEnd(run: RunTranslator): void {
    clearTimeout(this.#timers.get(run));
    this.#timers.delete(run);
    if (run.isOver) this.#finish(run);
    else if (run.ending || run.isBetweenAttempts || run.lostEvents) {
      const finish = () => this.#guarded('lifecycle', () => this.#finish(run));
      this.#timers.set(run, setTimeout(finish, run.ending ? FALLBACK_WAIT_MS : SILENCE_LIMIT_MS).unref());
    }
  }

  #finish(run: RunTranslator): void {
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
