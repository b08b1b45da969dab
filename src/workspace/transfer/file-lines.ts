import { isUtf8 } from 'node:buffer';
import type { Snapshot, TreeEntry } from '../../model/workspace.ts';
import type { FileStore } from '../../store/file-store.ts';
import { readFolder, readObject } from '../snapshots/trees.ts';

/** Gives the value to write in place of a recorded one: the same value where it has nothing to hide. */
type Filter = <T>(value: T) => T | Promise<T>;
type Lines<Result> = AsyncGenerator<string, Result>;

/** How an export's checkpoint names its files. */
export interface ExportedSnapshot {
  folder: number;
  inexact?: string;
}

/** A line that was written. Its number stands in for the hash, from which a short secret could be guessed. */
interface Written {
  id: number;
  isRedacted: boolean;
}

const REDACTED = 'The export redacted some files, or left them out.';

/** Writes each file and folder of an export once, ahead of the first line that names it. */
export class FileLines {
  readonly #store: FileStore;
  readonly #filter: Filter;
  readonly #redacts: boolean;
  readonly #move: (text: string) => string;
  /** Undefined for a file that is left out. */
  readonly #written = new Map<string, Written | undefined>();

  /** An export that `redacts` leaves out the files that are not text, since it cannot look for secrets in them. */
  constructor(store: FileStore, filter: Filter, redacts: boolean, move = (text: string) => text) {
    this.#move = move;
    this.#store = store;
    this.#filter = filter;
    this.#redacts = redacts;
  }

  async *snapshot(snapshot: Snapshot | undefined): Lines<ExportedSnapshot | undefined> {
    if (!snapshot) return undefined;
    if (!this.#written.has(snapshot.tree) && !(await this.#store.read([snapshot.tree]))[0]) return undefined;
    const { id, isRedacted } = yield* this.#folder(snapshot.tree);
    return { folder: id, inexact: snapshot.inexact ?? (isRedacted ? REDACTED : undefined) };
  }

  async *#folder(hash: string): Lines<Written> {
    const known = this.#written.get(hash);
    if (known) return known;
    const entries: object[] = [];
    let isRedacted = false;
    for (const entry of await readFolder(this.#store, hash)) {
      const exported = yield* this.#entry(entry);
      entries.push(exported.row);
      isRedacted ||= exported.isRedacted;
    }
    const written = this.#note(hash, isRedacted);
    yield `${JSON.stringify({ type: 'folder', id: written.id, entries })}\n`;
    return written;
  }

  async *#entry(entry: TreeEntry): Lines<{ row: object; isRedacted: boolean }> {
    // A repository is of no use without its objects, and its config can hold credentials.
    if (entry.name === '.git')
      return { row: { name: '.git', kind: 'left_out', reason: 'git_data' }, isRedacted: false };
    const name = await this.#filter(entry.name);
    const isRenamed = name !== entry.name;
    if (entry.kind === 'left_out') return { row: { ...entry, name }, isRedacted: isRenamed };
    if (entry.kind === 'symlink') {
      const moved = this.#move(entry.target);
      const target = await this.#filter(moved);
      return { row: { name, kind: 'symlink', target }, isRedacted: isRenamed || target !== moved };
    }
    const written = entry.kind === 'folder' ? yield* this.#folder(entry.hash) : yield* this.#file(entry.hash);
    if (!written) return { row: { name, kind: 'left_out', reason: 'excluded' }, isRedacted: true };
    const row = { name, kind: entry.kind, mode: entry.mode, id: written.id };
    return { row, isRedacted: isRenamed || written.isRedacted };
  }

  async *#file(hash: string): Lines<Written | undefined> {
    if (this.#written.has(hash)) return this.#written.get(hash);
    const data = await readObject(this.#store, hash);
    const recorded = isUtf8(data) && !data.includes(0) ? this.#move(data.toString()) : undefined;
    if (recorded === undefined && this.#redacts) {
      this.#written.set(hash, undefined);
      return undefined;
    }
    const text = recorded === undefined ? undefined : await this.#filter(recorded);
    const written = this.#note(hash, text !== recorded);
    const base64 = text === undefined ? data.toString('base64') : undefined;
    yield `${JSON.stringify({ type: 'file', id: written.id, text, base64 })}\n`;
    return written;
  }

  #note(hash: string, isRedacted: boolean): Written {
    const written = { id: this.#written.size + 1, isRedacted };
    this.#written.set(hash, written);
    return written;
  }
}
