import type { Attributes } from '@opentelemetry/api';
import { LRUCache } from 'lru-cache';
import { Redactor } from '../../export/redaction/redactor.ts';
import { CONTENT_FIELDS, type ContextRef } from '../../model/checkpoint.ts';
import { toJson } from '../../model/json.ts';
import { resultText, textOf } from '../../model/message.ts';
import { type ModelCall, type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { cutText, finishReasonOf, genAiMessageOf, textPart, toolDefinitionsOf } from './messages.ts';

/** With the whole conversation on each call, a trace would grow with the square of its run. */
const MAX_INPUT_MESSAGES = 50;
const MAX_INPUT_CHARACTERS = 200_000;
const CACHED_CHARACTERS = 4_000_000;

/** What a run's spans say of its conversation. Each text is redacted before it is cut, so no cut leaves half a secret. */
export class TraceContent {
  readonly #turn: Turn;
  readonly #redactor: Redactor;
  /** As JSON, by the hash of what they were made from. */
  readonly #converted = new LRUCache<string, string>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (json) => json.length + 1,
  });
  #toolsSent: string | undefined;

  private constructor(turn: Turn, redactor: Redactor) {
    this.#turn = turn;
    this.#redactor = redactor;
  }

  /** Reads the run once to find its secrets, so that one that is marked in one place is hidden in all. */
  static async of(turn: Turn, signal: AbortSignal): Promise<TraceContent> {
    const { run, checkpoints, modelCalls, content } = turn;
    const hashes = new Set([run.prompt?.ref, run.reply?.ref]);
    for (const { refs, context } of checkpoints) {
      for (const hash of [context?.system, context?.tools, ...CONTENT_FIELDS.map((field) => refs?.[field])])
        hashes.add(hash);
    }
    for (const [at, { before }] of modelCalls.entries()) {
      if (!before?.context) continue;
      const start = at === 0 ? 0 : firstInputOf(before.context);
      for (const hash of await content.messageHashes(before.context, start, before.context.length)) hashes.add(hash);
    }
    const redactor = new Redactor();
    for (const hash of hashes) {
      signal.throwIfAborted();
      await redactor.learn(await valueAt(turn, hash));
    }
    await redactor.learn([run.error, checkpoints.map(({ error }) => error)]);
    await redactor.finishLearning();
    return new TraceContent(turn, redactor);
  }

  text(text: string | undefined): string | undefined {
    return text && cutText(this.#redactor.redact(text));
  }

  async ofRun(): Promise<Attributes> {
    const { prompt, reply } = this.#turn.run;
    const said = async (hash: string): Promise<object[]> => [textPart(textOf(await this.#read(hash)))];
    return {
      'gen_ai.input.messages': prompt && toJson([{ role: 'user', parts: await said(prompt.ref) }]),
      'gen_ai.output.messages':
        reply && toJson([{ role: 'assistant', parts: await said(reply.ref), finish_reason: 'stop' }]),
    };
  }

  async ofModelCall({ before, after }: ModelCall): Promise<Attributes> {
    const context = before?.context;
    const { system, tools } = context ?? {};
    const toolsChanged = tools !== this.#toolsSent;
    this.#toolsSent = tools;
    const output = after?.refs?.output && {
      ...genAiMessageOf(await this.#read(after.refs.output)),
      role: 'assistant',
      finish_reason: finishReasonOf(after.finishReason ?? 'stop'),
    };
    return {
      ...(context && (await this.#input(context))),
      'gen_ai.output.messages': output && toJson([output]),
      'gen_ai.system_instructions': system && (await this.#convert(system, (text) => [textPart(text)])),
      'gen_ai.tool.definitions': tools && toolsChanged ? await this.#convert(tools, toolDefinitionsOf) : undefined,
    };
  }

  async ofToolCall({ first, after }: ToolCall): Promise<Attributes> {
    const args = after?.refs?.executedArgs ?? first.refs?.args;
    const result = after?.refs?.result;
    return {
      'gen_ai.tool.call.arguments': args && cutText(toJson(await this.#read(args))),
      'gen_ai.tool.call.result': result && cutText(resultText(await this.#read(result))),
    };
  }

  async #input(context: ContextRef): Promise<Attributes> {
    const hashes = await this.#turn.content.messageHashes(context, firstInputOf(context), context.length);
    const messages: string[] = [];
    let characters = 0;
    for (const hash of hashes.toReversed()) {
      const message = await this.#convert(hash, genAiMessageOf);
      characters += message.length;
      if (messages.length > 0 && characters > MAX_INPUT_CHARACTERS) break;
      messages.unshift(message);
    }
    return {
      'gen_ai.input.messages': `[${messages.join(',')}]`,
      'ocdt.input.omitted_messages': context.length - messages.length || undefined,
    };
  }

  async #convert(hash: string, convert: (value: unknown) => unknown): Promise<string> {
    const json = this.#converted.get(hash) ?? toJson(convert(await this.#read(hash)));
    this.#converted.set(hash, json);
    return json;
  }

  async #read(hash: string): Promise<unknown> {
    return this.#redactor.redact(await valueAt(this.#turn, hash));
  }
}

const firstInputOf = ({ length }: ContextRef): number => Math.max(0, length - MAX_INPUT_MESSAGES);
