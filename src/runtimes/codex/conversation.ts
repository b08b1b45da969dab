import { CODEX_INSTRUCTIONS } from '../../model/codex.ts';
import { defined, type JsonObject, recordsIn, stringOf } from '../../model/json.ts';
import { type Message, textOf } from '../../model/message.ts';
import type { History } from '../turn.ts';
import { hasProjectFiles, inputOf, isResult, outputBlocksOf, resultOf } from './openclaw-messages.ts';

const ENCRYPTED_SUMMARY = '[A summary of the conversation so far, which the provider has encrypted.]';

/** Codex puts tags around what OpenClaw gives it. */
const bare = (line: string): string => line.replace(/^<\/?\w+>|<\/\w+>$/g, '').trim();

/** What a thread has given the model so far, through compactions and rollbacks. */
export class Conversation {
  history: History | undefined;
  hasEncryptedSummary = false;
  /** The `AGENTS.md` files as the model last got them, and when. */
  projectInstructions: { text: string; at: number } | undefined;
  readonly #developerLines = new Set<string>();
  /** The conversation before each turn, for a rollback. */
  readonly #beforeTurns: (History | undefined)[] = [];

  add(message: Message, at = 0): void {
    this.history = { message, earlier: this.history };
    if (message.role === 'developer')
      for (const line of textOf(message).split('\n')) this.#developerLines.add(bare(line));
    if (message.customType !== CODEX_INSTRUCTIONS) return;
    const text = textOf(message);
    if (hasProjectFiles(text) || !this.projectInstructions) this.projectInstructions = { text, at };
  }

  /** An item that is no step of this thread, such as one that it inherited. */
  addItem(item: JsonObject, at?: number): void {
    const content = outputBlocksOf(item);
    if (content?.length === 0) return;
    if (content) this.add({ role: 'assistant', content });
    else this.add(isResult(item) ? resultOf(item, undefined, false) : inputOf(item), at);
  }

  /** Whether a developer message has had this line. */
  wasTold(line: string): boolean {
    return this.#developerLines.has(bare(line));
  }

  turnBegins(): void {
    this.#beforeTurns.push(this.history);
  }

  rollBack(turns: number): void {
    const undone = turns > 0 ? this.#beforeTurns.splice(-turns) : [];
    if (undone.length > 0) this.history = undone[0];
  }

  /** The summary comes after the messages that are kept. OpenAI writes its own, and any other provider's is a user message. */
  compact(
    { message, replacement_history: kept }: JsonObject,
    tokensBefore: number | undefined,
    at: number | undefined,
  ): void {
    const text = stringOf(message) ?? '';
    const summarise = (summary: string): void =>
      this.add(defined({ role: 'compactionSummary', summary, tokensBefore }));
    this.history = undefined;
    this.hasEncryptedSummary = false;
    this.#beforeTurns.length = 0;
    for (const item of recordsIn(kept)) {
      if (typeof item.encrypted_content === 'string' && item.type !== 'reasoning') {
        this.hasEncryptedSummary = true;
        summarise(ENCRYPTED_SUMMARY);
      } else if (text !== '' && item.role === 'user' && textOf(inputOf(item)) === text) summarise(text);
      else this.addItem(item, at);
    }
    if (!Array.isArray(kept)) summarise(text);
  }
}
