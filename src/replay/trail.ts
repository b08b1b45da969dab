import { type RunWriter, type StepFields, stepFieldsOf } from '../capture/run-writer.ts';
import type { Checkpoint, Origin } from '../model/checkpoint.ts';
import type { Message } from '../model/message.ts';
import type { ForkInfo } from '../model/run.ts';
import type { StoreBackend } from '../store/backend.ts';
import type { Content } from '../store/content.ts';
import { readMessages } from '../store/reading.ts';
import { createPacer } from '../util/pacer.ts';
import type { Cut } from './cut.ts';
import type { EditedCut } from './edits.ts';

/** Writes a fork along its source's recording, and knows whether the fork's context still equals it. */
export class Trail {
  readonly writer: RunWriter;
  differs = false;
  /** A system prompt that stands in for the recorded one. */
  system: Content | undefined;
  readonly #backend: StoreBackend;
  readonly #cut: Cut;
  readonly #edited: EditedCut;
  readonly #note: (info: Partial<ForkInfo>) => void;
  readonly #changedResults = new Map<unknown, Message>();
  readonly #added: Message[] = [];
  #divergenceNoted = false;

  constructor(
    backend: StoreBackend,
    cut: Cut,
    edited: EditedCut,
    recording: { writer: RunWriter; note(info: Partial<ForkInfo>): void },
  ) {
    this.#backend = backend;
    this.#cut = cut;
    this.#edited = edited;
    this.writer = recording.writer;
    this.#note = recording.note;
  }

  /** From this checkpoint on, the context is the fork's own. */
  divergeAt(checkpointId: string): void {
    this.differs = true;
    if (!this.#divergenceNoted) this.#note({ divergedAt: checkpointId });
    this.#divergenceNoted = true;
  }

  changedResult(checkpointId: string, result: Message): void {
    this.#changedResults.set(result.toolCallId, result);
    this.divergeAt(checkpointId);
  }

  addMessage(message: Message): void {
    this.differs = true;
    this.#added.push(message);
    this.writer.addMessage(message);
  }

  copy(checkpoint: Checkpoint, origin: Origin, changes: StepFields = {}): string {
    return this.writer.copy(checkpoint, { ...changes, origin }, !this.differs);
  }

  /** Writes the steps before the cut, with their edits. */
  async inherit(): Promise<void> {
    const pace = createPacer();
    for (const checkpoint of this.#cut.inherited) {
      const message = this.#edited.steps.get(checkpoint);
      const call = this.#edited.pending.find((due) => due.edited && due.recorded?.before === checkpoint);
      const fields = {
        ...stepFieldsOf(checkpoint),
        origin: 'EDITED',
        lossy: undefined,
        toolCallId: checkpoint.toolCallId,
      } as const;
      const toolCallId = checkpoint.toolCallId ?? '';
      if (call) this.writer.toolCall({ ...fields, ...call.target, toolCallId });
      else if (message && checkpoint.boundary === 'after_model_call')
        this.divergeAt(this.writer.modelResult({ ...fields, output: message }));
      else if (message)
        this.changedResult(
          this.writer.toolResult({ ...fields, toolCallId, isError: undefined, result: message }),
          message,
        );
      else {
        if (checkpoint.boundary === 'before_model_call') await this.follow(checkpoint);
        this.copy(checkpoint, 'INHERITED');
      }
      await pace();
    }
  }

  /**
   * Takes the context on to a recorded model call. Mostly that is the context so far. But after a retry or a
   * compaction the host built it anew, and the fork takes that one, with its own changes made again.
   */
  async follow(call: Checkpoint): Promise<void> {
    const { writer } = this;
    if (!call.context) return;
    const { conversation } = writer.context;
    const previous = this.#cut.checkpoints.findLast(
      ({ index, boundary }) => index < call.index && boundary !== 'before_prompt_build',
    );
    writer.adopt(call.context);
    if (this.system) writer.context = { ...writer.context, system: this.system };
    if (!this.differs) return;
    if (previous?.context?.messages === call.context.messages) {
      writer.context = { ...writer.context, conversation };
      return;
    }
    const messages = (await readMessages(this.#backend, call.context)).map(
      ({ hash, message }) => this.#edited.replaced.get(hash) ?? message,
    );
    for (const [toolCallId, result] of this.#changedResults) {
      const index = messages.findLastIndex(
        (message) => message.role === 'toolResult' && message.toolCallId === toolCallId,
      );
      if (index >= 0) messages[index] = result;
    }
    writer.setMessages([...messages, ...this.#added]);
  }
}
