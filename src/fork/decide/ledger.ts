import { describeChanges, jsonChanges } from '../../diff/json-changes.ts';
import { commonPrefixLength } from '../../diff/text-diff.ts';
import { isEmpty, NOTHING, overlap, type Scope } from '../../host/effects.ts';
import { isRecord } from '../../model/json.ts';
import { previewOf, resultText } from '../../model/message.ts';
import {
  changedFiles,
  type Describe,
  type KnownCall,
  type LedgerRecord,
  recordedCall,
  unseenWrites,
} from './known-call.ts';
import { isAboutSameThing } from './same-thing.ts';

export interface RecordedEntry extends KnownCall {
  record: LedgerRecord;
  wasRefused: boolean;
  /** The snapshots around it differ, and it was the only call between them. */
  surelyWroteFiles: boolean;
}

interface Entry extends RecordedEntry {
  position: number;
  unseen: Scope;
}

/** A result for a call, and why it may not be the one that the tool would give now. */
export interface Match {
  /** Absent for a file that is read as the fork knows it to have been written. */
  record?: LedgerRecord;
  result: unknown;
  stale?: string;
}

export interface Nearest {
  nearest?: LedgerRecord;
  difference: string;
}

/** Bounds the work for one call, since a run that loops has thousands of equal ones. */
const CANDIDATES = 8;
const NEAREST_CANDIDATES = 50;
const CALLS_COMPARED = 500;
/** Many tools report a refusal in their text alone. */
const REFUSAL = /^\s*(?:error\b|\{\s*"error"\s*:\s*["{])/i;

function named({ toolName, args }: KnownCall): string {
  const subject = isRecord(args) ? (args.path ?? args.command) : undefined;
  return typeof subject === 'string' ? `${toolName} (${previewOf(subject, 60)})` : toolName;
}

/**
 * The recorded calls that a fork can reuse, and what the fork has done of them. A result is stale when the calls that
 * came before it in the recording and those that the fork has made differ by one that writes what it reads.
 */
export class Ledger {
  readonly #describe: Describe;
  readonly #entries = new Map<LedgerRecord, Entry>();
  readonly #unused: Map<string, Entry[]>;
  readonly #used = new Map<string, Entry[]>();
  /** Calls from before the fork point, each of which may be made once more. */
  readonly #inherited: Set<Entry>;
  /** The recorded calls with effects that the fork has not made, in order; and those that it has. */
  #undone: Set<Entry>;
  readonly #done = new Set<Entry>();
  #furthestDone = -1;
  #outsideChanges = 0;
  /** Calls with effects that the fork made, and the recording does not have. */
  readonly #own = new Set<KnownCall>();
  /** Those of them that were answered without running, and with what. */
  readonly #pretended = new Map<KnownCall, string>();
  readonly #replaced = new Set<RecordedEntry>();
  readonly #byTool: Map<string, Entry[]>;
  readonly #tellsThingsApart: boolean;
  /** The text of the files that the fork knows, because they were written whole. */
  readonly #written = new Map<string, string>();

  /** Unless it `tellsThingsApart`, any change outside the workspace makes every result from there stale. */
  constructor(
    records: readonly LedgerRecord[],
    inherited: readonly LedgerRecord[],
    describe: Describe,
    tellsThingsApart = false,
  ) {
    this.#tellsThingsApart = tellsThingsApart;
    this.#describe = describe;
    const before = inherited.map((record) => this.#enter(record));
    const after = records.map((record) => this.#enter(record));
    this.#inherited = new Set(before);
    this.#byTool = Map.groupBy([...after, ...before.toReversed()], ({ toolName }) => toolName);
    this.#unused = Map.groupBy(after, ({ key }) => key);
    this.#undone = new Set(after.filter(({ writes }) => !isEmpty(writes)));
    for (const entry of before) {
      this.#markUsed(entry);
      this.#trackText(entry);
      if (!isEmpty(entry.writes)) this.#done.add(entry);
    }
  }

  #enter(record: LedgerRecord): Entry {
    const { batch, isError, result } = record;
    const described = recordedCall(record, this.#describe);
    const wasRefused = described.dryRunWrites !== undefined && (isError === true || REFUSAL.test(resultText(result)));
    const call = wasRefused && this.#tellsThingsApart ? { ...described, writes: NOTHING } : described;
    const surelyWroteFiles = Boolean(
      batch?.records.length === 1 && batch.filesBefore && batch.filesAfter && changedFiles(batch),
    );
    const position = batch?.position ?? this.#entries.size;
    const entry = { ...call, record, position, wasRefused, surelyWroteFiles, unseen: unseenWrites(call, record) };
    this.#entries.set(record, entry);
    return entry;
  }

  /** The best result for a call, which is then used up. `files` are the fork's, where they are known for sure. */
  take(call: KnownCall, toolCallId: string, files?: string): Match | undefined {
    const unused = this.#unused.get(call.key) ?? [];
    // The ledger is in finishing order, so of two equal parallel calls each must get its own.
    const next = unused.slice(0, CANDIDATES);
    const own = next.find(({ record }) => record.toolCallId === toolCallId);
    const again = (this.#used.get(call.key) ?? [])
      .slice(-CANDIDATES)
      .filter((entry) => isEmpty(call.writes) || this.#inherited.has(entry))
      .reverse();
    const candidates = [...(own ? [own] : []), ...next, ...again];
    const fresh = candidates.find((entry) => !this.#whyStale(entry, files));
    const text = fresh ? undefined : this.#knownText(call);
    if (text !== undefined) return { result: text };
    const entry = fresh ?? candidates[0];
    if (!entry) return undefined;
    const stale = this.#whyStale(entry, files);
    const place = next.indexOf(entry);
    if (place >= 0) this.#markUsed(unused.splice(place, 1)[0] as Entry);
    else if (!isEmpty(call.writes)) this.#inherited.delete(entry);
    return { record: entry.record, result: entry.record.result, stale };
  }

  /** Notes that a call took effect in the fork: as `record` did in the recording, or only in the `pretence` of an answer. */
  made(call: KnownCall, record?: LedgerRecord, pretence?: { result?: unknown }): void {
    const entry = record && this.#entries.get(record);
    this.#trackText(entry ?? call);
    if (entry && this.#undone.delete(entry)) {
      this.#done.add(entry);
      this.#furthestDone = Math.max(this.#furthestDone, entry.position);
    } else if (!isEmpty((entry ?? call).writes)) {
      this.#own.add(call);
      if (pretence) this.#pretended.set(call, resultText(pretence.result));
    }
  }

  /** The recorded calls to a tool, those after the fork point first. */
  callsTo(toolName: string): readonly RecordedEntry[] {
    return (this.#byTool.get(toolName) ?? []).slice(0, CALLS_COMPARED);
  }

  /** Whether the call writes one file, and the text that it leaves there can be told. */
  knowsTextAfter({
    writes: {
      files: [path = ''],
    },
    textAfter,
  }: KnownCall): boolean {
    return textAfter?.(this.#written.get(path)) !== undefined;
  }

  get ownCallCount(): number {
    return this.#own.size;
  }

  /** Lets a new call take the place of a recorded one that the fork has not made. False if that place is taken. */
  takePlaceOf(recorded: RecordedEntry): boolean {
    const isFree = this.#undone.has(recorded as Entry) && !this.#replaced.has(recorded);
    this.#replaced.add(recorded);
    return isFree;
  }

  /** How today's world, in which the recording's effects happened and the fork's did not, bears on a real look-up. */
  doubtsAboutToday(call: KnownCall): { stale?: string; note?: string } {
    const changes = (writer: KnownCall): boolean => this.#affects(writer, { ...writer.writes, files: [] }, call);
    const pretended = this.#pretended.keys().find(changes);
    const undone = this.#undone.values().find(changes);
    return {
      stale: pretended && `the fork called ${named(pretended)}, which did not really run`,
      note:
        undone &&
        `${call.toolName} may show what the recording did with ${named(undone)}, which the fork has not done.`,
    };
  }

  /** Notes that a call which really ran did not go as it was recorded. */
  noteOtherResult(call: KnownCall): void {
    if (!isEmpty(call.writes)) this.#own.add(call);
    this.#forgetText(call.writes);
  }

  /** Takes back `made`, for a call that the host refused. */
  refused(call: KnownCall, record?: LedgerRecord): void {
    this.#forgetText(call.writes);
    const entry = record && this.#entries.get(record);
    if (this.#own.delete(call) || !entry || !this.#done.delete(entry)) return;
    this.#undone = new Set([...this.#undone, entry].sort((a, b) => a.position - b.position));
  }

  /** Notes that the fork has come to a turn before which the files may have been changed from outside. */
  noteOutsideChange(): void {
    this.#outsideChanges += 1;
    this.#written.clear();
  }

  /** The most similar recorded call to one that has no match. */
  nearestTo(call: KnownCall): Nearest {
    const used = this.#used.get(call.key)?.at(-1);
    if (used) return { nearest: used.record, difference: 'the recorded calls with these arguments have all been used' };
    const [best] = this.#entries
      .values()
      .filter((entry) => entry.toolName === call.toolName && !this.#inherited.has(entry))
      .take(NEAREST_CANDIDATES)
      .map(({ record, args, key }) => ({
        record,
        changes: jsonChanges(args, call.args),
        shared: commonPrefixLength(key, call.key),
      }))
      .toArray()
      .sort((a, b) => a.changes.length - b.changes.length || b.shared - a.shared);
    if (!best) return { difference: 'the recording has no finished call to this tool after the fork point' };
    return { nearest: best.record, difference: describeChanges(best.changes) };
  }

  #markUsed(entry: Entry): void {
    const used = this.#used.get(entry.key);
    if (used) used.push(entry);
    else this.#used.set(entry.key, [entry]);
  }

  #whyStale(entry: Entry, files: string | undefined): string | undefined {
    const { record, position, reads } = entry;
    if (isEmpty(reads)) return undefined;
    const filesAreSame = files !== undefined && files === record.batch?.filesBefore?.tree;
    if (!filesAreSame && reads.files.length > 0 && (record.batch?.outsideChanges ?? 0) !== this.#outsideChanges) {
      return 'it was recorded in another turn, and the files may have been changed between the two';
    }
    const affects = (other: Entry): boolean => this.#affects(other, filesAreSame ? other.unseen : other.writes, entry);
    const own = this.#own
      .values()
      .find((other) => this.#affects(other, filesAreSame ? { ...other.writes, files: [] } : other.writes, entry));
    if (own) return `the fork called ${named(own)}, which the recording did not`;
    for (const skipped of this.#undone) {
      if (skipped.position >= position) break;
      if (affects(skipped)) return `it was recorded after ${named(skipped)}, which the fork has not done`;
    }
    const isRepeat = this.#inherited.has(entry);
    if (!isRepeat && position >= this.#furthestDone) return undefined;
    const later = this.#done.values().find((other) => (other === entry || other.position > position) && affects(other));
    return later && `it was recorded before ${named(later)} took effect`;
  }

  #affects(writer: KnownCall | Entry, writes: Scope, reader: KnownCall): boolean {
    if (!overlap(writes, reader.reads)) return false;
    if (!this.#tellsThingsApart || overlap({ ...writes, outside: false }, reader.reads)) return true;
    const result = 'record' in writer ? resultText(writer.record.result) : this.#pretended.get(writer);
    return isAboutSameThing(writer, reader, result);
  }

  #trackText({ writes, textAfter }: KnownCall): void {
    const [path] = writes.files;
    if (path === undefined) return;
    const text = textAfter?.(this.#written.get(path));
    this.#forgetText(writes);
    if (text !== undefined) this.#written.set(path, text);
  }

  #forgetText({ files }: Scope): void {
    if (files.includes('.')) this.#written.clear();
    for (const path of files) this.#written.delete(path);
  }

  #knownText({ reads, resultFor }: KnownCall): string | undefined {
    const [path = ''] = reads.files;
    const text = this.#written.get(path);
    return text === undefined ? undefined : resultFor?.(text, path);
  }
}
