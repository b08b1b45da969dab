import { LRUCache } from 'lru-cache';
import { messageOf } from '../model/errors.ts';
import { liveRunId } from '../model/ids.ts';
import { INTERRUPTED } from '../model/run.ts';
import type { Logger } from '../util/logger.ts';
import { checkedEvent } from './event-checks.ts';
import type { CaptureHooks, RunEvent } from './events.ts';
import { type Exclusions, exclusionTest, type IsExcluded } from './exclusions.ts';
import { type CallWatch, LiveRun } from './live-run.ts';
import type { RecorderMonitor } from './monitor.ts';
import { RunWriter } from './run-writer.ts';
import type { WriteSink } from './write.ts';

/** A host that never reports an end must not make the recorder grow for ever. */
const MAX_OPEN_RUNS = 1000;
const REMEMBERED_RUNS = 1000;
const MAX_LOGGED_FAULTS = 20;

/** All that the recorder needs of a store. */
export type RecordingSink = Pick<WriteSink, 'write' | 'has'>;

/** Stands between one run's writer and the store, to add the workspace's snapshots to its checkpoints. */
export interface TrackedRun extends Pick<WriteSink, 'write'>, CallWatch {
  /** Settles when the scans under way are over. Undefined if there are none. */
  readonly pending: Promise<void> | undefined;
  setWorkspaceDir(dir: string): void;
}

export interface WorkspaceTracker {
  track(runId: string, sink: Pick<WriteSink, 'write'>): TrackedRun;
}

export interface RecorderParts {
  sink: RecordingSink;
  tracker?: WorkspaceTracker;
  settings: Exclusions;
  monitor: RecorderMonitor;
  logger: Logger;
}

interface KnownRun {
  /** Undefined for a run that is excluded. */
  run?: LiveRun;
  tracked?: TrackedRun;
}

/** Opens live runs. Its `hooks` are the library's way to them, which checks each value and keeps every fault from the caller. */
export class Recorder {
  readonly hooks: CaptureHooks;
  readonly #parts: RecorderParts;
  readonly #isExcluded: IsExcluded;
  readonly #open = new Map<string, LiveRun>();
  /** By the host's id: the open runs, and those that ended lately. */
  readonly #known = new LRUCache<string, KnownRun>({ max: MAX_OPEN_RUNS + REMEMBERED_RUNS });
  #closed = false;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
    this.#isExcluded = exclusionTest(parts.settings);
    this.hooks = {
      beforeAgentRun: this.#guard('before_agent_run', (event) => {
        const run = this.open(event);
        run?.addFacts(event);
        if (event.prompt !== undefined) run?.announcePrompt(event.prompt);
      }),
      beforeModelResolve: this.#guard('before_model_resolve', (event) => this.open(event)?.resolveModel(event)),
      beforePromptBuild: this.#guard('before_prompt_build', (event) => this.open(event)?.promptBuild(event)),
      llmInput: this.#guard('llm_input', (event) => this.open(event)?.modelCall(event)),
      llmOutput: this.#guard('llm_output', (event) => this.#continue(event)?.modelResult(event)),
      beforeToolCall: this.#guard('before_tool_call', (event) => this.#continue(event)?.toolCall(event)),
      afterToolCall: this.#guard('after_tool_call', (event) => this.#continue(event)?.toolResult(event)),
      agentEnd: this.#guard('agent_end', (event) => this.#continue(event)?.end(event)),
      runFacts: this.#guard('run_facts', (event) => this.find(event.runId)?.addFacts(event)),
      notice: this.#guard('notice', ({ runId, text }) => this.#open.get(runId)?.addNotice(String(text))),
      eventLost: this.#guard('event_lost', ({ runId }) => this.find(runId)?.markIncomplete()),
    };
  }

  /** The run that is open under the host's id, or a new one: hosts reuse ids. Undefined if the options exclude it. */
  open(event: RunEvent): LiveRun | undefined {
    const { runId: hostRunId, agentId, sessionKey, at: startedAt = Date.now() } = event;
    const { sink, tracker } = this.#parts;
    if (this.#closed) return undefined;
    const known = this.#known.get(hostRunId);
    const namesItsSession = agentId !== undefined && sessionKey !== undefined;
    if (this.#isExcluded(event) || (known && !known.run && !namesItsSession)) {
      this.#interrupt(hostRunId);
      this.#known.set(hostRunId, {});
      return undefined;
    }
    const open = this.#open.get(hostRunId);
    if (open) return open;
    const base = liveRunId(hostRunId);
    let runId = base;
    for (let n = 2; sink.has(runId) || runId === known?.run?.runId; n += 1) runId = `${base}~${n}`;
    const tracked = tracker?.track(runId, sink);
    const writer = new RunWriter(tracked ?? sink, { runId, mode: 'live', status: 'running', startedAt });
    const run = new LiveRun(writer, startedAt, {
      files: tracked,
      storedIdOf: (other) => this.storedIdOf(other) ?? liveRunId(other),
      setWorkspaceDir: (dir) => tracked?.setWorkspaceDir(dir),
      failed: (error) => {
        this.#fault('A step was not recorded.', messageOf(error));
        run.markIncomplete();
      },
      ended: () => this.#open.delete(hostRunId),
    });
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size >= MAX_OPEN_RUNS) this.#interrupt(oldest);
    this.#open.set(hostRunId, run);
    this.#known.set(hostRunId, { run, tracked });
    run.addFacts({ agentId, sessionKey });
    return run;
  }

  /** The id in the store of a run that is open or has lately ended. */
  storedIdOf(hostRunId: string): string | undefined {
    return this.find(hostRunId)?.runId;
  }

  /** A run that is open or has lately ended. */
  find(hostRunId: string): LiveRun | undefined {
    return this.#known.get(hostRunId)?.run;
  }

  get openRunIds(): string[] {
    return [...this.#open.keys()];
  }

  /** Settles when the scans of that run's workspace are over. Undefined if none is under way. */
  pendingScan(hostRunId: string): Promise<void> | undefined {
    return this.#known.get(hostRunId)?.tracked?.pending;
  }

  /** Closes the open runs as `interrupted`, and takes no more events. */
  close(): void {
    this.#closed = true;
    for (const runId of this.#open.keys()) this.#interrupt(runId);
  }

  #interrupt(runId: string): void {
    this.#open.get(runId)?.end({ status: 'interrupted', error: INTERRUPTED, at: Date.now() });
  }

  #guard<Event extends RunEvent>(hook: string, handle: (event: Event) => void): (event: Event) => void {
    return (given) => {
      if (this.#closed) return;
      try {
        this.#parts.monitor.saw(hook);
        if (typeof given.runId !== 'string') throw new Error('the event has no runId');
        const { event, problems } = checkedEvent(given);
        const wasOpen = this.#open.get(event.runId);
        const tell = (run: LiveRun | undefined): void => {
          for (const problem of problems) run?.addNotice(`In ${hook}, ${problem}`);
        };
        tell(wasOpen);
        handle(event);
        if (!wasOpen) tell(this.#open.get(event.runId));
        for (const problem of problems) this.#fault('An event had a bad value.', `${hook}: ${problem}`);
      } catch (error) {
        this.#fault('An event was not recorded.', `${hook}: ${messageOf(error)}`);
        this.#open.get(given?.runId)?.markIncomplete();
      }
    };
  }

  #fault(headline: string, message: string): void {
    const { monitor, logger } = this.#parts;
    monitor.fault(message);
    if (monitor.faults <= MAX_LOGGED_FAULTS) logger.warn(`${headline} ${message}`);
  }

  /** For events from the middle of a run. One that comes after the end is dropped. */
  #continue(event: RunEvent): LiveRun | undefined {
    if (this.#known.get(event.runId) || this.#open.has(event.runId)) return this.#open.get(event.runId);
    const run = this.open(event);
    run?.markIncomplete();
    run?.addNotice('The recorder missed the start of this run.');
    return run;
  }
}
