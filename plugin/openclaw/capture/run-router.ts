import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../src/model/errors.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import type { RecorderMonitor } from '../../../src/recording/monitor.ts';
import type { Logger } from '../../../src/util/logger.ts';
import { type HostContext, type HostEventName, type HostEvents, OPENING_EVENTS } from './host-events.ts';
import { RunReader } from './run-reader.ts';

/** How long an ending that a fallback may follow is held back. */
const FALLBACK_WAIT_MS = 3000;
/** How long to wait for an ending after the last attempt. A compaction between two attempts can take minutes. */
const SILENCE_LIMIT_MS = 10 * 60_000;
const REMEMBERED_RUNS = 1000;
const OWN_EVENTS: ReadonlySet<HostEventName> = new Set([
  'session_facts',
  'runtime_transcript',
  'tool_progress',
  'excluded',
]);

interface Parts {
  /** Gives nothing for a run that is not to be recorded. */
  openRun(context: HostContext): LiveRun | undefined;
  onRunEnded(): void;
  monitor: RecorderMonitor;
  logger: Logger;
}

/** The debugger's half of recording. It takes what `HostObserver` forwards, and decides when a run opens and ends. */
export class RunRouter {
  readonly #parts: Parts;
  readonly #readers = new Map<string, RunReader>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** The open runs, and those that ended lately, of which facts can still come. */
  readonly #runs = new LRUCache<string, LiveRun>({ max: REMEMBERED_RUNS });
  /** Sub-agent runs that were announced before their first event. */
  readonly #spawnedBy = new LRUCache<string, string>({ max: REMEMBERED_RUNS });

  /** The runs whose transcript is being read. Their events wait, to keep their order. */
  readonly #readings = new Map<string, { done: Promise<void>; waiting: (() => void)[] }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Never throws. */
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HostContext): void {
    const { runId, derivedFromRunId: spawnedByRunId } = context;
    this.#guarded(name, runId, () => {
      const { monitor } = this.#parts;
      if (!OWN_EVENTS.has(name)) monitor.saw(name);
      if (!monitor.conversationAccess) return;
      if (name === 'session_facts') return this.#runs.get(runId)?.addFacts(event as HostEvents['session_facts']);
      if (name === 'subagent_spawned') {
        this.#spawnedBy.set(runId, spawnedByRunId);
        return this.#runs.get(runId)?.addFacts({ spawnedByRunId });
      }
      const again = (): void => this.receive(name, event, context);
      if (this.#waitsForReading(runId, again, OPENING_EVENTS.has(name))) return;
      const failed = name === 'lifecycle' && (event as HostEvents['lifecycle']).phase === 'error';
      const opens = OPENING_EVENTS.has(name) || (failed && !this.#runs.has(runId));
      const reader = this.#readers.get(runId) ?? (opens ? this.#open(context) : undefined);
      if (!reader) return;
      reader.receive(name, event, context);
      this.#scheduleEnd(runId, reader);
    });
  }

  /** Says that an event of this run never arrived. That may have been its ending, so a long silence now ends it. */
  lost(runId: string): void {
    this.#guarded('lifecycle', runId, () => {
      this.#runs.get(runId)?.markIncomplete();
      const reader = this.#readers.get(runId);
      if (!reader) return;
      reader.lostEvents = true;
      this.#scheduleEnd(runId, reader);
    });
  }

  /** Lets go of the steps that are held back. The recorder then marks the runs that have not ended as interrupted. */
  async close(): Promise<void> {
    for (const runId of this.#readers.keys()) this.#waitsForReading(runId, () => {}, true);
    while (this.#readings.size > 0) await Promise.all(this.#readings.values().map(({ done }) => done));
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const [runId, reader] of this.#readers) this.#guarded('lifecycle', runId, () => reader.leave());
  }

  /** Puts `work` off while the run's transcript is being read. Where it `endsAttempt`, that reading has to begin first. */
  #waitsForReading(runId: string, work: () => void, endsAttempt: boolean): boolean {
    const started = endsAttempt && !this.#readings.has(runId) && this.#readers.get(runId)?.readTranscript();
    if (started) {
      clearTimeout(this.#timers.get(runId));
      const waiting: (() => void)[] = [];
      const done = started.then(() => {
        this.#readings.delete(runId);
        for (const next of waiting) this.#guarded('lifecycle', runId, next);
      });
      this.#readings.set(runId, { done, waiting });
    }
    return this.#readings.get(runId)?.waiting.push(work) !== undefined;
  }

  #open(context: HostContext): RunReader | undefined {
    const run = this.#parts.openRun(context);
    if (!run) return undefined;
    const { runId, sessionId, trigger, channel, senderId, workspaceDir, background, derivedFromRunId } = context;
    const spawnedByRunId = derivedFromRunId ?? this.#spawnedBy.get(runId);
    run.addFacts({ sessionId, trigger, channel, senderId, workspaceDir, background, spawnedByRunId });
    const reader = new RunReader(run, this.#parts.openRun);
    this.#runs.set(runId, run);
    this.#readers.set(runId, reader);
    return reader;
  }

  #scheduleEnd(runId: string, reader: RunReader): void {
    clearTimeout(this.#timers.get(runId));
    this.#timers.delete(runId);
    if (reader.isOver) this.#finish(runId, reader);
    else if (reader.ending || reader.isBetweenAttempts || reader.lostEvents) {
      const finish = () => this.#guarded('lifecycle', runId, () => this.#finish(runId, reader));
      this.#timers.set(runId, setTimeout(finish, reader.ending ? FALLBACK_WAIT_MS : SILENCE_LIMIT_MS).unref());
    }
  }

  #finish(runId: string, reader: RunReader): void {
    if (this.#readers.get(runId) !== reader) return;
    if (this.#waitsForReading(runId, () => this.#finish(runId, reader), true)) return;
    this.#timers.delete(runId);
    this.#readers.delete(runId);
    this.#runs.set(runId, reader.run);
    reader.finish();
    this.#parts.onRunEnded();
  }

  #guarded(name: HostEventName, runId: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      const message = `A ${name} event was not recorded: ${messageOf(error)}`;
      if (message !== this.#parts.monitor.lastFault) this.#parts.logger.error(message);
      this.#parts.monitor.fault(message);
      this.#runs.get(runId)?.markIncomplete();
    }
  }
}
