import type { ForkConfig } from '../model/fork-config.ts';
import { newForkId } from '../model/ids.ts';
import { defined, snapshot, toJson } from '../model/json.ts';
import type { DebugRun, ForkEndReason, ForkInfo, RunStatus } from '../model/run.ts';
import { RunWriter } from '../recording/run-writer.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import { findSource } from './prepare/cut.ts';
import { parseForkConfig } from './prepare/parse-config.ts';
import { forkFactsOf, isImported } from './subject.ts';

export interface ForkSession {
  forkRun: DebugRun;
  config: ForkConfig;
}

export interface ForkOutcome {
  status: Exclude<RunStatus, 'running'>;
  reason: ForkEndReason;
  error?: string;
}

interface OpenFork extends ForkSession {
  writer: RunWriter;
  info: ForkInfo;
}

const MAX_NOTED_LENGTH = 2000;
const CONTENT_KEYS = new Set(['result', 'args', 'text', 'userMessage']);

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
  async prepareFork(forkConfig: ForkConfig): Promise<DebugRun> {
    const config = snapshot(parseForkConfig(forkConfig));
    const { source } = await findSource(this.#store, config);
    const rootRunId = source.fork?.rootRunId ?? source.runId;
    const info: ForkInfo = { config: abridged(config), rootRunId, ...(isImported(source) && { ofImport: true }) };
    const forkRun: DebugRun = defined({
      ...{ runId: newForkId(), mode: 'fork', status: 'running', startedAt: Date.now(), parentRunId: source.runId },
      ...forkFactsOf(source, config),
      ...{ prompt: source.prompt, notices: source.notices, fork: info },
    });
    await this.#store.saveRun(forkRun);
    this.#open.set(forkRun.runId, {
      forkRun,
      config,
      info,
      writer: new RunWriter(this.#store.backend, snapshot(forkRun)),
    });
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
      { fork: { ...fork.info, endReason: outcome.reason } },
    );
  }

  /** @internal */
  recordingOf(runId: string): { writer: RunWriter; note(info: Partial<ForkInfo>): void } {
    const fork = this.#open.get(runId);
    if (!fork) throw new Error(`The fork ${runId} is not open.`);
    const note = (info: Partial<ForkInfo>): void => {
      fork.info = { ...fork.info, ...info };
      fork.writer.update({ fork: fork.info });
    };
    return { writer: fork.writer, note };
  }
}
