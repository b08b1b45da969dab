import type { Host, ModelPort, ToolPort } from '../../host/contract.ts';
import type { Resolution } from '../../model/breakpoint.ts';
import type { Answer } from '../answers/answer.ts';
import { checkHost } from '../prepare/check-host.ts';
import { type ForkPlan, planAfterChange } from '../prepare/plan.ts';
import type { PreparedFork } from '../prepare/prepare.ts';

/** Hands out only the ports that a fork's plan declared, so that no fault in the loop can cause an effect beyond it. */
export class Clearance {
  readonly #host: Host;
  readonly #fork: PreparedFork;
  #plan: ForkPlan;

  constructor(host: Host, fork: PreparedFork, plan: ForkPlan) {
    this.#host = host;
    this.#fork = fork;
    this.#plan = plan;
  }

  get model(): ModelPort | undefined {
    return this.#plan.callsModel ? this.#host.model : undefined;
  }

  get tools(): ToolPort | undefined {
    return this.#plan.usesTools ? this.#host.tools : undefined;
  }

  /** Whether the plan declared calls that run in this way. */
  allows(action: Answer['action']): boolean {
    const { executableTools, isolatesTools, lookups } = this.#plan;
    if (action === 'isolate') return this.tools !== undefined;
    // An isolated fork may ask the host about its tools.
    return action === 'look_up' ? lookups.length > 0 || isolatesTools : executableTools.length > 0;
  }

  /** Clears the fork for what a change at a pause can lead to, or throws a UserError. */
  async widenFor(change: Resolution): Promise<void> {
    const wider = planAfterChange(this.#fork, this.#plan, change);
    await checkHost(this.#host, this.#fork, wider);
    this.#plan = wider;
  }
}
