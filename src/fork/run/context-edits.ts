import type { PauseRecord, Resumed } from '../../model/breakpoint.ts';
import { describeChange, quoted } from '../../model/change.ts';
import type { Checkpoint } from '../../model/checkpoint.ts';
import { type Message, withText } from '../../model/message.ts';
import { toolNameOf } from '../../model/openclaw-tools.ts';
import { Content } from '../../recording/content.ts';
import type { StepFields } from '../../recording/run-writer.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import type { ForkWriter } from './fork-writer.ts';

/** What a `before_model_call` says beside its model and its context. */
export type CallLabels = StepFields & { prompt?: Content };

/** Makes the edits that belong to no step, and labels the next model call with them. */
export class ContextEdits {
  readonly #fork: PreparedFork;
  readonly #out: ForkWriter;
  #unreported: string[];
  /** The user message that was edited or added. The next call holds it as its prompt, so that a diff shows the text. */
  #prompt: Content | undefined;
  #editedPrompt: Content | undefined;
  #laterTurnOf: string | undefined;
  #pause: PauseRecord | undefined;

  constructor(fork: PreparedFork, out: ForkWriter) {
    this.#fork = fork;
    this.#out = out;
    this.#unreported = [...fork.edited.contextEdits];
  }

  replaceMessages(messages: Message[]): void {
    const { writer } = this.#out;
    const { changesMessages, prompt } = this.#fork.edited;
    if (!changesMessages) return;
    this.#out.diverged = true;
    writer.replaceMessages(messages);
    if (prompt) this.#prompt = this.#editedPrompt = writer.setPrompt(prompt);
  }

  /** Gives the fork the system prompt that it asked for, and notes the tools that `LiveModel` will describe otherwise. */
  changeAgent(): void {
    const { agent, config, edited } = this.#fork;
    const { source, text } = config.edits?.systemPrompt ?? {};
    const how = source === 'current' ? "is today's" : source === 'given' ? 'was replaced' : 'has the changed files';
    this.replaceSystemPrompt(agent.resolved.systemPrompt ?? text, `the system prompt ${how}`);
    for (const notice of edited.notices) this.#out.notice(notice);
    const { tools = [] } = agent.resolved;
    const described = describeChange({ edits: { toolDescriptions: config.edits?.toolDescriptions } });
    if (tools.length > 0) described.push(`these tools are described as today: ${tools.map(toolNameOf).join(', ')}`);
    if (described.length === 0) return;
    this.#out.diverged = true;
    this.#unreported.push(...described);
  }

  replaceSystemPrompt(text: string | undefined, description: string): void {
    const { writer } = this.#out;
    const system = text === undefined ? undefined : writer.content(text);
    if (!system || system.hash === writer.context.system?.hash) return;
    this.#out.system = system;
    this.#out.diverged = true;
    writer.context = { ...writer.context, system };
    this.#unreported.push(description);
  }

  /** Makes what the user decided before a model call. `current` reads the fork's conversation. */
  async applyPause({ resolution, record }: Resumed, current: () => Promise<Message[]>): Promise<void> {
    const { messages: edits = [], systemPrompt, userMessage } = resolution;
    this.#pause = record;
    if (edits.length > 0) {
      const messages = await current();
      for (const { index, text } of edits) {
        const message = messages[index] as Message;
        messages[index] = withText(message, text);
        this.#unreported.push(`message ${index} (${message.role}) was replaced by ${quoted(text)}`);
      }
      this.#out.diverged = true;
      this.#out.writer.replaceMessages(messages);
    }
    this.replaceSystemPrompt(systemPrompt, 'the system prompt was replaced');
    if (userMessage !== undefined) this.addUserMessage(userMessage);
  }

  addUserMessage(text = this.#fork.config.edits?.userMessage ?? ''): void {
    this.#prompt = this.#out.addMessage({ role: 'user', content: [{ type: 'text', text }], timestamp: Date.now() });
    this.#unreported.push(`a user message was added: ${quoted(text)}`);
  }

  enterTurn(runId: string): void {
    this.#laterTurnOf = runId;
    this.#prompt = this.#editedPrompt = undefined;
  }

  /** For the model call that stands where `recorded` did. Each edit is reported once. */
  takeLabels(recorded: Checkpoint | undefined): CallLabels {
    const edits = this.#unreported;
    const laterTurnOf = this.#laterTurnOf ?? recorded?.laterTurnOf;
    const pause = this.#pause;
    this.#unreported = [];
    this.#laterTurnOf = this.#pause = undefined;
    const hash = recorded?.refs?.prompt;
    const prompt = hash ? ((recorded.laterTurnOf ? undefined : this.#editedPrompt) ?? Content.stored(hash)) : undefined;
    return edits.length > 0
      ? { origin: 'EDITED', edits, prompt: this.#prompt ?? prompt, laterTurnOf, pause }
      : { prompt, laterTurnOf, pause };
  }
}
