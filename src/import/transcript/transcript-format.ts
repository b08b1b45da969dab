import type { JsonObject } from '../../model/json.ts';
import type { Format, Row, RunSink, Verdict } from '../format.ts';
import { isMessage } from '../messages.ts';
import type { Spool } from '../read/spool.ts';
import { nameOf } from '../values.ts';
import { type Entry, entryOf, linkEntries, type Session } from './entries.ts';
import { SessionWalk } from './session-walk.ts';

/** Rows of any other type are linked, since a known row may name one as its parent, but do not move the tip. */
const KNOWN_TYPES = new Set([
  ...['message', 'model_change', 'thinking_level_change', 'compaction', 'reset', 'branch_summary'],
  ...['custom', 'custom_message', 'label', 'session_info'],
]);

/** Finds each row's parent, by OpenClaw's rules. */
class SessionTree {
  readonly entries: Entry[] = [];
  readonly #byId = new Map<unknown, Entry | undefined>();
  #tip: Entry | undefined;
  #lastReset = -1;

  add({ value, row, gapAt }: Row): void {
    if (value.type === 'leaf') {
      this.#tip = this.#find(value.appendMode === 'side' ? value.targetId : (value.appendParentId ?? value.targetId));
      if (typeof value.id === 'string') this.#byId.set(value.id, this.#tip);
      return;
    }
    const entry = entryOf(value, { row, gapAt, order: this.entries.length });
    const twin = this.#byId.get(value.id);
    // The same row again, as when two copies of a session were joined.
    if (twin && twin.at === entry.at && twin.kind === entry.kind) return;
    entry.parent = this.#find(value.parentId);
    if (value.type === 'compaction' || value.type === 'reset') entry.firstKept = this.#firstKeptBy(value);
    if (value.type === 'reset') this.#lastReset = entry.order;
    if (typeof value.id === 'string') this.#byId.set(value.id, entry);
    if (KNOWN_TYPES.has(String(value.type)) && value.appendMode !== 'side') this.#tip = entry;
    this.entries.push(entry);
  }

  #find(id: unknown): Entry | undefined {
    if (id === null) return undefined;
    if (!this.#byId.has(id)) return this.#tip;
    const entry = this.#byId.get(id);
    return entry && entry.order < this.#lastReset ? this.#tip : entry;
  }

  /** Version 1 has no ids, and counts rows from its header. */
  #firstKeptBy({ firstKeptEntryId, firstKeptEntryIndex }: JsonObject): Entry | undefined {
    return typeof firstKeptEntryIndex === 'number'
      ? this.entries[firstKeptEntryIndex - 1]
      : this.#byId.get(firstKeptEntryId);
  }
}

export type SessionFacts = Pick<Session, 'agentId' | 'home' | 'sessionKey' | 'sessionId'>;

/** Session transcripts of versions 1 to 4. Several may follow one another in a file. */
export class TranscriptFormat implements Format {
  readonly #spool: Spool;
  readonly #sessions: Session[] = [];
  readonly #known: SessionFacts | undefined;
  #tree: SessionTree | undefined;

  constructor(spool: Spool, known?: SessionFacts) {
    this.#spool = spool;
    this.#known = known;
  }

  note(row: Row): Verdict | undefined {
    const { type, id, message, timestamp } = row.value;
    if (typeof type !== 'string') return undefined;
    if (type === 'session') {
      this.#begin(nameOf(id));
      return typeof id === 'string' && timestamp !== undefined ? 'known' : 'possible';
    }
    if (type === 'message' && !isMessage(message)) return 'damaged';
    (this.#tree ?? this.#begin(undefined)).add(row);
    return type === 'message' ? 'known' : 'possible';
  }

  #begin(sessionId: string | undefined): SessionTree {
    this.#tree = new SessionTree();
    const read = (entry: Entry): JsonObject => this.#spool.read(entry.row);
    this.#sessions.push({ sessionId, ...this.#known, format: 'transcript', entries: this.#tree.entries, read });
    return this.#tree;
  }

  async link(): Promise<void> {
    this.#tree = undefined;
    for (const { entries } of this.#sessions) await linkEntries(entries);
  }

  async convert(sink: RunSink): Promise<void> {
    for (const session of this.#sessions) await new SessionWalk(session, sink).run();
  }
}
