import { invalidInput, noSuchRun, UserError } from '../model/errors.ts';
import type { ForkConfig, ResolvedAgent } from '../model/fork-config.ts';
import type { DebugRun } from '../model/run.ts';
import type { Snapshot } from '../model/workspace.ts';
import { changesAgent, resolveAgent, unchangedPrompt } from './agent/resolve.ts';
import type { LookupChoice } from './lookup-choices.ts';
import { executableTools } from './policies.ts';
import { checkHost } from './prepare/check-host.ts';
import { type CarriedAnswer, lastFilesOf, replyOf } from './prepare/parent-run.ts';
import { parseForkConfig } from './prepare/parse-config.ts';
import { describeEffects } from './prepare/plan.ts';
import { type PlanReport, planRequest, reportPlan } from './prepare/plan-request.ts';
import { prepare } from './prepare/prepare.ts';
import { checkLookups } from './prepare/tool-defaults.ts';
import type { ForkJob, ForkParts, RunOptions } from './run/job.ts';
import { openJob, runJob } from './run/run-fork.ts';
import { requireRoomForForks } from './run/storage-guard.ts';
import { ForkStop, untilAborted } from './stop.ts';

export interface Permission {
  mayCauseEffects: boolean;
}

export interface TrialOptions extends Omit<RunOptions, 'carriedFrom'> {
  experimentId: string;
  signal: AbortSignal;
}

interface StartOptions extends RunOptions {
  hasToken: boolean;
  /** The files to start from, in place of those at the fork point. */
  files?: Snapshot;
  resolved?: ResolvedAgent;
}

interface RunningFork {
  run: DebugRun;
  job: ForkJob;
  /** Resolves once the fork has its final status. Never rejects. */
  ended: Promise<void>;
}

/** Reading today's agent starts its MCP servers. */
const RESOLVE_LIMIT_MS = 2 * 60_000;

const cancelled = (): ForkStop => new ForkStop('aborted', 'cancelled', 'The fork was cancelled.');

/** The way to forks for every front end: it plans them, lets them in, and knows which are running. */
export class ForkService {
  readonly #parts: ForkParts & { maxConcurrentForks: number };
  readonly #starting = new Set<Promise<unknown>>();
  readonly #running = new Map<string, RunningFork>();
  /** The requests for single forks that are not yet running or refused. */
  #waiting = 0;
  readonly #closing = new AbortController();

  constructor(parts: ForkParts & { maxConcurrentForks: number }) {
    this.#parts = parts;
  }

  /** Runs nothing. */
  async plan(input: unknown, { mayCauseEffects }: Permission = { mayCauseEffects: false }): Promise<PlanReport> {
    return reportPlan(this.#parts, parseForkConfig(input), mayCauseEffects);
  }

  /** Gives the fork's run, which is then under way. A refused fork leaves nothing behind. */
  async start(input: unknown, { mayCauseEffects }: Permission): Promise<DebugRun> {
    const config = parseForkConfig(input);
    if (config.step && !mayCauseEffects)
      throw new UserError('UNAUTHORIZED', 'step: stepping through a fork needs the token', 'step');
    const { maxConcurrentForks } = this.#parts;
    const singleForks = [...this.#running.values()].filter(({ run }) => run.experimentId === undefined);
    if (this.#waiting + singleForks.length >= maxConcurrentForks) {
      const remedy = 'Wait, cancel one, or raise maxConcurrentForks.';
      throw new UserError('BUSY', `${maxConcurrentForks} forks are running already. ${remedy}`);
    }
    this.#waiting += 1;
    try {
      return (await this.#start(config, { hasToken: mayCauseEffects })).run;
    } finally {
      this.#waiting -= 1;
    }
  }

  /** Reads today's agent and the files to edit once, for trials that are all to get the same. The caller has the token. */
  async resolveAgent(input: ForkConfig, signal: AbortSignal): Promise<ResolvedAgent | undefined> {
    if (!changesAgent(input.edits)) return undefined;
    const config = { ...parseForkConfig(input), intoParent: undefined };
    return resolveAgent(this.#parts, await prepare(this.#parts, config, { hasToken: true }), signal);
  }

  /** The system prompt that such a fork gets, unless it is changed. The caller has the token. */
  async systemPromptOf(input: ForkConfig, signal: AbortSignal): Promise<string | undefined> {
    return unchangedPrompt(this.#parts, await prepare(this.#parts, parseForkConfig(input), { hasToken: true }), signal);
  }

  /** Runs one fork of an experiment to its end. The caller has the token, and bounds how many run at once. */
  async runTrial(input: ForkConfig, { signal, ...options }: TrialOptions): Promise<DebugRun> {
    const { resolved, ...edits } = input.edits ?? {};
    const config = parseForkConfig({ ...input, ...(input.edits && { edits }) });
    const [tool] = executableTools(config);
    if (tool !== undefined || config.intoParent) {
      const problem =
        tool === undefined ? 'a trial is a single fork' : `a trial has no real effects, and "${tool}" would really run`;
      const field = tool === undefined ? 'intoParent' : 'toolPolicyMap';
      throw invalidInput(field, problem);
    }
    signal.throwIfAborted();
    const { run, job, ended } = await this.#start(config, { ...options, resolved, hasToken: true });
    const stop = (): void => job.lifetime.stop(cancelled());
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });
    await ended;
    signal.removeEventListener('abort', stop);
    return (await this.#parts.store.getRun(run.runId)) ?? run;
  }

  /** Resolves once the fork has its final status. */
  async cancel(runId: string): Promise<void> {
    const running = this.#running.get(runId);
    if (running) {
      running.job.lifetime.stop(cancelled());
      return running.ended;
    }
    const { store, forkEngine } = this.#parts;
    const run = await store.getRun(runId);
    if (!run) throw noSuchRun(runId, 'runId');
    if (!run.fork) throw new UserError('CONFLICT', 'That run is not a fork.', 'runId');
    if (run.status !== 'running')
      throw new UserError('CONFLICT', `That fork has ended already, as ${run.status}.`, 'runId');
    // A program opened it with `prepareFork`, so there is no loop to stop.
    const { outcome } = cancelled();
    if (forkEngine.getForkSession(runId)) return forkEngine.completeFork(runId, outcome);
    const fork = { ...run.fork, endReason: outcome.reason };
    await store.updateRun(runId, { status: outcome.status, error: outcome.error, endedAt: Date.now(), fork });
  }

  lookupChoices(): Promise<LookupChoice[]> {
    return this.#parts.lookupChoices.all();
  }

  /** Remembers whether an agent's forks may call these tools for look-ups. With no `allowed`, it forgets that. */
  async chooseLookups(agentId: string, tools: readonly string[], allowed: boolean | undefined): Promise<void> {
    const { host, lookupChoices } = this.#parts;
    if (allowed) checkLookups(host.describeCall, tools, 'tools');
    await lookupChoices.set(agentId, tools, allowed);
  }

  async close(): Promise<void> {
    this.#closing.abort(new UserError('UNAVAILABLE', 'The service is stopping.'));
    const shutdown = new ForkStop('interrupted', 'shutdown', 'The service stopped before the fork ended.');
    const stopAll = (): Promise<void>[] =>
      [...this.#running.values()].map(({ job, ended }) => {
        job.lifetime.stop(shutdown);
        return ended;
      });
    // A fork that is still starting may wait for a gateway that has gone, and the others would meanwhile fail.
    const ending = stopAll();
    await Promise.allSettled(this.#starting);
    await Promise.all([...ending, ...stopAll()]);
  }

  /** The runs that the fork reads are kept from deletion until it is refused or has ended. */
  async #start(config: ForkConfig, options: StartOptions): Promise<RunningFork> {
    const releases: (() => void)[] = [];
    const release = (): void => {
      for (const letGo of releases) letGo();
    };
    const starting = this.#admit(config, options, (runId) => releases.push(this.#parts.store.upkeep.hold(runId)));
    this.#starting.add(starting);
    try {
      const running = await starting;
      return Object.assign(running, { ended: running.ended.finally(release) });
    } catch (error) {
      release();
      throw error;
    } finally {
      this.#starting.delete(starting);
    }
  }

  async #admit(config: ForkConfig, options: StartOptions, hold: (runId: string) => void): Promise<RunningFork> {
    const { store, host, forkQuotaMb } = this.#parts;
    const { hasToken, files } = options;
    this.#closing.signal.throwIfAborted();
    let request = await planRequest(this.#parts, config, { hold, hasToken, files, resolved: options.resolved });
    const withEffects = request.find(({ plan }) => plan.hasEffects);
    if (withEffects && !hasToken) throw new UserError('UNAUTHORIZED', describeEffects(withEffects.plan));
    if (changesAgent(config.edits) && !options.resolved) {
      const [{ fork, plan }] = request;
      await checkHost(host, fork, plan);
      const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(RESOLVE_LIMIT_MS)]);
      const resolved = await untilAborted(resolveAgent(this.#parts, fork, signal), signal);
      request = await planRequest(this.#parts, config, { hold, hasToken, files, resolved });
    }
    for (const { fork, plan } of request) await checkHost(host, fork, plan);
    await requireRoomForForks(store, forkQuotaMb);

    const [own, parent] = request;
    const { run, job } = await openJob(this.#parts, own, options);
    const outcome = runJob(job, async () => parent && this.#carry(job, parent, hasToken));
    const ended = outcome.then((ending) => {
      this.#running.delete(run.runId);
      this.#parts.forkEngine.completeFork(run.runId, ending);
      return store.writer.settled();
    });
    const running = { run, job, ended };
    this.#running.set(run.runId, running);
    return running;
  }

  /** Starts the fork of a sub-agent's parent, with the answer that the sub-agent's fork gave. */
  async #carry({ runId, recording }: ForkJob, parent: CarriedAnswer, hasToken: boolean): Promise<void> {
    const { store } = this.#parts;
    const carriedFrom = (await store.getRun(runId)) as DebugRun;
    const left = parent.hadItsFiles ? await lastFilesOf(store.reader, runId) : undefined;
    const files = left?.tree === parent.call.workspace?.tree ? undefined : left;
    const config = parent.configWith(await replyOf(store.reader, carriedFrom));
    const { run } = await this.#start(config, { hasToken, files, carriedFrom });
    recording.note({ carriedInto: run.runId });
  }
}
