import { createPacer } from '../../util/pacer.ts';
import { readingsOf } from './escapes.ts';
import { formSpans } from './forms.ts';
import { KnownSecrets, MIN_LENGTH } from './known-secrets.ts';
import { namedSpans } from './named-values.ts';
import { privateKeySpans } from './private-keys.ts';
import { lintedSecrets } from './secretlint.ts';
import { merged, type Span } from './spans.ts';
import { mapTexts } from './texts.ts';

/** secretlint is given many texts at once, in windows that overlap by more than any secret's length. */
const WINDOW = 64 * 1024;
const OVERLAP = 17 * 1024;
/** Shorter than any name with its value. */
const MIN_TEXT = 6;

const spansByRule = (text: string): Span[] => [...formSpans(text), ...privateKeySpans(text), ...namedSpans(text)];

/**
 * Hides secrets. Show it everything with `learn` first: a secret that was found in one place is then hidden in all,
 * even where nothing marks it. Each gets a number, so that equal values stay equal and different ones stay different.
 */
export class Redactor {
  readonly #known = new KnownSecrets();
  readonly #numbers = new Map<string, number>();
  readonly #pace = createPacer();
  #replacements = 0;
  #unlinted = '';

  /** How many different values were hidden. */
  get count(): number {
    return this.#numbers.size;
  }

  async learn(value: unknown): Promise<void> {
    const texts: string[] = [];
    mapTexts(value, (text, isSecret) => {
      if (isSecret) this.#known.add(text);
      if (text.length >= MIN_LENGTH) texts.push(text);
      return text;
    });
    for (const text of texts) await this.#learnText(text);
  }

  /** Has a value hidden wherever it stands, though nothing marks it as a secret. */
  hide(value: string): void {
    this.#known.add(value);
  }

  async finishLearning(): Promise<void> {
    while (this.#unlinted !== '') await this.#lint();
  }

  /** Gives the value itself where it holds no secret. */
  redact<T>(value: T): T {
    const before = this.#replacements;
    const copy = mapTexts(value, (text, isSecret) => (isSecret ? this.marker(text) : this.#redactText(text)));
    return this.#replacements === before ? value : (copy as T);
  }

  async #learnText(original: string): Promise<void> {
    let plainest = original;
    for (const { text } of readingsOf(original)) {
      for (const span of spansByRule(text)) this.#known.add(text.slice(...span));
      plainest = text;
      await this.#pace();
    }
    // The quote keeps a rule from reading on into the next text.
    this.#unlinted += `${plainest}\n"\n`;
    while (this.#unlinted.length >= WINDOW) await this.#lint();
  }

  async #lint(): Promise<void> {
    const text = this.#unlinted.slice(0, WINDOW);
    this.#unlinted = text.length < WINDOW ? '' : this.#unlinted.slice(WINDOW - OVERLAP);
    for (const secret of await lintedSecrets(text)) this.#known.add(secret);
    await this.#pace();
  }

  #redactText(original: string): string {
    if (original.length < MIN_TEXT) return original;
    const spans: Span[] = [];
    /** A secret gets the same number however it was escaped, so it is known by its plainest reading. */
    const secrets = new Map<string, string>();
    for (const { text, locate } of readingsOf(original)) {
      for (const found of [...spansByRule(text), ...this.#known.spansIn(text)]) {
        const span = locate(found);
        spans.push(span);
        secrets.set(span.join(), text.slice(...found));
      }
    }
    let redacted = '';
    let from = 0;
    for (const span of merged(spans)) {
      redacted += original.slice(from, span[0]) + this.marker(secrets.get(span.join()) ?? original.slice(...span));
      from = span[1];
    }
    return redacted + original.slice(from);
  }

  /** What stands in for a secret. */
  marker(secret: string): string {
    const number = this.#numbers.get(secret) ?? this.#numbers.size + 1;
    if (number > this.#numbers.size) this.#numbers.set(structuredClone(secret), number);
    this.#replacements += 1;
    return `[REDACTED:${number}]`;
  }
}
