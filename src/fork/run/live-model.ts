import type { Checkpoint, ModelConfig } from '../../model/checkpoint.ts';
import { messageOf } from '../../model/errors.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import type { Message } from '../../model/message.ts';
import { type Content, refOf } from '../../recording/content.ts';
import type { StepFields } from '../../recording/run-writer.ts';
import type { StoreBackend } from '../../store/backend.ts';
import { expandContext } from '../../store/reading.ts';
import type { ForkSubject, ModelPort } from '../ports.ts';
import { untilAborted } from '../stop.ts';
import type { Trail } from './fork-writer.ts';

export interface LiveModelParts {
  backend: StoreBackend;
  config: ForkConfig;
  trail: Trail;
  subject: ForkSubject;
  /** Absent unless the fork was cleared to use it. */
  port: ModelPort | undefined;
  signal: AbortSignal;
}

/** A fork's dealings with a real model. */
export class LiveModel {
  systemPromptAddition: string | undefined;
  readonly #parts: LiveModelParts;
  #model: ModelConfig | undefined;
  #today: Promise<{ systemPrompt: string; tools: unknown[] }> | undefined;

  constructor(parts: LiveModelParts) {
    this.#parts = parts;
  }

  /** Undefined until the first live call. */
  get model(): ModelConfig | undefined {
    return this.#model;
  }

  get #port(): ModelPort {
    if (!this.#parts.port) throw new Error('This fork was not cleared to call a model.');
    return this.#parts.port;
  }

  /** What the agent's workspace produces today. */
  today(): Promise<{ systemPrompt: string; tools: unknown[] }> {
    const { subject, config, signal, trail } = this.#parts;
    const describe = async (): Promise<{ systemPrompt: string; tools: unknown[] }> => {
      const ref = config.modelOverride?.ref;
      const model = this.#model ?? (ref === undefined ? subject.model : await this.#port.resolve(subject, ref));
      return this.#port.describeAgent({ forkRunId: trail.writer.runId, subject, model, signal });
    };
    this.#today ??= untilAborted(describe(), signal);
    return this.#today;
  }

  /** Picks the model at the first live call, whose counterpart in the source is `recorded`. */
  async #begin(recorded: Checkpoint | undefined): Promise<ModelConfig> {
    const { subject, config, signal, trail } = this.#parts;
    const { writer } = trail;
    const source = { ...subject, model: recorded?.model ?? subject.model };
    this.#model = await untilAborted(this.#port.resolve(source, config.modelOverride?.ref), signal);
    if (subject.imported) {
      const { systemPrompt, tools } = await this.today();
      const isLossy = recorded?.lossy?.some((part) => part.startsWith('system'));
      const system = trail.system ?? (isLossy ? undefined : writer.context.system) ?? writer.content(systemPrompt);
      writer.context = { ...writer.context, system, tools: writer.content(tools) };
    }
    return this.#model;
  }

  /** Makes and records one call. A provider's error is an output too. */
  async call(recorded: Checkpoint | undefined, fields: StepFields & { prompt?: Content }): Promise<Message> {
    const { backend, subject, signal, trail } = this.#parts;
    const { writer } = trail;
    const model = this.#model ?? (await this.#begin(recorded));
    const callId = writer.modelCall({ ...fields, model });
    if (trail.differs) trail.divergeAt(callId);
    await backend.settled();
    const { systemPrompt, tools, messages } = await expandContext(backend, refOf(writer.context));
    const parts = [systemPrompt, this.systemPromptAddition].filter((part) => part !== undefined);
    const request = { forkRunId: writer.runId, subject, model, tools, messages, signal };
    signal.throwIfAborted();
    const startedAt = Date.now();
    const completion = this.#port.complete({
      ...request,
      systemPrompt: parts.length > 0 ? parts.join('\n\n') : undefined,
    });
    const output = await untilAborted(completion, signal).catch((error: unknown): Message => {
      signal.throwIfAborted();
      return {
        role: 'assistant',
        content: [],
        stopReason: 'error',
        errorMessage: messageOf(error),
        timestamp: startedAt,
      };
    });
    trail.divergeAt(writer.modelResult({ output, durationMs: Date.now() - startedAt }));
    return output;
  }
}
