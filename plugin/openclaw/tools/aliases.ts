import { insideJson, isRecord } from '../../../src/model/json.ts';
import type { Message } from '../../../src/model/message.ts';

/** Names that the host uses for a fork's things, such as its copy's path, with the names that the model knows. */
export class Aliases {
  readonly #shown = new Map<string, string>();

  add(real: string, shown: string): void {
    this.#shown.set(real, shown);
  }

  /** `quotesJson` says that the result's text is JSON, as that of Tool Search and Code Mode is. */
  restore(result: Message, quotesJson: boolean): Message {
    if (this.#shown.size === 0) return result;
    const pairs = [...this.#shown].sort(([a], [b]) => b.length - a.length);
    const quoted = pairs.map(([real, shown]): Pair => [insideJson(real), insideJson(shown)]);
    return {
      ...result,
      content: replaced(result.content, quotesJson ? quoted : pairs),
      ...(result.details !== undefined && { details: replaced(result.details, pairs) }),
    };
  }
}

type Pair = [real: string, shown: string];

function replaced(value: unknown, pairs: Pair[]): unknown {
  if (typeof value === 'string')
    return pairs.reduce((text, [real, shown]) => text.replaceAll(real, () => shown), value);
  if (Array.isArray(value)) return value.map((item) => replaced(item, pairs));
  if (!isRecord(value) || value.type === 'image') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item, pairs)]));
}
