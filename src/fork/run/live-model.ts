import type { ModelPort } from '../../host/contract.ts';
import type { Checkpoint, ModelConfig } from '../../model/checkpoint.ts';
import type { Message } from '../../model/message.ts';
import { withListedDescriptions } from '../../model/openclaw-system-prompt.ts';
import { toolNameOf, withDescriptions } from '../../model/openclaw-tools.ts';
import { isSkillFile } from '../../model/openclaw-workspace.ts';
import { type Content, refOf } from '../../recording/content.ts';
import { expandContext, lostContent } from '../../store/reading.ts';
import { borrowAgent } from '../agent/borrowed-agent.ts';
import { readCatalogue } from '../catalogues.ts';
import { untilAborted } from '../stop.ts';
import type { CallLabels } from './context-edits.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';
import { completeWithRetries } from './retry.ts';

/** A fork's dealings with a real model. */
export class LiveModel {
  systemPromptAddition: string | undefined;
  /** Undefined until the first live call. */
  model: ModelConfig | undefined;
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  #todaysTools: Content | undefined;

  constructor(job: ForkJob, out: ForkWriter) {
    this.#job = job;
    this.#out = out;
  }

  get #port(): ModelPort {
    if (!this.#job.clearance.model) throw new Error('This fork was not cleared to call a model.');
    return this.#job.clearance.model;
  }

  /** Picks the model for a turn's first live call, whose counterpart is `recorded`, and was answered at `answered`. */
  async begin(recorded: Checkpoint | undefined, answered: Checkpoint | undefined): Promise<void> {
    const { fork, parts, lifetime } = this.#job;
    const { subject, config } = fork;
    const { writer } = this.#out;
    writer.attempt = recorded?.attempt ?? writer.attempt;
    const source = { ...subject, model: answered?.model ?? subject.model };
    this.model = await untilAborted(this.#port.resolve(source, config.modelOverride?.ref), lifetime.signal);
    if (answered?.context && answered !== recorded) {
      // The host makes a system prompt and picks tools for each model.
      const { conversation } = writer.context;
      writer.adopt(answered.context);
      writer.context = { ...writer.context, conversation, system: this.#out.system ?? writer.context.system };
    }
    if (!subject.imported && !fork.isRerun) return;
    this.#job.borrowedAgent ??= borrowAgent(this.#port, parts.workspaces, fork, {
      model: this.model,
      signal: lifetime.signal,
    });
    const { systemPrompt, tools } = await untilAborted(this.#job.borrowedAgent, lifetime.signal);
    const isUnfit = fork.isRerun || recorded?.lossy?.some((part) => part.startsWith('system'));
    const system = this.#out.system ?? (isUnfit ? undefined : writer.context.system) ?? writer.content(systemPrompt);
    writer.context = { ...writer.context, system, tools: writer.content(tools) };
  }

  async #redescribeTools(): Promise<void> {
    const { fork, parts } = this.#job;
    const { writer } = this.#out;
    const changed = new Map(fork.agent.resolved.tools?.map((tool) => [toolNameOf(tool), tool]));
    if (fork.subject.imported || fork.isRerun) changed.clear();
    const edits = fork.config.edits?.toolDescriptions ?? [];
    if (changed.size + edits.length === 0 || writer.context.tools === this.#todaysTools) return;
    const recorded = (await readCatalogue(parts.store.reader, writer.context.tools?.hash)) ?? fork.forkPoint.tools;
    const todays = recorded.map((tool) => changed.get(toolNameOf(tool)) ?? tool);
    this.#todaysTools = writer.content(withDescriptions(todays, edits));
    writer.context = { ...writer.context, tools: this.#todaysTools };
  }

  /** Makes one call, with its retries, and records it. A provider's error is an output too. */
  async call(labels: CallLabels): Promise<Message> {
    const { runId, fork, options, storage, recording, lifetime } = this.#job;
    const { store } = this.#job.parts;
    const { signal } = lifetime;
    const { writer } = this.#out;
    const { model } = this;
    if (!model) throw new Error('No model has been picked for this fork.');
    await this.#redescribeTools();
    const callId = writer.modelCall({ ...labels, model });
    if (this.#out.diverged) this.#out.divergeAt(callId);
    await storage.flush();
    const context = refOf(writer.context);
    const tools = await readCatalogue(store.reader, context.tools);
    if (!tools) throw lostContent();
    const { systemPrompt: recorded, messages } = await expandContext(store.reader, { ...context, tools: undefined });
    const { subject, config } = fork;
    const descriptions = config.edits?.toolDescriptions;
    const listed = recorded && withListedDescriptions(recorded, descriptions ?? []);
    const parts = [listed, this.systemPromptAddition].filter((part) => part !== undefined);
    const systemPrompt = parts.length > 0 ? parts.join('\n\n') : undefined;

    const skills = fork.agent.resolved.files.flatMap(({ path, text }) => (isSkillFile(path) ? { path, text } : []));
    const startedAt = Date.now();
    const request = { forkRunId: runId, subject, model, systemPrompt, tools, descriptions, messages, skills, signal };
    const output = await completeWithRetries(this.#port, request, {
      timeLeftMs: () => lifetime.leftMs,
      beforeAttempt: () => options.beforeModelCall?.({ systemPrompt, tools, messages }),
      afterAttempt: (answer) => options.afterModelCall?.(answer),
      onWaiting: (waitingFor) => recording.note({ waitingFor }),
    });
    this.#out.divergeAt(writer.modelResult({ output, durationMs: Date.now() - startedAt }));
    return output;
  }
}
