import { modelRefOf } from '../model/checkpoint.ts';
import { isUserError, UserError } from '../model/errors.ts';
import type { ForkConfig, ToolPolicy } from '../model/fork-config.ts';
import { noSuchRun } from '../model/no-such-run.ts';
import type { DebugRun } from '../model/run.ts';
import { ForkLauncher, type LauncherParts } from './launcher.ts';
import { EVERY_TOOL, executableTools, policyOf } from './policies.ts';
import { checkHost, markRefusals } from './prepare/check-host.ts';
import { parseForkConfig } from './prepare/parse-config.ts';
import { describeEffects, type ForkPlan } from './prepare/plan.ts';
import { unknownTools, warningsOf, workspaceWarningsOf } from './prepare/warnings.ts';
import type { ForkJob, ModelCallObserver } from './run/job.ts';
import { ForkStop } from './stop.ts';

export interface ForkServiceParts extends LauncherParts {
  maxConcurrentForks: number;
}

export interface Permission {
  mayCauseEffects: boolean;
}

export interface PlanReport {
  plan: ForkPlan;
  /** The policy for `*`, which the service chooses where the caller gave none. */
  defaultPolicy: ToolPolicy;
  /** The names and patterns in its policies that fit no tool of the run. */
  unknownTools: string[];
  /** Why this service could not start a fork that is valid in itself. */
  refusal?: UserError;
}

export interface TrialOptions extends ModelCallObserver, Pick<ForkJob, 'keepCopy'> {
  experimentId: string;
  signal: AbortSignal;
}

const cancelled = (): ForkStop => new ForkStop('aborted', 'cancelled', 'The fork was cancelled.');

/** Plans, starts and stops forks, for every front end. */
export class ForkService {
  readonly #parts: ForkServiceParts;
  readonly #launcher: ForkLauncher;
  /** The forks that count against `maxConcurrentForks`, from their request to their end. Trials do not. */
  #busy = 0;

  constructor(parts: ForkServiceParts) {
    this.#parts = parts;
    this.#launcher = new ForkLauncher(parts);
  }

  /** Runs nothing. */
  async plan(input: unknown, { mayCauseEffects }: Permission = { mayCauseEffects: false }): Promise<PlanReport> {
    const { host, workspaces } = this.#parts;
    const { own, parent } = await this.#launcher.plan(parseForkConfig(input), { mayIsolate: mayCauseEffects });
    let refusal: UserError | undefined;
    for (const { fork, plan } of parent ? [own, parent] : [own]) {
      try {
        const liveModel = await checkHost(host, fork, plan);
        if (liveModel && fork.config.modelOverride?.ref && (await host.model?.isUnlisted?.(liveModel))) {
          plan.warnings.push(
            `The gateway's config does not list the model "${modelRefOf(liveModel)}". Check its spelling.`,
          );
        }
        if (host.tools) await markRefusals(host.tools, fork, plan, liveModel);
      } catch (error) {
        if (!isUserError(error)) throw error;
        refusal ??= error;
      }
      plan.warnings.push(
        ...warningsOf(fork, plan),
        ...(await workspaceWarningsOf(workspaces, fork, plan, mayCauseEffects)),
      );
    }
    return {
      plan: parent ? joined(own.plan, parent.plan) : own.plan,
      defaultPolicy: policyOf(own.fork.config, EVERY_TOOL),
      unknownTools: unknownTools(own.fork),
      refusal,
    };
  }

  /** Gives the fork's run, which is then under way. A refused fork leaves nothing behind. */
  async start(input: unknown, { mayCauseEffects }: Permission): Promise<DebugRun> {
    const config = parseForkConfig(input);
    const { maxConcurrentForks } = this.#parts;
    if (this.#busy >= maxConcurrentForks) {
      const remedy = 'Wait, cancel one, or raise maxConcurrentForks.';
      throw new UserError('BUSY', `${maxConcurrentForks} forks are running already. ${remedy}`);
    }
    this.#busy += 1;
    const authorize = (plan: ForkPlan): void => {
      if (plan.hasEffects && !mayCauseEffects) throw new UserError('UNAUTHORIZED', describeEffects(plan));
    };
    const onEnd = (): void => {
      this.#busy -= 1;
    };
    return (await this.#launcher.launch(config, { authorize, mayIsolate: mayCauseEffects, onEnd })).run;
  }

  /** Runs one fork of an experiment to its end. The caller has the token, and bounds how many run at once. */
  async runTrial(input: ForkConfig, { experimentId, signal, keepCopy, ...observer }: TrialOptions): Promise<DebugRun> {
    const config = parseForkConfig(input);
    const [tool] = executableTools(config);
    if (tool !== undefined || config.intoParent) {
      const problem =
        tool === undefined ? 'a trial is a single fork' : `a trial has no real effects, and "${tool}" would really run`;
      const field = tool === undefined ? 'intoParent' : 'toolPolicyMap';
      throw new UserError('INVALID_INPUT', `${field}: ${problem}`, field);
    }
    signal.throwIfAborted();
    const trial = await this.#launcher.launch(config, {
      authorize: () => {},
      mayIsolate: true,
      keepCopy,
      observer,
      overrides: { experimentId },
    });
    const stop = (): void => trial.stop(cancelled());
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });
    await trial.ended;
    signal.removeEventListener('abort', stop);
    return (await this.#parts.store.getRun(trial.run.runId)) ?? trial.run;
  }

  /** Resolves once the fork has its final status. */
  async cancel(runId: string): Promise<void> {
    const running = this.#launcher.running(runId);
    if (running) {
      running.stop(cancelled());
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

  close(): Promise<void> {
    return this.#launcher.close();
  }
}

/** A sub-agent's fork and its parent's, as one plan. What the parent's does depends on the sub-agent's answer. */
function joined(own: ForkPlan, parent: ForkPlan): ForkPlan {
  return {
    calls: [...own.calls, ...parent.calls.map((call) => ({ ...call, certain: false }))],
    callsModel: own.callsModel || parent.callsModel,
    executableTools: [...new Set([...own.executableTools, ...parent.executableTools])],
    isolatesTools: own.isolatesTools || parent.isolatesTools,
    usesTools: own.usesTools || parent.usesTools,
    readsWorkspace: own.readsWorkspace,
    hasEffects: own.hasEffects || parent.hasEffects,
    warnings: [...new Set([...own.warnings, ...parent.warnings])],
  };
}
