import type { BreakpointService } from '../breakpoints/service.ts';
import type { Host, HostPorts } from '../host/contract.ts';
import { isUserError, messageOf, UserError } from '../model/errors.ts';
import type { ForkConfig } from '../model/fork-config.ts';
import type { DebugRun } from '../model/run.ts';
import type { Snapshot } from '../model/workspace.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import type { Logger } from '../util/logger.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { DebugContextEngine } from './context-engine.ts';
import type { ForkEngine } from './fork-engine.ts';
import { checkHost } from './prepare/check-host.ts';
import { findTakenAnswer, lastFilesOf, replyOf, type TakenAnswer } from './prepare/parent-run.ts';
import { type ForkPlan, planAfterChange, planFork } from './prepare/plan.ts';
import { type PreparedFork, type PrepareOptions, prepare } from './prepare/prepare.ts';
import type { ReplayProvider } from './replay-provider.ts';
import type { ForkJob, ModelCallObserver } from './run/job.ts';
import { ForkLoop } from './run/loop.ts';
import { requireRoomForForks, StorageGuard } from './run/storage-guard.ts';
import { TimeLimit } from './run/time-limit.ts';
import { type ForkOutcome, ForkStop } from './stop.ts';

export const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;

export interface LauncherParts {
  store: CheckpointStore;
  forkEngine: ForkEngine;
  replayProvider: ReplayProvider;
  contextEngine: DebugContextEngine;
  host: Host;
  workspaces?: Workspaces;
  breakpoints?: BreakpointService;
  forkQuotaMb: number;
  logger: Logger;
}

interface PlannedFork {
  fork: PreparedFork;
  plan: ForkPlan;
}

interface LaunchOptions extends Pick<ForkJob, 'keepCopy'> {
  /** Throws if the caller may not have this done. */
  authorize(plan: ForkPlan): void;
  mayIsolate: boolean;
  /** Is called once, when the fork has been refused, or it and any fork that it was carried into have stopped. */
  onEnd?(): void;
  observer?: ModelCallObserver;
  overrides?: Partial<DebugRun>;
  /** The sub-agent's fork whose answer this one starts from, and the files that it left. */
  carriedFrom?: { run: DebugRun; files: Snapshot | undefined };
}

export interface LaunchedFork {
  run: DebugRun;
  stop(reason: ForkStop): void;
  /** Resolves once the fork has its final status. Never rejects. */
  ended: Promise<void>;
}

function clearedBy(plan: ForkPlan, { model, tools }: HostPorts): Pick<ForkJob, 'ports' | 'mayExecute'> {
  return {
    ports: {
      model: plan.callsModel || plan.readsWorkspace ? model : undefined,
      tools: plan.usesTools ? tools : undefined,
    },
    mayExecute: plan.executableTools.length > 0,
  };
}

/** Takes a fork from its config to its end: prepared, planned, cleared, run and cleaned up after. */
export class ForkLauncher {
  readonly #parts: LauncherParts;
  readonly #running = new Map<string, LaunchedFork>();
  readonly #starting = new Set<Promise<unknown>>();
  #closed = false;

  constructor(parts: LauncherParts) {
    this.#parts = parts;
  }

  running(runId: string): LaunchedFork | undefined {
    return this.#running.get(runId);
  }

  /** Under `intoParent` there are two forks, and the later turns are those of the parent's session. */
  async plan(
    config: ForkConfig,
    options?: PrepareOptions,
  ): Promise<{ own: PlannedFork; parent?: PlannedFork & TakenAnswer }> {
    const { store, host } = this.#parts;
    const planned = async (asked: ForkConfig, how?: PrepareOptions): Promise<PlannedFork> => {
      const fork = await prepare({ store, host }, asked, how);
      return { fork, plan: await planFork(fork) };
    };
    if (!config.intoParent) return { own: await planned(config, options) };
    const own = await planned({ ...config, laterTurns: undefined }, options);
    const taken = await findTakenAnswer(store.reader, own.fork.cut, config);
    const answer = "The sub-agent's new answer is not known yet.";
    return {
      own,
      parent: { ...taken, ...(await planned(taken.configWith(answer), { ...options, files: undefined })) },
    };
  }

  async launch(config: ForkConfig, options: LaunchOptions): Promise<LaunchedFork> {
    const holds: (() => void)[] = [];
    const release = (): void => {
      for (const letGo of holds.splice(0)) letGo();
    };
    const starting = this.#start(config, options, (runId) => holds.push(this.#parts.store.upkeep.hold(runId)), release);
    this.#starting.add(starting);
    try {
      return await starting;
    } catch (error) {
      release();
      options.onEnd?.();
      throw error;
    } finally {
      this.#starting.delete(starting);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#starting);
    const forks = [...this.#running.values()];
    for (const { stop } of forks)
      stop(new ForkStop('interrupted', 'shutdown', 'The service stopped before the fork ended.'));
    await Promise.all(forks.map((fork) => fork.ended));
  }

  async #start(
    config: ForkConfig,
    options: LaunchOptions,
    hold: (runId: string) => void,
    release: () => void,
  ): Promise<LaunchedFork> {
    const { store, forkEngine, host, forkQuotaMb } = this.#parts;
    const { authorize, mayIsolate, observer = {}, overrides, carriedFrom } = options;
    if (this.#closed) throw new UserError('UNAVAILABLE', 'The service is stopping.');
    const { own, parent } = await this.plan(config, { hold, mayIsolate, files: carriedFrom?.files });
    const both = parent ? [own, parent] : [own];
    for (const { plan } of both) authorize(plan);
    for (const { fork, plan } of both) await checkHost(host, fork, plan);
    await requireRoomForForks(store, forkQuotaMb);

    const { fork } = own;
    let { plan } = own;
    const run = await forkEngine.prepareFork(fork.config, {
      ...overrides,
      ...(fork.mixesAuthority && { host: undefined }),
    });
    const recording = forkEngine.recordingOf(run.runId);
    if (carriedFrom) recording.note({ carriedFrom: carriedFrom.run.runId });
    const controller = new AbortController();
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = config;
    const timeUp = new ForkStop('aborted', 'time_limit', `The fork reached its time limit of ${timeoutMs} ms.`);
    const limit = new TimeLimit(timeoutMs, () => controller.abort(timeUp));
    controller.signal.addEventListener('abort', () => limit.stop());
    const job: ForkJob = {
      runId: run.runId,
      fork,
      store,
      recording,
      storage: new StorageGuard(store, recording, forkQuotaMb),
      replayProvider: this.#parts.replayProvider,
      contextEngine: this.#parts.contextEngine,
      ...clearedBy(plan, host),
      async clearChange(change) {
        const wider = planAfterChange(fork, plan, change);
        await checkHost(host, fork, wider);
        plan = wider;
        Object.assign(job, clearedBy(plan, host));
      },
      breakpoints: overrides?.experimentId === undefined ? this.#parts.breakpoints : undefined,
      whilePaused: (pause) => limit.suspendedFor(pause),
      timeLeftMs: () => limit.leftMs,
      workspaces: this.#parts.workspaces,
      keepCopy: options.keepCopy,
      observer,
      doubts: carriedFrom?.run.fork,
      signal: controller.signal,
      stop: (reason) => controller.abort(reason),
    };
    const ended = this.#run(job, controller, options, parent).finally(release);
    const launched = { run, ended, stop: job.stop };
    this.#running.set(run.runId, launched);
    return launched;
  }

  async #run(
    job: ForkJob,
    controller: AbortController,
    options: LaunchOptions,
    parent: TakenAnswer | undefined,
  ): Promise<void> {
    const { forkEngine, store, logger } = this.#parts;
    const loop = new ForkLoop(job);
    let { onEnd } = options;
    let outcome: ForkOutcome;
    try {
      outcome = await loop.run();
      if (parent && outcome.status === 'completed') {
        onEnd = undefined;
        await this.#carry(job, parent, options);
      }
    } catch (error) {
      const cause: unknown = job.signal.aborted ? job.signal.reason : error;
      if (!(cause instanceof ForkStop) && !isUserError(cause))
        logger.warn(`The fork ${job.runId} failed: ${messageOf(cause)}`);
      outcome =
        cause instanceof ForkStop ? cause.outcome : { status: 'failed', reason: 'error', error: messageOf(cause) };
    }
    controller.abort();
    await loop
      .close()
      .catch((error: unknown) => logger.warn(`The fork ${job.runId} was not cleaned up: ${messageOf(error)}`));
    this.#running.delete(job.runId);
    onEnd?.();
    forkEngine.completeFork(job.runId, outcome);
    await store.writer.settled();
  }

  /** Starts the parent's fork with this one's answer. It takes over this one's place among the running forks. */
  async #carry(
    { runId, recording, store }: ForkJob,
    parent: TakenAnswer,
    { authorize, mayIsolate, onEnd }: LaunchOptions,
  ): Promise<void> {
    const read = async (): Promise<[ForkConfig, LaunchOptions['carriedFrom']]> => {
      const run = (await store.getRun(runId)) as DebugRun;
      const left = parent.hadItsFiles ? await lastFilesOf(store.reader, runId) : undefined;
      const files = left?.tree === parent.call.workspace?.tree ? undefined : left;
      return [parent.configWith(await replyOf(store.reader, run)), { run, files }];
    };
    const [config, carriedFrom] = await read().catch((error: unknown) => {
      onEnd?.();
      throw error;
    });
    const { run } = await this.launch(config, { authorize, mayIsolate, onEnd, carriedFrom });
    recording.note({ carriedInto: run.runId });
  }
}
