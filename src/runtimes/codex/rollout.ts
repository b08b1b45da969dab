import { CODEX_NEWS } from '../../model/codex.ts';
import { canonicalJson, defined, isRecord, type JsonObject, recordOf, stringOf } from '../../model/json.ts';
import { isBrokenOff, type Message, previewOf } from '../../model/message.ts';
import { readUsage } from '../../model/usage.ts';
import { type History, type NestedCall, type RuntimeStep, type RuntimeTurn, timeOfRow } from '../turn.ts';
import { Conversation } from './conversation.ts';
import {
  inputOf,
  isOfScript,
  isResult,
  nestedCallOf,
  outputBlocksOf,
  resultOf,
  runsScript,
  toolsOf,
  usageOf,
} from './openclaw-messages.ts';

const NO_USAGE = "Codex's rollout has no token counts for some model calls of this turn.";
const ENCRYPTED_SUMMARY =
  'Codex compacted this conversation, and the provider encrypted the summary. So it cannot be shown, and a rerun lacks it.';
const HISTORY_ELSEWHERE = 'This thread goes on from another file, so the start of its history is missing.';
const MAX_TYPE_LENGTH = 60;
const MAX_NOTICES = 10;

/** The type of the block that marks the output of a model call as a summary. */
export const COMPACTION = 'compaction';

export interface CodexTurn extends RuntimeTurn {
  /** Codex has written the turn's last row. */
  isOver: boolean;
  /** The threads of the sub-agents that it dealt with. */
  subagentIds: Set<string>;
  /** In a sub-agent's thread: the turn that it works for. */
  rootTurnId?: string;
  thinkingLevel?: string;
}

/** A turn that has begun, and whose prompt is still to come. */
interface Opening {
  id: string | undefined;
  startedAt: number;
  history: History | undefined;
  notices: string[];
}

/** A model call, and the results that have come for it. */
interface OpenStep {
  step: RuntimeStep;
  content: JsonObject[];
  calls: Map<unknown, JsonObject>;
  /** Its usage has come, or something that follows its output. */
  isAnswered: boolean;
}

/** Reads the rows of one Codex thread, in the order of their file. */
export class CodexRollout {
  /** Oldest first. The last one grows with further rows. A reader takes out those that it is done with. */
  readonly turns: CodexTurn[] = [];
  readonly conversation = new Conversation();
  /** The file's first `session_meta`. A sub-agent's file repeats its parent's after that. */
  meta: JsonObject | undefined;
  #setup: Pick<RuntimeStep, 'systemPrompt' | 'tools'> = {};
  #settings: JsonObject = {};
  #opening: Opening | undefined;
  #turn: CodexTurn | undefined;
  #turnCount = 0;
  #marksTurns = false;
  #open: OpenStep | undefined;
  /** What was added since the last step. Undefined if the conversation has changed in any other way. */
  #added: Message[] | undefined;
  #failedCalls = new Set<unknown>();
  #nested: NestedCall[] = [];
  /** Newer versions write each call's usage as a record, and again as an event. */
  #hasUsageRecords = false;
  #lastTotal = '';
  #contextTokens: number | undefined;
  /** The time of the last row that a model call can follow. */
  #readyAt: number | undefined;

  add(row: JsonObject): void {
    const payload = recordOf(row.payload);
    const at = timeOfRow(row);
    if (row.type === 'session_meta') this.#begin(payload);
    else if (Number(row.ordinal) < Number(this.meta?.subagent_history_start_ordinal))
      this.#inherit(row.type, payload, at);
    else if (row.type === 'turn_context') this.#settings = payload;
    else if (row.type === 'response_item') this.#item(payload, at);
    else if (row.type === 'event_msg') this.#event(payload, at);
    else if (row.type === 'compacted') this.#compact(payload, at);
    else if (row.type === 'token_usage_record') {
      this.#hasUsageRecords = true;
      this.#count(payload.usage, at, stringOf(payload.response_id));
    }
  }

  #begin(meta: JsonObject): void {
    if (this.meta) return;
    const { base_instructions: instructions, dynamic_tools: tools, ...rest } = meta;
    this.meta = rest;
    this.#setup = defined({
      systemPrompt: stringOf(recordOf(instructions).text),
      tools: tools ? toolsOf(tools) : undefined,
    });
  }

  /** A sub-agent can start with a copy of its parent's turns, which are not its own work. */
  #inherit(type: unknown, payload: JsonObject, at: number | undefined): void {
    if (type === 'response_item') this.conversation.addItem(payload, at);
    if (type === 'compacted') this.conversation.compact(payload, undefined, at);
  }

  #item(item: JsonObject, at: number | undefined): void {
    const blocks = outputBlocksOf(item);
    if (blocks) this.#output(blocks, at);
    else if (isResult(item)) this.#result(item, at);
    else if (item.type === 'message' || item.type === 'agent_message') this.#input(inputOf(item), at);
    else {
      const type = previewOf(String(item.type), MAX_TYPE_LENGTH);
      this.#notice(`Codex's rollout has an item of the unknown type "${type}", which this record lacks.`);
    }
  }

  #event(event: JsonObject, at: number | undefined): void {
    const { type } = event;
    if (type === 'task_started' || type === 'turn_started') {
      this.#marksTurns = true;
      this.#openTurn(stringOf(event.turn_id), at);
    } else if (type === 'task_complete' || type === 'turn_complete' || type === 'error') {
      const error = type === 'error' ? event : event.error;
      this.#endTurn(isRecord(error) ? { stopReason: 'error', errorMessage: stringOf(error.message) } : undefined, at);
    } else if (type === 'turn_aborted') {
      if (this.#turn) this.#turn.wasAborted = true;
      this.#endTurn({ stopReason: 'aborted' }, at);
    } else if (type === 'item_completed') this.#completed(recordOf(event.item));
    else if (type === 'thread_rolled_back') {
      this.#endTurn(undefined, at);
      this.conversation.rollBack(Number(event.num_turns));
    } else if (type === 'token_count' && isRecord(event.info) && !this.#hasUsageRecords) {
      // The event is repeated whenever the rate limits change.
      const total = canonicalJson(event.info.total_token_usage);
      if (total !== this.#lastTotal && this.#open) this.#count(event.info.last_token_usage, at);
      this.#lastTotal = total;
    }
  }

  /** The program's own account of a call. Only this says whether it failed, and what a script called. */
  #completed(item: JsonObject): void {
    const { id, type, receiver_thread_ids: receivers } = item;
    for (const thread of [item.agent_thread_id, receivers].flat()) {
      if (typeof thread === 'string') this.#turn?.subagentIds.add(thread);
    }
    const nested = isOfScript(String(id)) ? nestedCallOf(item) : undefined;
    if (nested && this.#turn) this.#nested.push(nested);
    else if (type !== 'CommandExecution' && ['failed', 'declined'].includes(String(item.status)))
      this.#failedCalls.add(id);
  }

  #openTurn(id: string | undefined, at: number | undefined): void {
    this.#endTurn(undefined, at);
    this.conversation.turnBegins();
    this.#opening = { id, startedAt: at ?? this.#readyAt ?? 0, history: this.conversation.history, notices: [] };
  }

  #input(message: Message, at: number | undefined): void {
    const isUsers = message.role === 'user';
    if (this.#open) this.#answer(this.#open);
    // Older versions mark no turns, so a prompt after an answer begins one.
    const followsAnswer = !this.#turn || this.#open?.step.output.stopReason === 'stop';
    if (isUsers && !this.#marksTurns && !this.#opening && followsAnswer) this.#openTurn(undefined, at);
    this.#follow(message, at);
    if (isUsers && this.#opening) this.#beginTurn(this.#opening, message);
  }

  #beginTurn({ id, ...opening }: Opening, prompt: Message): CodexTurn {
    this.#turnCount += 1;
    this.#turn = defined({
      ...opening,
      id: id ?? `${stringOf(this.meta?.id) ?? opening.startedAt}:${this.#turnCount}`,
      prompt,
      steps: [],
      isOver: false,
      subagentIds: new Set<string>(),
      rootTurnId: stringOf(this.#settings.root_turn_id),
      thinkingLevel: stringOf(this.#settings.effort),
    });
    this.turns.push(this.#turn);
    this.#opening = this.#added = undefined;
    if (this.meta?.history_base) this.#notice(HISTORY_ELSEWHERE);
    return this.#turn;
  }

  #output(blocks: JsonObject[], at: number | undefined): void {
    // A turn can begin with no prompt, as when a sub-agent's news wakes its parent.
    const last = this.conversation.history?.message;
    if (this.#opening && last?.customType === CODEX_NEWS) this.#beginTurn(this.#opening, last);
    const open = this.#open && !this.#open.isAnswered ? this.#open : this.#beginStep();
    open.content.push(...blocks);
    open.step.answeredAt = at;
    for (const block of blocks) if (block.type === 'toolCall') open.calls.set(block.id, block);
  }

  #result(item: JsonObject, at: number | undefined): void {
    const open = this.#open;
    const call = open?.calls.get(item.call_id);
    const message = resultOf(item, call, this.#failedCalls.delete(item.call_id));
    if (open) this.#answer(open);
    if (!open || !call) {
      this.#follow(message, at);
      return;
    }
    open.calls.delete(item.call_id);
    open.step.results.push({ message, at, ...(runsScript(call) && { nested: this.#nested.splice(0) }) });
    this.conversation.add(message);
    this.#readyAt = at;
  }

  /** Usage with no output before it is that of a compaction, or of an empty answer. */
  #count(counts: unknown, at: number | undefined, responseId?: string): void {
    const last = this.#open;
    const belongsToLast = last && !last.step.output.usage && (!last.isAnswered || !this.#hasUsageRecords);
    if (!belongsToLast && !this.#hasUsageRecords) return;
    const open = belongsToLast ? last : this.#beginStep();
    Object.assign(open.step.output, defined({ usage: usageOf(counts), responseId }));
    if (!open.isAnswered) open.step.answeredAt = at;
    this.#answer(open);
  }

  #compact(payload: JsonObject, at: number | undefined): void {
    const open = this.#open;
    if (open) this.#answer(open);
    if (open?.step.output.stopReason === 'stop') open.content.push({ type: COMPACTION });
    if (open && this.#opening) {
      const tokens = readUsage(open.step.output.usage).total;
      this.#notice(
        `Codex compacted the conversation before this turn. That call's ${tokens} tokens are not counted here.`,
      );
    }
    this.conversation.compact(payload, this.#contextTokens, at);
    if (this.#opening) this.#opening.history = this.conversation.history;
    this.#added = undefined;
    this.#readyAt = at;
  }

  #beginStep(): OpenStep {
    const before = this.#open?.step.output.usage;
    if (before) this.#contextTokens = readUsage(before).total;
    const given = this.#added ? { newMessages: this.#added } : { context: this.conversation.history };
    const content: JsonObject[] = [];
    const model = {
      api: 'openai-responses',
      provider: stringOf(this.meta?.model_provider),
      model: stringOf(this.#settings.model),
    };
    const output = defined({ role: 'assistant', content, ...model, timestamp: this.#readyAt });
    const step: RuntimeStep = { ...this.#setup, ...given, requestedAt: this.#readyAt, output, results: [] };
    this.#turn?.steps.push(step);
    if (this.#turn && this.conversation.hasEncryptedSummary) this.#notice(ENCRYPTED_SUMMARY);
    this.#added = [];
    this.#open = { step, content, calls: new Map(), isAnswered: false };
    return this.#open;
  }

  #answer(open: OpenStep, ending?: JsonObject): void {
    if (open.isAnswered) return;
    open.isAnswered = true;
    const { output, answeredAt } = open.step;
    Object.assign(output, defined(ending ?? { stopReason: open.calls.size > 0 ? 'toolUse' : 'stop' }));
    this.#readyAt = answeredAt ?? this.#readyAt;
    if (open.content.length > 0) this.conversation.add(output);
    else this.#added = undefined;
  }

  #endTurn(ending: JsonObject | undefined, at: number | undefined): void {
    const turn = this.#turn;
    const hasOpenCall = this.#open?.isAnswered === false;
    // A call that failed before it gave anything has no row of its own.
    if (turn && ending && !hasOpenCall && (ending.stopReason === 'error' || turn.steps.length === 0))
      this.#beginStep().step.answeredAt = at;
    if (this.#open) this.#answer(this.#open, ending);
    const usage = this.#open?.step.output.usage;
    if (usage) this.#contextTokens = readUsage(usage).total;
    if (turn?.steps.some(({ output }) => !output.usage && !isBrokenOff(output.stopReason))) this.#notice(NO_USAGE);
    if (turn) turn.isOver = true;
    this.#turn = this.#opening = this.#open = this.#added = undefined;
    this.#nested = [];
    this.#failedCalls.clear();
  }

  #follow(message: Message, at: number | undefined): void {
    this.conversation.add(message, at);
    this.#added?.push(message);
    this.#readyAt = at;
  }

  #notice(text: string): void {
    const { notices } = this.#turn ?? this.#opening ?? {};
    if (notices && notices.length < MAX_NOTICES && !notices.includes(text)) notices.push(text);
  }
}
