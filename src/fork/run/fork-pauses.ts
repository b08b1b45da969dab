import { actionOf, type Resolution, type Resumed } from '../../model/breakpoint.ts';
import type { CallTarget } from '../../model/call-target.ts';
import { invalidInput } from '../../model/errors.ts';
import { refOf } from '../../recording/content.ts';
import type { DueCall } from '../prepare/fork-point.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';

/** Stops a fork at the breakpoints that match it, and after each step that the user takes. */
export class ForkPauses {
  readonly #job: ForkJob;
  readonly #out: ForkWriter;

  constructor(job: ForkJob, out: ForkWriter) {
    this.#job = job;
    this.#out = out;
    if (job.fork.config.step && job.options.experimentId === undefined) job.parts.breakpoints?.stepInto(job.runId);
  }

  /** What was decided for each call that was stopped. */
  async beforeTools(calls: readonly DueCall[]): Promise<Map<DueCall, Resumed>> {
    const decided = new Map<DueCall, Resumed>();
    for (const due of calls) {
      const outcome = await this.#pause(due.target);
      if (outcome) decided.set(due, outcome);
    }
    return decided;
  }

  beforeModel(): Promise<Resumed | undefined> {
    return this.#pause(undefined);
  }

  async #pause(target: CallTarget | undefined): Promise<Resumed | undefined> {
    const { runId, fork, parts, options, storage, lifetime } = this.#job;
    const { store, breakpoints } = parts;
    const { signal } = lifetime;
    if (!breakpoints || options.experimentId !== undefined) return undefined;
    const { agentId, sessionKey, workspaceDir } = fork.subject.facts;
    const stop = { agentId, sessionKey, toolName: target?.toolName, args: target?.args, workspaceDir };
    const breakpoint = breakpoints.hitInFork(runId, stop);
    if (!breakpoint) return undefined;
    const { context } = this.#out.writer;
    // An edit is not in the store until a checkpoint names it.
    store.writer.write({ runId, conversation: context.conversation, contents: context.system && [context.system] });
    await storage.flush();
    const admit = (resolution: Resolution): Promise<void> => this.#admit(resolution, context.conversation.length);
    const outcome = await lifetime.whilePaused(
      breakpoints.pauseFork(breakpoint, { ...stop, runId, context: refOf(context), admit, signal }),
    );
    signal.throwIfAborted();
    return outcome;
  }

  async #admit(resolution: Resolution, messageCount: number): Promise<void> {
    const stray = resolution.messages?.findIndex(({ index }) => index >= messageCount) ?? -1;
    if (stray >= 0) {
      const field = `messages.${stray}.index`;
      throw invalidInput(field, `the context has ${messageCount} messages, counted from 0`);
    }
    if (actionOf(resolution) !== 'continued') await this.#job.clearance.widenFor(resolution);
  }
}
