import type { ForkConfig } from '../model/fork-config.ts';
import { newForkId } from '../model/ids.ts';
import { defined, snapshot, toJson } from '../model/json.ts';
import type { DebugRun, ForkInfo } from '../model/run.ts';
import { RunWriter } from '../recording/run-writer.ts';
import type { Write, WriteSink } from '../recording/write.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import { findSource } from './prepare/fork-point.ts';
import { parseForkConfig } from './prepare/parse-config.ts';
import type { ForkOutcome } from './stop.ts';
import { forkFactsOf, isImported, rerunFromOf } from './subject.ts';

export interface ForkSession {
  forkRun: DebugRun;
  config: ForkConfig;
}

/** Where an open fork is written. */
export interface ForkRecording {
  writer: RunWriter;
  /** Adds to what the run says of the fork. */
  note(info: Partial<ForkInfo>): void;
  /** About how much content has been written. */
  bytes(): number;
}

interface OpenFork extends ForkSession, ForkRecording {
  info: ForkInfo;
}

const MAX_NOTED_LENGTH = 2000;
const CONTENT_KEYS = new Set(['result', 'args', 'text', 'append', 'userMessage']);

/** `run.json` is rewritten and listed often. A large mock or edit stands whole in the checkpoint that used it. */
function abridged(config: ForkConfig): ForkConfig {
  function abridge(this: unknown, key: string, value: unknown): unknown {
    const length = CONTENT_KEYS.has(key) || this === config.mockResults ? toJson(value).length : 0;
    return length > MAX_NOTED_LENGTH ? `[${length} characters]` : value;
  }
  return JSON.parse(JSON.stringify(config, abridge)) as ForkConfig;
}

/** Opens and closes the runs that are forks. */
export class ForkEngine {
  readonly #store: CheckpointStore;
  readonly #open = new Map<string, OpenFork>();

  constructor(store: CheckpointStore) {
    this.#store = store;
  }

  /** Stores the fork's run, as `running`. Throws a UserError, and stores nothing, if the config is not valid. */
  prepareFork(forkConfig: ForkConfig): Promise<DebugRun>;
  /** @internal `overrides` go into the run. */
  prepareFork(forkConfig: ForkConfig, overrides: Partial<DebugRun>): Promise<DebugRun>;
  async prepareFork(forkConfig: ForkConfig, overrides: Partial<DebugRun> = {}): Promise<DebugRun> {
    const config = snapshot(parseForkConfig(forkConfig));
    const { source } = await findSource(this.#store, config);
    const rootRunId = source.fork?.rootRunId ?? source.runId;
    const info: ForkInfo = defined({
      config: abridged(config),
      rootRunId,
      ofImport: isImported(source) || undefined,
      rerunFrom: rerunFromOf(source, config),
    });
    const forkRun = defined<DebugRun>({
      runId: newForkId(),
      mode: 'fork',
      status: 'running',
      startedAt: Date.now(),
      parentRunId: source.runId,
      ...forkFactsOf(source, config),
      prompt: source.prompt,
      notices: source.notices,
      noWorkspace: source.noWorkspace,
      fork: info,
      ...overrides,
    });
    await this.#store.saveRun(forkRun);
    this.#open.set(forkRun.runId, openFork(this.#store.writer, forkRun, config, info));
    return forkRun;
  }

  getForkSession(runId: string): ForkSession | undefined {
    const fork = this.#open.get(runId);
    return fork && { forkRun: fork.forkRun, config: fork.config };
  }

  /** Ends the fork, as `completed` unless told otherwise, and frees its session. */
  completeFork(runId: string, outcome: ForkOutcome = { status: 'completed', reason: 'finished' }): void {
    const fork = this.#open.get(runId);
    if (!fork) return;
    this.#open.delete(runId);
    const origin = outcome.reason === 'repeated_source' ? 'REPLAYED' : 'LIVE';
    fork.writer.end(
      outcome.status,
      { error: outcome.error, origin },
      { fork: { ...fork.info, waitingFor: undefined, endReason: outcome.reason } },
    );
  }

  /** @internal */
  recordingOf(runId: string): ForkRecording {
    const fork = this.#open.get(runId);
    if (!fork) throw new Error(`The fork ${runId} is not open.`);
    return fork;
  }
}

function openFork(sink: WriteSink, forkRun: DebugRun, config: ForkConfig, info: ForkInfo): OpenFork {
  let bytes = 0;
  const write = (change: Write): void => {
    bytes += change.bytes ?? 0;
    sink.write(change);
  };
  const fork: OpenFork = {
    forkRun,
    config,
    info,
    writer: new RunWriter({ write }, snapshot(forkRun)),
    note(more) {
      fork.info = { ...fork.info, ...more };
      fork.writer.update({ fork: fork.info });
    },
    bytes: () => bytes,
  };
  return fork;
}
