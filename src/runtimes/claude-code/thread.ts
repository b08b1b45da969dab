import { type JsonObject, recordOf, stringOf } from '../../model/json.ts';
import type { Message } from '../../model/message.ts';
import type { History } from '../turn.ts';

interface Link extends History {
  readonly earlier: Link | undefined;
  /** The rows that the message was made from. */
  readonly rowIds: readonly string[];
}

/** The conversation that a session's rows add up to, through rewinds and compactions. */
export class Thread {
  #tip: Link | undefined;
  /** The conversation as each row since the last compaction left it. */
  readonly #after = new Map<string, Link | undefined>();
  /** What a compaction keeps, until its summary has come. */
  #kept: Link[] = [];

  get history(): History | undefined {
    return this.#tip;
  }

  add(message: Message, rowIds: readonly string[]): void {
    this.#tip = { message, rowIds, earlier: this.#tip };
    this.mark(rowIds);
  }

  /** Notes that these rows lead up to here. */
  mark(rowIds: readonly string[]): void {
    for (const id of rowIds) this.#after.set(id, this.#tip);
  }

  /** Goes back to a prompt's parent, as when the user rewound. False if there is no such row, and nothing was changed. */
  continueFrom(parentId: unknown): boolean {
    if (parentId !== null && !this.#after.has(stringOf(parentId) ?? '')) return this.#tip === undefined;
    this.#tip = this.#after.get(stringOf(parentId) ?? '');
    return true;
  }

  compact({ preservedMessages, preservedSegment }: JsonObject): void {
    const links: Link[] = [];
    for (let link = this.#tip; link; link = link.earlier) links.push(link);
    links.reverse();
    const { uuids } = recordOf(preservedMessages);
    if (Array.isArray(uuids)) {
      const ids = new Set(uuids);
      this.#kept = links.filter(({ rowIds }) => rowIds.some((id) => ids.has(id)));
    } else {
      const { headUuid, tailUuid } = recordOf(preservedSegment);
      const head = links.findIndex(({ rowIds }) => rowIds.some((id) => id === headUuid));
      const tail = links.indexOf(this.#after.get(stringOf(tailUuid) ?? '') as Link);
      this.#kept = head < 0 ? [] : links.slice(head, tail < 0 ? undefined : tail + 1);
    }
    this.#tip = undefined;
    this.#after.clear();
  }

  /** The messages that were kept follow the summary. */
  addSummary(summary: Message, rowIds: readonly string[]): void {
    this.add(summary, rowIds);
    for (const link of this.#kept.splice(0)) this.add(link.message, link.rowIds);
    this.mark(rowIds);
  }
}
