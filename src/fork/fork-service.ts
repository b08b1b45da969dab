import { isUserError, messageOf, UserError } from '../model/errors.ts';
import type { ForkConfig } from '../model/fork-config.ts';
import type { DebugRun } from '../model/run.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import type { Logger } from '../util/logger.ts';
import type { ForkOutcome } from './fork-engine.ts';
import type { HostPorts } from './ports.ts';
import { type Cut, loadCut } from './prepare/cut.ts';
import { applyEdits, type EditedCut } from './prepare/edits.ts';
import { parseForkConfig } from './prepare/parse-config.ts';
import { describeEffects, type ForkPlan, planFork } from './prepare/plan.ts';
import { type ForkJob, ForkLoop, type ReplayParts } from './run/loop.ts';
import { ForkStop } from './stop.ts';
import { isImported, subjectOf } from './subject.ts';

export const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;

export interface ForkServiceParts extends ReplayParts {
  store: CheckpointStore;
  ports: HostPorts;
  maxConcurrentForks: number;
  logger: Logger;
}

interface Prepared {
  config: ForkConfig;
  cut: Cut;
  edited: EditedCut;
  plan: ForkPlan;
}

/** Plans, starts and stops forks, for REST and GraphQL alike. */
export class ForkService {
  readonly #parts: ForkServiceParts;
  readonly #running = new Map<string, { controller: AbortController; ended: Promise<void> }>();
  readonly #starting = new Set<Promise<unknown>>();
  #closed = false;

  constructor(parts: ForkServiceParts) {
    this.#parts = parts;
  }

  /** Runs nothing. `refusal` is why this service could not start a fork that is valid in itself. */
  async plan(input: unknown): Promise<{ plan: ForkPlan; refusal?: UserError }> {
    const prepared = await this.#prepare(parseForkConfig(input));
    try {
      await this.#checkHost(prepared);
      return { plan: prepared.plan };
    } catch (error) {
      if (!isUserError(error)) throw error;
      return { plan: prepared.plan, refusal: error };
    }
  }

  /** Gives the fork's run, which is then under way. A refused fork leaves nothing behind. */
  async start(input: unknown, caller: { mayCauseEffects: boolean }): Promise<DebugRun> {
    const config = parseForkConfig(input);
    const { maxConcurrentForks, store } = this.#parts;
    if (this.#closed) throw new UserError('UNAVAILABLE', 'The service is stopping.');
    if (this.#running.size + this.#starting.size >= maxConcurrentForks) {
      throw new UserError(
        'BUSY',
        `${maxConcurrentForks} forks are running already. Wait, cancel one, or raise maxConcurrentForks.`,
      );
    }
    const release = store.backend.retain(config.sourceRunId);
    const starting = this.#launch(config, caller.mayCauseEffects, release);
    this.#starting.add(starting);
    try {
      return await starting;
    } catch (error) {
      release();
      throw error;
    } finally {
      this.#starting.delete(starting);
    }
  }

  /** Resolves once the fork has its final status. */
  async cancel(runId: string): Promise<void> {
    const fork = this.#running.get(runId);
    if (!fork) {
      const run = await this.#parts.store.getRun(runId);
      if (!run) throw new UserError('NOT_FOUND', `There is no run "${runId}".`, 'runId');
      throw new UserError(
        'CONFLICT',
        run.mode === 'fork' ? `That fork has ended already, as ${run.status}.` : 'That run is not a fork.',
        'runId',
      );
    }
    fork.controller.abort(new ForkStop('aborted', 'cancelled', 'The fork was cancelled.'));
    await fork.ended;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#starting);
    const forks = [...this.#running.values()];
    for (const { controller } of forks)
      controller.abort(new ForkStop('interrupted', 'shutdown', 'The service stopped before the fork ended.'));
    await Promise.all(forks.map((fork) => fork.ended));
  }

  async #prepare(config: ForkConfig): Promise<Prepared> {
    const cut = await loadCut(this.#parts.store, config);
    if (config.agentId !== undefined && !isImported(cut.source) && config.agentId !== cut.source.agentId) {
      throw new UserError(
        'INVALID_INPUT',
        "agentId: a fork of a run recorded here keeps its source's agent",
        'agentId',
      );
    }
    const edited = applyEdits(cut, config.edits);
    return { config, cut, edited, plan: await planFork(cut, edited, config) };
  }

  async #checkHost({ config, cut, plan }: Prepared): Promise<void> {
    const { model, tools } = this.#parts.ports;
    const subject = subjectOf(cut, config);
    const noGateway = (field: string, need: string, remedy: string): UserError =>
      new UserError(
        'UNSUPPORTED',
        `${field}: ${need} needs an OpenClaw gateway, and this service runs without one; ${remedy}`,
        field,
      );
    if (plan.callsModel && !model) throw noGateway('modelOverride', 'a live model call', 'use the captured mode');
    if (plan.readsWorkspace && !model) throw noGateway('edits.systemPrompt', "today's system prompt", 'give the text');
    if (plan.executesTools && !tools)
      throw noGateway('toolPolicyMap', 'a real tool call', 'reuse, mock or forbid each tool');
    if (plan.hasEffects && subject.imported && subject.facts.agentId === undefined) {
      throw new UserError(
        'INVALID_INPUT',
        'agentId: name the local agent that lends this imported run its system prompt and tools',
        'agentId',
      );
    }
    if (plan.callsModel) await model?.resolve(subject, config.modelOverride?.ref);
    if (plan.executesTools) await tools?.check(subject);
  }

  async #launch(config: ForkConfig, mayCauseEffects: boolean, release: () => void): Promise<DebugRun> {
    const prepared = await this.#prepare(config);
    const { cut, edited, plan } = prepared;
    if (plan.hasEffects && !mayCauseEffects) throw new UserError('UNAUTHORIZED', describeEffects(plan));
    await this.#checkHost(prepared);
    const { forkEngine, store, ports } = this.#parts;
    const run = await forkEngine.prepareFork(config);
    const controller = new AbortController();
    // The loop gets only the ports that the plan declared, so no fault in it can cause an effect that was not cleared.
    const cleared = {
      model: plan.callsModel || plan.readsWorkspace ? ports.model : undefined,
      tools: plan.executesTools ? ports.tools : undefined,
    };
    const job = {
      runId: run.runId,
      backend: store.backend,
      config,
      cut,
      edited,
      ports: cleared,
      signal: controller.signal,
    };
    const ended = this.#run(job, controller).finally(release);
    this.#running.set(run.runId, { controller, ended });
    return run;
  }

  async #run(job: ForkJob, controller: AbortController): Promise<void> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = job.config;
    const timeUp = new ForkStop('aborted', 'time_limit', `The fork reached its time limit of ${timeoutMs} ms.`);
    const timer = setTimeout(() => controller.abort(timeUp), timeoutMs);
    const outcome = await new ForkLoop(this.#parts, job).run().catch((error: unknown): ForkOutcome => {
      const cause: unknown = job.signal.aborted ? job.signal.reason : error;
      if (cause instanceof ForkStop) return cause.outcome;
      if (!isUserError(cause)) this.#parts.logger.warn(`The fork ${job.runId} failed: ${messageOf(cause)}`);
      return { status: 'failed', reason: 'error', error: messageOf(cause) };
    });
    clearTimeout(timer);
    controller.abort();
    this.#running.delete(job.runId);
    this.#parts.forkEngine.completeFork(job.runId, outcome);
    await job.backend.settled();
  }
}
