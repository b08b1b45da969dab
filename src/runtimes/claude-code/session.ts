import { LRUCache } from 'lru-cache';
import { assistantFromClaude } from '../../model/claude-code.ts';
import { defined, type JsonObject, recordOf, recordsIn, stringOf } from '../../model/json.ts';
import { blocksOf, isBrokenOff, type Message, textOf } from '../../model/message.ts';
import { type RuntimeResult, type RuntimeStep, type RuntimeTurn, timeOfRow } from '../turn.ts';
import {
  attachmentOf,
  blocksFrom,
  contentOfRow,
  type RequestSetup,
  resultOf,
  setupOfShape,
  setupOfSnapshot,
  userMessageOf,
} from './rows.ts';
import { Thread } from './thread.ts';

const REMEMBERED_SHAPES = 16;
/** The model's name on a message that the program wrote itself. */
const SYNTHETIC = '<synthetic>';
const INTERRUPTION = /^\[Request interrupted by user/;
/** Other requests, such as for a title, are no steps of the conversation. */
const CONVERSATION_REQUEST = /^(?:sdk|repl_main_thread|agent:)/;

const NO_ANSWER = 'The call gave no answer, and was made again.';
const NO_PROMPT = 'The transcript has no user message for this turn.';
const UNKNOWN_PARENT = 'The message before this turn is not in the transcript, so the history shown may be wrong.';

/** A model call whose rows may still come. An output has a row for each block, and results can stand between those. */
interface OpenStep {
  step: RuntimeStep;
  messageId?: unknown;
  outputRows: string[];
  /** What the provider said to a call that was then made again. */
  error?: string;
  /** By the call's id, in the order of the calls. */
  calls: Map<unknown, { name: string; result?: RuntimeResult; rows: string[] }>;
  /** What joins the conversation after the results. */
  followers: [Message, string[]][];
  rows: string[];
}

/** Reads the rows of one Claude Code session, or of one sub-agent, in the order of their file. */
export class ClaudeSession {
  /** Oldest first. The last one grows with further rows. A reader takes out those that it is done with. */
  readonly turns: RuntimeTurn[] = [];
  readonly #thread = new Thread();
  readonly #shapes = new LRUCache<string, RequestSetup>({ max: REMEMBERED_SHAPES });
  #setup: RequestSetup = {};
  #turn: RuntimeTurn | undefined;
  #open: OpenStep | undefined;
  /** What was added since the last step. Undefined if the conversation has changed in any other way. */
  #added: Message[] | undefined;
  #tokensBefore: unknown;
  #lastTime: number | undefined;

  /** Whether a row of the latest model call has this id. */
  endsWith(rowId: string): boolean {
    return this.#open?.rows.includes(rowId) === true;
  }

  add(row: JsonObject): void {
    const ids = typeof row.uuid === 'string' ? [row.uuid] : [];
    if (row.type === 'assistant') this.#assistant(row, ids);
    else if (row.type === 'user') this.#user(row, ids);
    else if (row.type === 'attachment') this.#attachment(row, ids);
    else if (row.type === 'api-request') this.#request(row);
    else if (row.type === 'api-request-shape') this.#shapes.set(stringOf(row.shapeHash) ?? '', setupOfShape(row.shape));
    else if (row.subtype === 'compact_boundary') this.#compact(row, ids);
    else this.#note(row, ids);
    if (ids.length > 0) this.#lastTime = timeOfRow(row) ?? this.#lastTime;
  }

  #note({ subtype, error }: JsonObject, ids: string[]): void {
    if (subtype === 'api_error' && this.#open) this.#open.error = stringOf(recordOf(error).formatted);
    this.#pass(ids);
  }

  #request(row: JsonObject): void {
    if (!CONVERSATION_REQUEST.test(stringOf(row.querySource) ?? 'sdk')) return;
    this.#setup = { ...this.#setup, ...this.#shapes.get(stringOf(row.shapeHash) ?? '') };
    this.#beginStep(timeOfRow(row)).step.output.model = recordOf(row.params).model;
  }

  #assistant(row: JsonObject, ids: string[]): void {
    const message = recordOf(row.message);
    const isError = row.isApiErrorMessage === true;
    if (message.model === SYNTHETIC && !isError) {
      this.#follow(assistantFromClaude(message), ids);
      return;
    }
    const last = this.#open;
    const continues =
      last && (last.outputRows.length === 0 || (message.id !== undefined && last.messageId === message.id));
    const open = last && continues ? last : this.#beginStep(this.#lastTime);
    const { step } = open;
    open.messageId = message.id;
    open.outputRows.push(...(ids.length > 0 ? ids : ['']));
    open.rows.push(...ids);
    step.answeredAt = timeOfRow(row);
    if (isError) {
      Object.assign(step.output, { stopReason: 'error', errorMessage: textOf(message) });
      return;
    }
    // Each row repeats the usage of the whole message, and the last has its final count.
    const { content, ...fields } = assistantFromClaude(message);
    (step.output.content as JsonObject[]).push(...content);
    for (const { type, id, name } of content) {
      if (type === 'toolCall') open.calls.set(id, { name: stringOf(name) ?? '', rows: [] });
    }
    const stopReason = open.calls.size > 0 && fields.stopReason === 'stop' ? 'toolUse' : fields.stopReason;
    Object.assign(step.output, defined({ ...fields, stopReason, effort: row.effort, timestamp: step.requestedAt }));
  }

  #user(row: JsonObject, ids: string[]): void {
    const blocks = recordsIn(contentOfRow(row));
    const results = blocks.filter(({ type }) => type === 'tool_result');
    if (results.length > 0) {
      for (const block of results) this.#result(block, row, ids);
      const others = blocks.filter((block) => !results.includes(block));
      if (others.length > 0) this.#follow({ role: 'user', content: blocksFrom(others) }, ids);
      return;
    }
    const message = userMessageOf(row);
    // What a call adds to the conversation, such as a skill's body, is part of its answer.
    const answer = row.isMeta === true ? this.#open?.calls.get(row.sourceToolUseID)?.result?.message : undefined;
    if (answer) {
      answer.content = [...blocksOf(answer), ...blocksFrom(message.content)];
      this.#pass(ids);
    } else if (row.isCompactSummary === true) {
      this.#closeStep();
      const summary = { role: 'compactionSummary', summary: textOf(message), tokensBefore: this.#tokensBefore };
      this.#thread.addSummary(defined(summary), ids);
      this.#added = undefined;
    } else if (this.#turn && INTERRUPTION.test(textOf(message))) {
      this.#turn.wasAborted = true;
      this.#follow(message, ids);
    } else if (this.#beginsTurn(row)) this.#beginTurn(row, message, ids);
    else this.#follow(message, ids);
  }

  /** The program writes user rows too, such as the news that a sub-agent has finished. The turn goes on with those. */
  #beginsTurn({ isMeta, isSidechain, origin }: JsonObject): boolean {
    if (!this.#turn) return isMeta !== true;
    if (isSidechain === true) return this.#open?.step.output.stopReason === 'stop';
    return isMeta !== true && recordOf(origin).kind !== 'task-notification';
  }

  #result(block: JsonObject, row: JsonObject, ids: string[]): void {
    const open = this.#open;
    const call = open?.calls.get(block.tool_use_id);
    if (!open || !call || call.result) {
      this.#follow(resultOf(block, row, ''), ids);
      return;
    }
    call.result = {
      message: resultOf(block, row, call.name),
      at: timeOfRow(row),
      wasRewritten: 'executedInput' in row,
    };
    call.rows = ids;
    open.step.results.push(call.result);
    open.rows.push(...ids);
  }

  #attachment(row: JsonObject, ids: string[]): void {
    const attachment = recordOf(row.attachment);
    if (attachment.type === 'prompt_snapshot') {
      this.#setup = { ...this.#setup, ...setupOfSnapshot(attachment) };
      // The tools are written down only after the first answer.
      for (const step of this.#turn?.steps ?? []) step.tools ??= this.#setup.tools;
      this.#pass(ids);
      return;
    }
    if (attachment.type === 'deferred_tools_record') {
      const search = this.#open?.step.results.findLast(({ message }) => message.toolName === 'ToolSearch');
      if (search) search.message.details = { tools: attachment.entries };
    }
    this.#follow(attachmentOf(row), ids);
  }

  #compact(row: JsonObject, ids: string[]): void {
    this.#closeStep();
    const metadata = recordOf(row.compactMetadata);
    this.#tokensBefore = metadata.preTokens;
    this.#thread.compact(metadata);
    this.#thread.mark(ids);
    this.#added = undefined;
  }

  #beginTurn(row: JsonObject, prompt: Message, ids: string[]): void {
    this.#closeStep(true);
    const isLinked = this.#thread.continueFrom(row.parentUuid);
    this.#turn = {
      id: stringOf(row.promptId) ?? ids[0] ?? '',
      startedAt: timeOfRow(row) ?? this.#lastTime ?? 0,
      history: this.#thread.history,
      prompt,
      steps: [],
      notices: isLinked ? [] : [UNKNOWN_PARENT],
    };
    this.turns.push(this.#turn);
    this.#thread.add(prompt, ids);
    this.#added = undefined;
  }

  #turnWithoutPrompt(at: number | undefined): RuntimeTurn {
    const prompt = { role: 'user', content: '' };
    const turn = { id: `at-${at}`, startedAt: at ?? 0, history: undefined, prompt, steps: [], notices: [NO_PROMPT] };
    this.turns.push(turn);
    return turn;
  }

  #beginStep(requestedAt: number | undefined): OpenStep {
    this.#closeStep();
    this.#turn ??= this.#turnWithoutPrompt(requestedAt);
    const given = this.#added ? { newMessages: this.#added } : { context: this.#thread.history };
    const output = { role: 'assistant', content: [] };
    const step: RuntimeStep = { ...this.#setup, ...given, requestedAt, output, results: [] };
    this.#turn.steps.push(step);
    this.#added = [];
    this.#open = { step, outputRows: [], calls: new Map(), followers: [], rows: [] };
    return this.#open;
  }

  #closeStep(isTurnOver = false): void {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    const { output } = open.step;
    const unanswered = isTurnOver
      ? { stopReason: 'aborted' }
      : { stopReason: 'error', errorMessage: open.error ?? NO_ANSWER };
    if (output.stopReason === undefined) Object.assign(output, unanswered);
    // The program shows the model none of its errors.
    if (isBrokenOff(output.stopReason)) this.#added = undefined;
    else this.#thread.add(output, open.outputRows);
    for (const { result, rows } of open.calls.values()) if (result) this.#thread.add(result.message, rows);
    // A later prompt may name any of these rows as its parent, and still has all the results.
    this.#thread.mark(open.rows);
    for (const [message, ids] of open.followers) this.#follow(message, ids);
  }

  #follow(message: Message, ids: string[]): void {
    if (this.#open) {
      this.#open.followers.push([message, ids]);
      return;
    }
    this.#thread.add(message, ids);
    this.#added?.push(message);
  }

  /** A row that adds no message can be another's parent all the same. */
  #pass(ids: string[]): void {
    const open = this.#open;
    if (open) (open.followers.at(-1)?.[1] ?? open.rows).push(...ids);
    else this.#thread.mark(ids);
  }
}
