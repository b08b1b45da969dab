import type { ModelConfig } from '../../model/checkpoint.ts';
import { defined, type JsonObject, recordOf } from '../../model/json.ts';
import { type Message, requestedCalls } from '../../model/message.ts';
import { Content, Conversation } from '../../recording/content.ts';
import type { Identity, RunClaims, RunSink } from '../format.ts';
import { isInContext, modelIn } from '../messages.ts';
import { isRetryOf } from '../retries.ts';
import { RuntimeGuide } from '../runtime/runtime-guide.ts';
import { Turn, withTrigger } from '../turn.ts';
import { nameOf, remarkOf, timeOf } from '../values.ts';
import { type Entry, keptBy, messageIn, type Session } from './entries.ts';

const KEPT_BY_RESET = new Set(['user', 'assistant', 'toolResult']);

/** What a branch takes over from the entries above it. */
interface Trunk {
  conversation: Conversation;
  model: Partial<ModelConfig>;
  prompt?: Entry;
  at: number;
}

interface OpenTurn {
  turn: Turn;
  guide: RuntimeGuide | undefined;
  hostRun: unknown;
  prompt?: Message;
  /** The host has noted another model since the last output. */
  modelChanged?: boolean;
}

const hostRunOf = (entry: Entry | undefined): unknown => entry?.runtime ?? entry?.hostRunId;

/** Goes down every branch of a session, and gives a run for each user turn. Each row becomes a step of one run only. */
export class SessionWalk {
  readonly #session: Session;
  readonly #sink: RunSink;
  #trunk: Trunk = { conversation: Conversation.EMPTY, model: {}, at: 0 };
  #open: OpenTurn | undefined;

  constructor(session: Session, sink: RunSink) {
    this.#session = session;
    this.#sink = sink;
  }

  async run(): Promise<void> {
    const roots = this.#session.entries.filter((entry) => !entry.parent);
    const branches = roots.map((start) => ({ start, trunk: this.#trunk }));
    for (const { start, trunk } of branches) {
      this.#trunk = { ...trunk };
      for (let entry: Entry | undefined = start; entry; ) {
        await this.#visit(entry);
        await this.#sink.pace();
        const next: Entry | undefined = entry.heir ?? entry.child;
        for (let { child } = entry; child; child = child.sibling) {
          if (child !== next)
            branches.push({ start: child, trunk: { ...this.#trunk, conversation: this.#conversation } });
        }
        entry = next;
      }
      await this.#close();
    }
  }

  get #conversation(): Conversation {
    return (this.#open?.turn ?? this.#trunk).conversation;
  }

  set #conversation(conversation: Conversation) {
    (this.#open?.turn ?? this.#trunk).conversation = conversation;
  }

  async #visit(entry: Entry): Promise<void> {
    const row = this.#session.read(entry);
    const message = messageIn(row);
    this.#trunk.at = entry.at ?? this.#trunk.at;
    if (entry.gapAt) this.#open?.turn.notice(`Line ${entry.gapAt} of the file is damaged, so a step may be missing.`);
    if (row.type === 'compaction' || row.type === 'reset') await this.#compactOrReset(entry, row);
    else if (!message) this.#applyEvent(row);
    else if (entry.kind === 'user') await this.#user(entry, message);
    else if (entry.kind === 'output') await this.#output(entry, message);
    else if (entry.kind === 'result' && this.#open) {
      this.#open.turn.result(message, entry.at, this.#open.guide?.durationOf(message.toolCallId));
    } else if (this.#open) this.#open.turn.aside(message, entry.at);
    else if (isInContext(message)) this.#conversation = this.#conversation.with(Content.of(message));
  }

  async #user(entry: Entry, message: Message): Promise<void> {
    const open = this.#open;
    const steers = open?.hostRun !== undefined && open.hostRun === hostRunOf(entry.nextStep) && !open.turn.isAnswered;
    if (steers) return open.turn.add(message);
    this.#trunk.prompt = entry;
    if (open && this.#retries(open, entry, message)) {
      open.turn.endAttempt();
      open.turn.outcome = undefined;
      return open.turn.add(message);
    }
    const next = await this.#begin(entry, message, entry.nextStep ?? entry);
    next.prompt = message;
    next.turn.setPrompt(message);
    next.turn.add(message);
  }

  /** Run ids tell where a file has them. */
  #retries({ turn, hostRun, prompt, modelChanged = false }: OpenTurn, entry: Entry, message: Message): boolean {
    const { breakOff } = turn;
    if (!breakOff || !prompt || hostRun !== undefined || hostRunOf(entry.nextStep) !== undefined) return false;
    const delayMs = (entry.at ?? breakOff.at) - breakOff.at;
    return isRetryOf(message, { prompt, status: breakOff.status, delayMs, modelChanged });
  }

  #identityOf(entry: Entry, message: Message): Identity {
    return [this.#session.sessionId, this.#conversation.hash, entry.at, Content.of(message).hash];
  }

  async #output(entry: Entry, message: Message): Promise<void> {
    let open = this.#open;
    const hostRun = hostRunOf(entry);
    if (!open || (hostRun !== undefined && open.hostRun !== undefined && hostRun !== open.hostRun)) {
      const prompt = !open && this.#trunk.prompt && messageIn(this.#session.read(this.#trunk.prompt));
      open = await this.#begin(entry, message, entry);
      if (prompt) open.turn.setPrompt(prompt);
      open.turn.notice(
        prompt
          ? 'This run is a branch of another from the same prompt. It starts where the two part.'
          : 'The file has no user message for this run.',
      );
    }
    open.turn.model = this.#trunk.model;
    open.modelChanged = false;
    const { guide, turn } = open;
    if (!guide) return turn.output(message, entry.at);
    await guide.advanceTo(entry.at);
    const results: Entry[] = [];
    for (let step = entry.nextStep; step?.kind === 'result'; step = step.nextStep) results.push(step);
    const surplus = results.length > requestedCalls(message).length ? results : [];
    const answers = surplus.map((result) => messageIn(this.#session.read(result)));
    await guide.output(guide.withCallsFor(message, answers), entry.at);
  }

  async #begin(entry: Entry, message: Message, { runtime, hostRunId }: Entry): Promise<OpenTurn> {
    await this.#close();
    const { agentId, home, sessionId, sessionKey, format } = this.#session;
    const { conversation, model, at } = this.#trunk;
    const claims: RunClaims = {
      format,
      agentId,
      home,
      sessionId,
      sessionKey,
      ...runtime?.facts,
      thinkingLevel: model.thinkingLevel,
      originalRunId: runtime?.hostRunId ?? hostRunId,
      startedAt: Math.min(entry.at ?? timeOf(message.timestamp) ?? at, runtime?.startedAt ?? Number.POSITIVE_INFINITY),
    };
    const prompt = entry.kind === 'user' ? message : undefined;
    const turn = new Turn(this.#sink, this.#identityOf(entry, message), withTrigger(claims, prompt));
    turn.begin(conversation);
    this.#open = { turn, guide: runtime && new RuntimeGuide(runtime, turn), hostRun: runtime ?? hostRunId };
    return this.#open;
  }

  async #close(): Promise<void> {
    if (!this.#open) return;
    await this.#open.guide?.finish();
    this.#trunk.conversation = await this.#open.turn.close();
    this.#open = undefined;
  }

  /** A row that holds no message. */
  #applyEvent(row: JsonObject): void {
    const trunk = this.#trunk;
    const turn = this.#open?.turn;
    const data = recordOf(row.data);
    if (row.type === 'thinking_level_change') {
      trunk.model = defined({ ...trunk.model, thinkingLevel: nameOf(row.thinkingLevel) });
    } else if (row.type === 'model_change') {
      trunk.model = { ...trunk.model, ...modelIn(row.provider, row.modelId) };
    } else if (this.#open && row.customType === 'model-snapshot') {
      this.#open.modelChanged = true;
    } else if (turn?.isAnswered === false && row.customType === 'openclaw:turn-aborted') {
      turn.outcome = { status: 'aborted', at: trunk.at };
    } else if (turn?.isAnswered === false && row.customType === 'openclaw:prompt-error') {
      turn.outcome ??= { status: 'failed', error: remarkOf(data.error), at: trunk.at };
    }
  }

  /** From here on the model is shown the summary, if there is one, and the entries that were kept. */
  async #compactOrReset(entry: Entry, { type, summary, tokensBefore }: JsonObject): Promise<void> {
    let conversation = Conversation.EMPTY;
    if (type === 'reset') {
      await this.#close();
      this.#trunk.prompt = undefined;
    } else {
      if (entry.nextStep) await this.#open?.guide?.beforeCompaction(entry.at);
      this.#open?.turn.endAttempt();
      conversation = conversation.with(
        Content.of({ role: 'compactionSummary', summary, tokensBefore, timestamp: entry.at }),
      );
    }
    for (const kept of keptBy(entry)) {
      const message = messageIn(this.#session.read(kept));
      if (message && isInContext(message) && (type !== 'reset' || KEPT_BY_RESET.has(message.role))) {
        conversation = conversation.with(Content.of(message));
      }
      await this.#sink.pace();
    }
    this.#conversation = conversation;
  }
}
