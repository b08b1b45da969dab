import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isUserError } from '../../model/errors.ts';
import type { FileChange, FileComparison, FileEntry, Snapshot, TreeEntry } from '../../model/workspace.ts';
import type { FileStore } from '../../store/file-store.ts';
import { createPacer } from '../../util/pacer.ts';
import type { SnapshotReader } from '../workspaces.ts';
import { differingEntries, joinPath, readFolder, readObject } from './trees.ts';

const RECENT_ANSWERS = { max: 4, ttl: 5000, updateAgeOnGet: true, ttlAutopurge: true };

const segmentsOf = (path: string): string[] =>
  posix
    .normalize(path)
    .split('/')
    .filter((name) => name !== '' && name !== '.');

/** Reads snapshots from a store. */
export class StoredSnapshots implements SnapshotReader {
  readonly #store: FileStore;
  /** A caller who pages through a long answer asks for all of it each time. */
  readonly #listings = new LRUCache<string, FileEntry[]>(RECENT_ANSWERS);
  readonly #comparisons = new LRUCache<string, FileChange[]>(RECENT_ANSWERS);

  constructor(store: FileStore) {
    this.#store = store;
  }

  async has(tree: string): Promise<boolean> {
    const [data] = await this.#store.read([tree]);
    return data !== undefined;
  }

  read(file: { hash: string }): Promise<Buffer> {
    return readObject(this.#store, file.hash);
  }

  async entry(tree: string, path: string): Promise<FileEntry | undefined> {
    let found: FileEntry = { name: '', kind: 'folder', mode: 0o700, hash: tree, path: '' };
    for (const name of segmentsOf(path)) {
      if (found.kind === 'left_out') break;
      if (found.kind !== 'folder') return undefined;
      const entries = await readFolder(this.#store, found.hash);
      const entry: TreeEntry | undefined = entries.find((candidate) => candidate.name === name);
      if (!entry) return undefined;
      found = { ...entry, path: joinPath(found.path, name) };
    }
    return found;
  }

  async children(folder: { hash: string; path: string }): Promise<FileEntry[]> {
    const entries = await readFolder(this.#store, folder.hash);
    return entries.map((entry) => ({ ...entry, path: joinPath(folder.path, entry.name) }));
  }

  async list(tree: string, under = ''): Promise<FileEntry[]> {
    const key = `${tree}/${under}`;
    const listing = this.#listings.get(key) ?? (await this.#list(tree, under));
    this.#listings.set(key, listing);
    return [...listing];
  }

  async changes(before: string, after: string): Promise<FileChange[]> {
    if (before === after) return [];
    const key = `${before}/${after}`;
    const changes = this.#comparisons.get(key) ?? (await this.#changes(before, after));
    this.#comparisons.set(key, changes);
    return [...changes];
  }

  async #list(tree: string, under: string): Promise<FileEntry[]> {
    const pace = createPacer();
    const found: FileEntry[] = [];
    const visit = async (folder: { hash: string; path: string }): Promise<void> => {
      await pace();
      for (const entry of await this.children(folder)) {
        found.push(entry);
        if (entry.kind === 'folder') await visit(entry);
      }
    };
    const start = await this.entry(tree, under);
    if (start && start.path !== '') found.push(start);
    if (start?.kind === 'folder') await visit(start);
    return found;
  }

  async #changes(beforeTree: string, afterTree: string): Promise<FileChange[]> {
    const pace = createPacer();
    const changes: FileChange[] = [];
    const compareListings = async (folder: string, before: TreeEntry[], after: TreeEntry[]): Promise<void> => {
      await pace();
      for (const pair of differingEntries(before, after)) {
        await compareEntries(joinPath(folder, pair.name), pair.before, pair.after);
      }
    };
    const compareEntries = async (path: string, before?: TreeEntry, after?: TreeEntry): Promise<void> => {
      if (!isComparable(before, after)) return;
      const [inBefore, inAfter] = [await this.#contentsOf(before), await this.#contentsOf(after)];
      if ((before ?? after)?.name === '.git' && inBefore.length + inAfter.length > 0) {
        if (repositoryDiffers(inBefore, inAfter)) changes.push(changeOf(path, before, after));
        return;
      }
      // A folder that holds something is told of by its contents.
      const [ownBefore, ownAfter] = [inBefore.length > 0 ? undefined : before, inAfter.length > 0 ? undefined : after];
      if (before?.kind === 'folder' && after?.kind === 'folder') {
        if (before.mode !== after.mode) changes.push(changeOf(path, before, after));
      } else if (ownBefore || ownAfter) {
        changes.push(changeOf(path, ownBefore, ownAfter));
      }
      if (inBefore.length + inAfter.length > 0) await compareListings(path, inBefore, inAfter);
    };
    await compareListings('', await readFolder(this.#store, beforeTree), await readFolder(this.#store, afterTree));
    return changes;
  }

  async #contentsOf(entry: TreeEntry | undefined): Promise<TreeEntry[]> {
    return entry?.kind === 'folder' ? readFolder(this.#store, entry.hash) : [];
  }
}

/** Nothing is known of what was left out, unless a file has passed the size limit or become something else. */
function isComparable(before: TreeEntry | undefined, after: TreeEntry | undefined): boolean {
  const [leftOut, other] = before?.kind === 'left_out' ? [before, after] : [after, before];
  if (leftOut?.kind !== 'left_out') return true;
  return other?.kind === 'file' && ['too_large', 'special', 'unreadable'].includes(leftOut.reason);
}

/** Even `git status` rewrites the index, and new objects mean nothing until a ref names them. */
const repositoryDiffers = (before: TreeEntry[], after: TreeEntry[]): boolean =>
  differingEntries(before, after).some(
    (pair) => !['index', 'objects'].includes(pair.name) && isComparable(pair.before, pair.after),
  );

function changeOf(path: string, before: TreeEntry | undefined, after: TreeEntry | undefined): FileChange {
  if (!before) return { path, kind: 'added', after };
  return after ? { path, kind: 'modified', before, after } : { path, kind: 'deleted', before };
}

/** Undefined unless both snapshots were recorded, and their files are in the store. An import's may not be. */
export async function compareSnapshots(
  reader: SnapshotReader,
  before: Snapshot | undefined,
  after: Snapshot | undefined,
): Promise<FileComparison | undefined> {
  if (!before || !after) return undefined;
  try {
    return { before, after, changes: await reader.changes(before.tree, after.tree) };
  } catch (error) {
    if (isUserError(error) && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}
