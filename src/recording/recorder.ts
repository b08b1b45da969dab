import { LRUCache } from 'lru-cache';
import { messageOf } from '../model/errors.ts';
import { liveRunId } from '../model/ids.ts';
import { defined, snapshot } from '../model/json.ts';
import { type DebugRun, factsOf, INTERRUPTED, type RunFacts } from '../model/run.ts';
import type { Logger } from '../util/logger.ts';
import { checkedEvent } from './event-checks.ts';
import type { CaptureHooks, RunEvent } from './events.ts';
import { type Exclusions, exclusionTest, type IsExcluded } from './exclusions.ts';
import type { RecorderMonitor } from './monitor.ts';
import { OpenRun } from './open-run.ts';
import { RunWriter } from './run-writer.ts';
import type { WriteSink } from './write.ts';

/** A host that never reports an end must not make the recorder grow for ever. */
const MAX_OPEN_RUNS = 1000;
const REMEMBERED_RUNS = 1000;
const MAX_LOGGED_FAULTS = 20;

/** All that the recorder needs of a store. */
export type RecordingSink = Pick<WriteSink, 'write' | 'has'>;

/** Stands between one run's writer and the store, to add the workspace's snapshots to its checkpoints. */
export interface TrackedRun extends Pick<WriteSink, 'write'> {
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
  /** False where the host's adapter counts its own events. */
  countEvents: boolean;
  logger: Logger;
}

interface KnownRun {
  /** The id in the store. Undefined for a run that is excluded. */
  storedId: string | undefined;
  host?: RunFacts['host'];
  /** Where the run's writes go. A tracker may hold them back, so facts go the same way and cannot overtake them. */
  tracked?: TrackedRun;
}

/** Sorts events into runs, and keeps every fault from the host. */
export class Recorder {
  readonly hooks: CaptureHooks;
  readonly #parts: RecorderParts;
  readonly #sink: RecordingSink;
  readonly #isExcluded: IsExcluded;
  readonly #open = new Map<string, OpenRun>();
  /** By the host's id: the open runs, and those that ended lately. */
  readonly #known = new LRUCache<string, KnownRun>({ max: MAX_OPEN_RUNS + REMEMBERED_RUNS });
  #closed = false;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
    this.#sink = parts.sink;
    this.#isExcluded = exclusionTest(parts.settings);
    this.hooks = {
      beforeAgentRun: this.#guard('before_agent_run', (event) => {
        const run = this.#start(event);
        this.#addFacts(event);
        if (event.prompt !== undefined) run?.announcePrompt(event.prompt);
      }),
      beforeModelResolve: this.#guard('before_model_resolve', (event) => this.#start(event)?.resolveModel(event)),
      beforePromptBuild: this.#guard('before_prompt_build', (event) => this.#start(event)?.promptBuild(event)),
      llmInput: this.#guard('llm_input', (event) => this.#start(event)?.modelCall(event)),
      llmOutput: this.#guard('llm_output', (event) => this.#continue(event)?.modelResult(event)),
      beforeToolCall: this.#guard('before_tool_call', (event) => this.#continue(event)?.toolCall(event)),
      afterToolCall: this.#guard('after_tool_call', (event) => this.#continue(event)?.toolResult(event)),
      agentEnd: this.#guard('agent_end', (event) => {
        const run = this.#continue(event);
        this.#open.delete(event.runId);
        run?.end(event);
      }),
      runFacts: this.#guard('run_facts', (event) => this.#addFacts(event)),
      notice: this.#guard('notice', ({ runId, text }) => this.#open.get(runId)?.addNotice(String(text))),
      eventLost: this.#guard('event_lost', ({ runId }) => this.#update(this.#known.get(runId), { incomplete: true })),
    };
  }

  /** The id in the store of a run that is open or has lately ended. */
  storedIdOf(hostRunId: string): string | undefined {
    return this.#known.get(hostRunId)?.storedId;
  }

  /** Closes the open runs as `interrupted`, and takes no more events. */
  close(): void {
    this.#closed = true;
    for (const runId of this.#open.keys()) this.#interrupt(runId);
  }

  #interrupt(runId: string): void {
    this.#open.get(runId)?.end({ runId, status: 'interrupted', error: INTERRUPTED });
    this.#open.delete(runId);
  }

  #guard<Event extends RunEvent>(hook: string, handle: (event: Event) => void): (event: Event) => void {
    return (given) => {
      if (this.#closed) return;
      try {
        if (this.#parts.countEvents) this.#parts.monitor.saw(hook);
        if (typeof given.runId !== 'string') throw new Error('the event has no runId');
        const { event, problems } = checkedEvent(given);
        const wasOpen = this.#open.get(event.runId);
        const tell = (run: OpenRun | undefined): void => {
          for (const problem of problems) run?.addNotice(`In ${hook}, ${problem}`);
        };
        tell(wasOpen);
        handle(event);
        if (!wasOpen) tell(this.#open.get(event.runId));
        for (const problem of problems) this.#fault('An event had a bad value.', `${hook}: ${problem}`);
      } catch (error) {
        this.#fault('An event was not recorded.', `${hook}: ${messageOf(error)}`);
        this.#open.get(given?.runId)?.writer.update({ incomplete: true });
      }
    };
  }

  #fault(headline: string, message: string): void {
    const { monitor, logger } = this.#parts;
    monitor.fault(message);
    if (monitor.faults <= MAX_LOGGED_FAULTS) logger.warn(`${headline} ${message}`);
  }

  /** For events that can begin a run. Hosts reuse ids, so one that has ended starts a new run. */
  #start(event: RunEvent): OpenRun | undefined {
    const known = this.#known.get(event.runId);
    const wasExcluded = known !== undefined && known.storedId === undefined;
    const namesItsSession = event.agentId !== undefined && event.sessionKey !== undefined;
    if (this.#isExcluded(event) || (wasExcluded && !namesItsSession)) {
      this.#interrupt(event.runId);
      this.#known.set(event.runId, { storedId: undefined });
      return undefined;
    }
    const open = this.#open.get(event.runId);
    if (open) return open;
    const sink = this.#sink;
    const base = liveRunId(event.runId);
    let runId = base;
    for (let n = 2; sink.has(runId) || runId === known?.storedId; n += 1) runId = `${base}~${n}`;
    const tracked = this.#parts.tracker?.track(runId, sink);
    const startedAt = event.at ?? Date.now();
    const writer = new RunWriter(tracked ?? sink, { runId, mode: 'live', status: 'running', startedAt });
    const run = new OpenRun(writer, startedAt);
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size >= MAX_OPEN_RUNS) this.#interrupt(oldest);
    this.#open.set(event.runId, run);
    this.#known.set(event.runId, { storedId: runId, tracked });
    this.#addFacts({ runId: event.runId, agentId: event.agentId, sessionKey: event.sessionKey });
    return run;
  }

  /** For events from the middle of a run. One that comes after the end is dropped. */
  #continue(event: RunEvent): OpenRun | undefined {
    if (this.#known.get(event.runId) || this.#open.has(event.runId)) return this.#open.get(event.runId);
    const run = this.#start(event);
    run?.writer.update({ incomplete: true });
    run?.addNotice('The recorder missed the start of this run.');
    return run;
  }

  #addFacts(event: RunEvent & RunFacts): void {
    const known = this.#known.get(event.runId);
    if (known?.storedId === undefined) return;
    const patch = snapshot(defined(factsOf(event)));
    if (patch.host) known.host = patch.host = { ...known.host, ...patch.host };
    const spawner = patch.spawnedByRunId;
    if (spawner !== undefined) patch.spawnedByRunId = this.#known.get(spawner)?.storedId ?? liveRunId(spawner);
    if (patch.workspaceDir !== undefined && this.#open.has(event.runId))
      known.tracked?.setWorkspaceDir(patch.workspaceDir);
    this.#update(known, patch);
  }

  #update(known: KnownRun | undefined, patch: Partial<DebugRun>): void {
    if (known?.storedId !== undefined) (known.tracked ?? this.#sink).write({ runId: known.storedId, patch });
  }
}
