import { isRecord, type JsonObject } from '../model/json.ts';
import { createPacer } from '../util/pacer.ts';
import { couldBeSecret, isPasswordKey, isSecretKey, type Span, spansByRule } from './secret-rules.ts';
import { lintedSecrets } from './secretlint.ts';

/** Long texts are searched in windows, which overlap by more than any secret's length. */
const WINDOW = 64 * 1024;
const OVERLAP = 17 * 1024;
/** A shorter value, or a plain word, is hidden only where its surroundings give it away. */
const MIN_ECHO = 8;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;

/** Providers refuse a conversation in which these were altered. */
const PROTECTED_KEY = /^(?:id|toolCallId|responseId|signature|\w+Signature)$/;
const BLOCK_TYPES = new Set<unknown>(['text', 'thinking', 'toolCall', 'image']);

function isProtected(owner: JsonObject, key: string): boolean {
  if (owner.type === 'image' && key === 'data') return true;
  return (typeof owner.role === 'string' || BLOCK_TYPES.has(owner.type)) && PROTECTED_KEY.test(key);
}

/** A tool's parameter may be called `password`; its schema is no secret. */
const isSchema = (value: JsonObject): boolean => ['type', 'anyOf', 'description', '$ref'].some((key) => key in value);

type Change = (text: string, isSecret: boolean) => string;

/** A copy of the value with each text changed. `isSecret` is set for what stands under a key such as `password`. */
function mapTexts(value: unknown, change: Change, isSecret = false): unknown {
  if (typeof value === 'string') return change(value, isSecret && couldBeSecret(value));
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, isSecret));
  if (!isRecord(value)) return value;
  const inherited = isSecret && !isSchema(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      if (typeof item === 'string' && isProtected(value, key)) return [key, item];
      if (typeof item === 'number' && isPasswordKey(key)) return [key, change(String(item), true)];
      return [change(key, false), mapTexts(item, change, inherited || isSecretKey(key))];
    }),
  );
}

/**
 * Hides secrets. Show it everything with `learn` first: a secret that was found in one place is then hidden in all,
 * even where nothing marks it. Each gets a number, so that equal values stay equal and different ones stay different.
 */
export class Redactor {
  /** The secrets to hide everywhere, by their first characters. */
  readonly #known = new Map<string, Set<string>>();
  readonly #numbers = new Map<string, number>();
  readonly #pace = createPacer();
  #knownStarts: RegExp | undefined;
  #replacements = 0;
  #unsearched = '';

  /** How many different values were hidden. */
  get count(): number {
    return this.#numbers.size;
  }

  async learn(value: unknown): Promise<void> {
    mapTexts(value, (text, isSecret) => {
      if (isSecret) this.#remember(text);
      // The quote keeps a rule from reading on into the next text.
      if (text.length >= MIN_ECHO) this.#unsearched += `${text}\n"\n`;
      return text;
    });
    while (this.#unsearched.length >= WINDOW) await this.#search();
  }

  async finishLearning(): Promise<void> {
    while (this.#unsearched !== '') await this.#search();
    const starts = [...this.#known.keys()].map(RegExp.escape);
    if (starts.length > 0) this.#knownStarts = new RegExp(`(?=${starts.join('|')})`, 'g');
  }

  /** Gives the value itself where it holds no secret. */
  redact<T>(value: T): T {
    const before = this.#replacements;
    const copy = mapTexts(value, (text, isSecret) => (isSecret ? this.#marker(text) : this.#redactText(text)));
    return this.#replacements === before ? value : (copy as T);
  }

  async #search(): Promise<void> {
    const text = this.#unsearched.slice(0, WINDOW);
    const isLast = text.length < WINDOW;
    this.#unsearched = isLast ? '' : this.#unsearched.slice(WINDOW - OVERLAP);
    for (const [start, end] of spansByRule(text)) if (isLast || end < WINDOW) this.#remember(text.slice(start, end));
    await this.#pace();
    for (const secret of await lintedSecrets(text)) this.#remember(secret);
    await this.#pace();
  }

  #remember(secret: string): void {
    if (secret.length < MIN_ECHO || PLAIN_WORD.test(secret)) return;
    const start = secret.slice(0, MIN_ECHO);
    // A slice would keep its whole window alive.
    this.#known.set(start, (this.#known.get(start) ?? new Set<string>()).add(structuredClone(secret)));
  }

  #redactText(text: string): string {
    if (text.length < MIN_ECHO) return text;
    const spans = spansByRule(text);
    for (const { index } of this.#knownStarts ? text.matchAll(this.#knownStarts) : []) {
      for (const secret of this.#known.get(text.slice(index, index + MIN_ECHO)) ?? []) {
        if (text.startsWith(secret, index)) spans.push([index, index + secret.length]);
      }
    }
    let redacted = '';
    let from = 0;
    for (const [start, end] of merged(spans)) {
      redacted += text.slice(from, start) + this.#marker(text.slice(start, end));
      from = end;
    }
    return redacted + text.slice(from);
  }

  #marker(secret: string): string {
    const number = this.#numbers.get(secret) ?? this.#numbers.size + 1;
    this.#numbers.set(structuredClone(secret), number);
    this.#replacements += 1;
    return `[REDACTED:${number}]`;
  }
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}
