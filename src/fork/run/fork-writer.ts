import type { Checkpoint, Origin } from '../../model/checkpoint.ts';
import { type Message, resultMessage } from '../../model/message.ts';
import type { ForkInfo } from '../../model/run.ts';
import { Content, type Context, refOf } from '../../recording/content.ts';
import { type RunWriter, type StepFields, stepFieldsOf } from '../../recording/run-writer.ts';
import type { StoreBackend } from '../../store/backend.ts';
import { readMessages, type StoredMessage } from '../../store/reading.ts';
import { createPacer } from '../../util/pacer.ts';
import type { Cut } from '../prepare/cut.ts';
import type { EditedCut } from '../prepare/edits.ts';
import { beforeFailure, rebase } from './rebase.ts';

const REBUILT =
  "The source's context was compacted or built anew after the cut, without a message that this fork changed.";
const KEPT_OWN = `${REBUILT} The model was given the fork's own conversation instead.`;
const CHANGE_LOST = `${REBUILT} From there on the fork's context lacks that change.`;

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
  /** The hashes of the messages that the user added. */
  readonly #added = new Set<string>();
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

  addMessage(message: Message): Content {
    const content = Content.of(message);
    this.differs = true;
    this.#added.add(content.hash);
    this.writer.addMessage(message);
    return content;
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
        this.divergeAt(this.writer.toolResult({ ...fields, toolCallId, isError: undefined, result: message }));
      else {
        if (checkpoint.boundary === 'before_model_call') await this.follow(checkpoint);
        this.copy(checkpoint, 'INHERITED');
      }
      await pace();
    }
  }

  /** A provider refuses a conversation with an unanswered call, and running one now is not what a new message asks for. */
  closeAbandonedCalls(): void {
    for (const { call, target, started } of this.#cut.abandoned) {
      const step = { toolCallId: call.id, origin: 'FORBIDDEN' } as const;
      if (!started) this.writer.toolCall({ ...step, ...target });
      this.divergeAt(
        this.writer.toolResult({
          ...step,
          result: resultMessage(call, 'The run ended before this call had a result.', true),
        }),
      );
    }
  }

  /**
   * Takes the context on to a recorded model call. Mostly that is the context so far. But after a retry or a
   * compaction the host built it anew, and the fork takes that one, with its own changes made again. A live model
   * must see every change, so where one finds no place there, it gets the fork's own conversation instead.
   */
  async follow(call: Checkpoint, forLiveModel = false): Promise<void> {
    const { writer } = this;
    if (!call.context) return;
    const own = writer.context;
    const previous = this.#cut.checkpoints.findLast(
      ({ index, boundary }) => index < call.index && boundary !== 'before_prompt_build',
    )?.context;
    writer.adopt(call.context);
    if (this.system) writer.context = { ...writer.context, system: this.system };
    if (!this.differs || own.conversation.hash === previous?.messages) return;
    if (previous?.messages === call.context.messages) {
      writer.context = { ...writer.context, conversation: own.conversation };
      return;
    }
    const histories = {
      previous: await readMessages(this.#backend, previous),
      rebuilt: await readMessages(this.#backend, call.context),
      own: await this.#read(own),
      added: this.#added,
    };
    const { messages, whole } = rebase(histories);
    writer.setMessages(whole || !forLiveModel ? messages : beforeFailure(histories.own));
    if (!whole)
      writer.update({ notices: [...(this.#cut.source.notices ?? []), forLiveModel ? KEPT_OWN : CHANGE_LOST] });
  }

  async #read(context: Context): Promise<StoredMessage[]> {
    // An edit made at the cut is not in the store until a checkpoint names it.
    this.#backend.write({ runId: this.writer.runId, conversation: context.conversation });
    await this.#backend.settled();
    return readMessages(this.#backend, refOf(context));
  }
}
