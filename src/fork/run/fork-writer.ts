import { BASES, type StandIn, sumOfStandIns } from '../../model/basis.ts';
import { type Checkpoint, type Origin, repeatedBasis } from '../../model/checkpoint.ts';
import { stringOf } from '../../model/json.ts';
import type { LimitHit } from '../../model/limit.ts';
import { type Message, resultMessage } from '../../model/message.ts';
import type { ForkInfo } from '../../model/run.ts';
import { Content, type Context, refOf } from '../../recording/content.ts';
import { type RunWriter, type StepFields, stepFieldsOf, type ToolEnd } from '../../recording/run-writer.ts';
import type { Store } from '../../store/contracts/store.ts';
import { readMessages, readValues, type StoredMessage } from '../../store/reading.ts';
import { createPacer } from '../../util/pacer.ts';
import type { ForkRecording } from '../fork-engine.ts';
import type { EditedForkPoint } from '../prepare/edits.ts';
import { type DueCall, type ForkPoint, promptIndexOf } from '../prepare/fork-point.ts';
import { beforeFailure, rebase } from './rebase.ts';

const REBUILT =
  "The source's context was compacted or built anew after the fork point, without a message that this fork changed.";
const KEPT_OWN = `${REBUILT} The model was given the fork's own conversation instead.`;
const CHANGE_LOST = `${REBUILT} From there on the fork's context lacks that change.`;

/** Writes a fork beside its source's recording, and knows whether the fork's context still equals it. */
export class ForkWriter {
  readonly writer: RunWriter;
  diverged = false;
  /** The fork's files are no longer the recorded ones, so a repeated step is written with the fork's. */
  hasOwnFiles = false;
  /** A system prompt that stands in for the recorded one. */
  system: Content | undefined;
  readonly #store: Pick<Store, 'reader' | 'writer'>;
  readonly #recording: ForkRecording;
  /** The hashes of the messages that the user added. */
  readonly #added = new Set<string>();
  readonly #notices: Set<string>;
  readonly #doubts = { staleCalls: 0, missedCalls: 0 };
  #standIns: StandIn[] = [];
  #turn: ForkPoint;
  #divergenceNoted = false;
  #limitNoted = false;

  constructor(store: Pick<Store, 'reader' | 'writer'>, forkPoint: ForkPoint, recording: ForkRecording) {
    this.#store = store;
    this.#turn = forkPoint;
    this.#recording = recording;
    this.#notices = new Set(forkPoint.source.notices);
    this.writer = recording.writer;
  }

  /** From this checkpoint on, the context is the fork's own. */
  divergeAt(checkpointId: string): void {
    this.diverged = true;
    if (!this.#divergenceNoted) this.#recording.note({ divergedAt: checkpointId });
    this.#divergenceNoted = true;
  }

  notice(text: string): void {
    if (!this.#notices.has(text)) this.writer.update({ notices: [...this.#notices.add(text)] });
  }

  addMessage(message: Message): Content {
    const content = Content.of(message);
    this.diverged = true;
    this.#added.add(content.hash);
    this.writer.addMessage(message);
    return content;
  }

  /** Repeats a recorded checkpoint, without the marks of a call that really ran. */
  copy(checkpoint: Checkpoint, origin: Origin, changes: StepFields = {}): string {
    const { writer } = this;
    if (!this.hasOwnFiles) writer.workspace = checkpoint.workspace ?? writer.workspace;
    const fields = {
      laterTurnOf: checkpoint.laterTurnOf,
      basis: checkpoint.basis && repeatedBasis(checkpoint, origin === 'INHERITED' ? 'inherited' : 'reused'),
      isolated: undefined,
      pause: origin === 'INHERITED' ? checkpoint.pause : undefined,
      ...changes,
      workspace: writer.workspace,
      origin,
    };
    if (checkpoint.boundary === 'after_tool_call') this.#count({ ...checkpoint, ...fields });
    return writer.copy(checkpoint, fields, !this.diverged);
  }

  toolResult(result: ToolEnd): string {
    this.#count(result);
    return this.writer.toolResult(result);
  }

  /** Counts the calls that make the fork's ending doubtful. */
  addDoubts({
    staleCalls = 0,
    missedCalls = 0,
    standIns = [],
  }: Pick<ForkInfo, 'staleCalls' | 'missedCalls' | 'standIns'>): void {
    if (standIns.length > 0) {
      this.#standIns = sumOfStandIns([...this.#standIns, ...standIns]);
      this.#recording.note({ standIns: this.#standIns });
    }
    if (staleCalls + missedCalls === 0) return;
    this.#doubts.staleCalls += staleCalls;
    this.#doubts.missedCalls += missedCalls;
    this.#recording.note(this.#doubts);
  }

  /** The fork is known by the first limit that it hits, since all that follows may come of it. */
  hitLimit(limit: LimitHit): void {
    if (!this.#limitNoted) this.#recording.note({ limit });
    this.#limitNoted = true;
  }

  #count({ basis, basisNote: note, toolName = '', stale, miss, limit }: StepFields): void {
    if (basis && BASES[basis].caveat) this.addDoubts({ standIns: [{ basis, toolName, calls: 1, note }] });
    if (limit) this.hitLimit(limit);
    this.addDoubts({ staleCalls: stale === undefined ? 0 : 1, missedCalls: miss && miss.action !== 'execute' ? 1 : 0 });
  }

  /** Writes the steps before the fork point, with their edits. */
  async inherit({ steps, pending }: EditedForkPoint, keepUp: () => Promise<void> | undefined): Promise<void> {
    const { writer } = this;
    const pace = createPacer();
    for (const checkpoint of this.#turn.inherited) {
      const message = steps.get(checkpoint);
      const call = pending.find((due) => due.edited && due.recorded?.before === checkpoint);
      if (call || message) this.#inheritEdited(checkpoint, call, message);
      else {
        if (checkpoint.boundary === 'before_model_call') await this.follow(checkpoint);
        this.copy(checkpoint, 'INHERITED');
      }
      await (pace() ?? keepUp());
    }
    writer.workspace ??= this.#turn.at.workspace;
  }

  #inheritEdited(checkpoint: Checkpoint, call: DueCall | undefined, message: Message | undefined): void {
    const { writer } = this;
    const { toolCallId = '' } = checkpoint;
    const cleared = {
      basis: undefined,
      basisNote: undefined,
      lossy: undefined,
      stale: undefined,
      miss: undefined,
      isolated: undefined,
      exitCode: undefined,
    };
    const fields = { ...stepFieldsOf(checkpoint), ...cleared, limit: undefined, origin: 'EDITED' } as const;
    writer.workspace = checkpoint.workspace;
    if (call) writer.toolCall({ ...fields, ...call.target, toolCallId });
    else if (!message) return;
    else if (checkpoint.boundary === 'after_model_call')
      this.divergeAt(writer.modelResult({ ...fields, output: message }));
    else this.divergeAt(writer.toolResult({ ...fields, toolCallId, isError: undefined, result: message }));
  }

  /** A provider refuses a conversation with an unanswered call, and running one now is not what a new message asks for. */
  closeCalls(calls: readonly DueCall[]): void {
    for (const { call, target } of calls) {
      const step = { toolCallId: call.id, origin: 'FORBIDDEN' } as const;
      if (!this.writer.toolCallIsOpen(call.id)) this.writer.toolCall({ ...step, ...target });
      const result = resultMessage(call, 'The run ended before this call had a result.', true);
      this.divergeAt(this.writer.toolResult({ ...step, result }));
    }
  }

  /** Goes on to the session's next turn: with its recorded context, or else with its message after the fork's own. */
  enterTurn(turn: ForkPoint, unanswered: readonly DueCall[]): void {
    const { writer } = this;
    if (this.diverged) this.closeCalls(unanswered);
    const { conversation } = writer.context;
    this.#turn = turn;
    if (turn.context) writer.adopt(turn.context);
    if (!this.diverged) return;
    writer.context = { ...writer.context, conversation, system: this.system ?? writer.context.system };
    for (const { message } of turn.messages.slice(promptIndexOf(turn))) writer.addMessage(message);
  }

  /** Repeats the prompt builds that stand between two checkpoints of the turn. */
  copyPromptBuilds(after: number, before = Number.POSITIVE_INFINITY): void {
    for (const checkpoint of this.#turn.checkpoints.slice(after + 1, before)) {
      if (checkpoint.boundary === 'before_prompt_build') this.copy(checkpoint, 'REPLAYED');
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
    writer.adopt(call.context);
    if (this.system) writer.context = { ...writer.context, system: this.system };
    const previous = this.diverged ? this.#stepBefore(call)?.context : undefined;
    if (!this.diverged || own.conversation.hash === previous?.messages) return;
    if (previous?.messages === call.context.messages) {
      writer.context = { ...writer.context, conversation: own.conversation };
      return;
    }
    const histories = {
      previous: await readMessages(this.#store.reader, previous),
      rebuilt: await readMessages(this.#store.reader, call.context),
      own: await this.#read(own),
      added: this.#added,
    };
    const { messages, whole } = rebase(histories);
    writer.setMessages(whole || !forLiveModel ? messages : beforeFailure(histories.own));
    if (!whole) this.notice(forLiveModel ? KEPT_OWN : CHANGE_LOST);
  }

  async systemPrompt(): Promise<string | undefined> {
    const { system } = this.writer.context;
    const [text] = system?.json ? [JSON.parse(system.json)] : await readValues(this.#store.reader, [system?.hash]);
    return stringOf(text);
  }

  async messages(): Promise<Message[]> {
    return (await this.#read(this.writer.context)).map(({ message }) => message);
  }

  #stepBefore(call: Checkpoint): Checkpoint | undefined {
    const { checkpoints } = this.#turn;
    for (let at = Math.min(call.index, checkpoints.length) - 1; at >= 0; at -= 1) {
      const checkpoint = checkpoints[at] as Checkpoint;
      if (checkpoint.index < call.index && checkpoint.boundary !== 'before_prompt_build') return checkpoint;
    }
    return undefined;
  }

  async #read(context: Context): Promise<StoredMessage[]> {
    // An edit made at the fork point is not in the store until a checkpoint names it.
    this.#store.writer.write({ runId: this.writer.runId, conversation: context.conversation });
    await this.#store.writer.settled();
    return readMessages(this.#store.reader, refOf(context));
  }
}
