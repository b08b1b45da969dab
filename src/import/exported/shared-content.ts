import type { ContentField } from '../../model/checkpoint.ts';
import { isRecord } from '../../model/json.ts';
import { previewOf, resultText, textOf } from '../../model/message.ts';
import { LOST } from '../../model/openclaw-losses.ts';
import { Content, Conversation } from '../../recording/content.ts';
import { STEP_PREVIEW } from '../../recording/run-writer.ts';
import type { RunSink } from '../format.ts';
import type { Spool } from '../read/spool.ts';
import type { LinkRow } from './rows.ts';

/** Where an export's content and links are, by their numbers in the file. */
export interface ContentIndex {
  rows: Map<number, number>;
  links: Map<number, LinkRow>;
}

interface Chain {
  conversation: Conversation;
  hasGaps: boolean;
}

export interface StepContent {
  hash: string;
  size?: number;
  preview?: string;
}

/** Stores an export's content as it is first used. Hashes and previews are worked out here, never taken from the file. */
export class SharedContent {
  readonly #index: ContentIndex;
  readonly #spool: Pick<Spool, 'read'>;
  readonly #sink: RunSink;
  readonly #hashes = new Map<number, string>();
  readonly #steps = new Map<string, StepContent>();
  readonly #chains = new Map<number | undefined, Chain>();

  constructor(index: ContentIndex, spool: Pick<Spool, 'read'>, sink: RunSink) {
    this.#index = index;
    this.#spool = spool;
    this.#sink = sink;
    this.#chains.set(undefined, { conversation: Conversation.EMPTY, hasGaps: false });
  }

  /** Each of these gives undefined where the file has no such content. */
  value(id: number | undefined): unknown {
    const row = id === undefined ? undefined : this.#index.rows.get(id);
    return row === undefined ? undefined : this.#spool.read(row).value;
  }

  content(id: number | undefined, read = (): unknown => this.value(id)): Content | undefined {
    if (id === undefined || !this.#index.rows.has(id)) return undefined;
    const hash = this.#hashes.get(id);
    if (hash) return Content.stored(hash);
    const content = Content.of(read());
    this.#hashes.set(id, content.hash);
    this.#sink.keep({ contents: [content] });
    return content;
  }

  step(id: number, field: ContentField): StepContent | undefined {
    const known = this.#steps.get(field + id);
    if (known) return known;
    const value = this.value(id);
    const hash = this.content(id, () => value)?.hash;
    if (!hash) return undefined;
    const text =
      field === 'args' ? (JSON.stringify(value) ?? '') : field === 'result' ? resultText(value) : textOf(value);
    const step: StepContent = text ? { hash, size: text.length, preview: previewOf(text, STEP_PREVIEW) } : { hash };
    this.#steps.set(field + id, step);
    return step;
  }

  async chain(tip: number | undefined): Promise<Chain> {
    const missing: LinkRow[] = [];
    let id = tip;
    while (id !== undefined && !this.#chains.has(id)) {
      const link = this.#index.links.get(id);
      if (!link) break;
      missing.push(link);
      id = link.parent;
    }
    let chain = this.#chains.get(id) ?? { conversation: Conversation.EMPTY, hasGaps: true };
    for (const link of missing.reverse()) {
      const value = this.value(link.message);
      const message = isRecord(value) ? this.content(link.message, () => value) : undefined;
      const conversation = chain.conversation.with(message ?? Content.of({ role: 'user', content: LOST }));
      chain = { conversation, hasGaps: chain.hasGaps || !message };
      this.#chains.set(link.id, chain);
      this.#sink.keep({ conversation });
      await this.#sink.pace();
    }
    return chain;
  }
}
