import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../../src/model/message.ts';

const MANUAL = join(import.meta.dirname, '..', '..', 'node_modules', 'openclaw', 'docs');
export const MESSAGE_BYTES = 2000;

/** Real text: the prose, tables, commands and code of OpenClaw's manual, with no line repeated. */
export class Text {
  readonly #lines: string[];
  #at = 0;
  #stride = 1;

  constructor() {
    const pages = globSync('**/*.md', { cwd: MANUAL }).filter((name) => !/releases|changelog/i.test(name));
    this.#lines = [...new Set(pages.sort().flatMap((name) => readFileSync(join(MANUAL, name), 'utf8').split('\n')))];
  }

  /** The next lines, cut to a length. Once the manual is used up, its lines come again in another order. */
  take(length: number): string {
    const lines: string[] = [];
    for (let taken = 0; taken <= length; this.#at += this.#stride) {
      if (this.#at >= this.#lines.length) this.#at = this.#stride++;
      const line = this.#lines[this.#at] ?? '';
      lines.push(line);
      taken += line.length + 1;
    }
    return lines.join('\n').slice(0, length).toWellFormed();
  }

  user(length = MESSAGE_BYTES): Message {
    return { role: 'user', content: [{ type: 'text', text: this.take(length) }] };
  }

  /** An agent at work: by turns a reply that calls a tool, and that tool's result. */
  steps(count: number, length = MESSAGE_BYTES): Message[] {
    return Array.from({ length: count }, (_, n) => {
      const id = `call_${Math.floor(n / 2)}`;
      const text = { type: 'text', text: this.take(length) };
      if (n % 2) return { role: 'toolResult', toolCallId: id, toolName: 'read', content: [text], isError: false };
      const call = { type: 'toolCall', id, name: 'read', arguments: { path: `notes/${n}.md` } };
      const usage = { input: 500 * n, output: 500, cacheRead: 0, cacheWrite: 0 };
      return { role: 'assistant', content: [text, call], stopReason: 'toolUse', usage };
    });
  }
}

export const jsonBytes = (values: readonly unknown[]): number =>
  values.reduce<number>((total, value) => total + Buffer.byteLength(JSON.stringify(value)), 0);
