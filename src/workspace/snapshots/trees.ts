import { hash as digest } from 'node:crypto';
import { sep } from 'node:path';
import { crc32 } from 'node:zlib';
import { UserError } from '../../model/errors.ts';
import type { LeftOutReason, TreeEntry } from '../../model/workspace.ts';
import type { FileStore, StoredObject } from '../../store/file-store.ts';

/** A folder's listing, sorted by name. A long one is cut into pages, so that one changed file costs one page. */
export type Tree = { entries: TreeEntry[] } | { pages: string[] };

const AVERAGE_PAGE = 128;

const hashOfFile = (data: Buffer): string => digest('sha256', data, 'base64url').slice(0, 22);
/** The prefix keeps a file that happens to hold a listing from being taken for one. */
const isTreeHash = (hash: string): boolean => hash.length === 23 && hash.startsWith('t');

export const joinPath = (folder: string, name: string): string => (folder === '' ? name : `${folder}/${name}`);
export const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

/** True if the name is one path segment, which cannot lead out of its folder. */
export const isPlainName = (name: string): boolean =>
  !['', '.', '..'].includes(name) && !name.includes('/') && !name.includes(sep) && !name.includes('\0');

/** An entry as it is stored. Each change stores the listings above it again, so they are kept short. */
type Row =
  | ['f', name: string, mode: number, size: number, hash: string]
  | ['d', name: string, mode: number, hash: string]
  | ['l', name: string, target: string]
  | ['x', name: string, reason: LeftOutReason];

function rowOf(entry: TreeEntry): Row {
  if (entry.kind === 'file') return ['f', entry.name, entry.mode, entry.size, entry.hash];
  if (entry.kind === 'folder') return ['d', entry.name, entry.mode, entry.hash];
  return entry.kind === 'symlink' ? ['l', entry.name, entry.target] : ['x', entry.name, entry.reason];
}

function entryOf(row: Row): TreeEntry {
  const name = row[1];
  if (row[0] === 'f') return { name, kind: 'file', mode: row[2], size: row[3], hash: row[4] };
  if (row[0] === 'd') return { name, kind: 'folder', mode: row[2], hash: row[3] };
  return row[0] === 'l' ? { name, kind: 'symlink', target: row[2] } : { name, kind: 'left_out', reason: row[2] };
}

export const fileObject = (data: Buffer): StoredObject => ({ hash: hashOfFile(data), data, children: [] });

export function treeObject(tree: Tree): StoredObject {
  const data = Buffer.from(JSON.stringify('pages' in tree ? tree : tree.entries.map(rowOf)));
  const children = 'pages' in tree ? tree.pages : tree.entries.flatMap((entry) => ('hash' in entry ? entry.hash : []));
  return { hash: `t${hashOfFile(data)}`, data, children };
}

/** The objects that hold a folder. Names alone decide where pages end, so a new name changes only its own page. */
export function encodeFolder(entries: TreeEntry[]): { pages: StoredObject[]; tree: StoredObject } {
  if (entries.length <= 2 * AVERAGE_PAGE) return { pages: [], tree: treeObject({ entries }) };
  const pages: StoredObject[] = [];
  let start = 0;
  for (const [at, { name }] of entries.entries()) {
    if (crc32(name) % AVERAGE_PAGE !== 0 && at < entries.length - 1) continue;
    pages.push(treeObject({ entries: entries.slice(start, at + 1) }));
    start = at + 1;
  }
  return { pages, tree: treeObject({ pages: pages.map((page) => page.hash) }) };
}

const missing = (): UserError => new UserError('NOT_FOUND', 'The recorded files are not in the store, or are damaged.');

export async function readObject(store: FileStore, hash: string): Promise<Buffer> {
  const [data] = await store.read([hash]);
  if (!data) throw missing();
  return data;
}

export async function readObjects(store: FileStore, hashes: readonly string[]): Promise<Buffer[]> {
  const objects = await store.read(hashes);
  if (!objects.every((data) => data !== undefined)) throw missing();
  return objects;
}

/** A folder's listing as it is stored. */
export async function readPages(store: FileStore, hash: string): Promise<{ hash: string; entries: TreeEntry[] }[]> {
  if (!isTreeHash(hash)) throw missing();
  const tree: Row[] | { pages: string[] } = JSON.parse((await readObject(store, hash)).toString());
  if (Array.isArray(tree)) return [{ hash, entries: tree.map(entryOf) }];
  return (await Promise.all(tree.pages.map((page) => readPages(store, page)))).flat();
}

export const readFolder = async (store: FileStore, hash: string): Promise<TreeEntry[]> =>
  (await readPages(store, hash)).flatMap((page) => page.entries);

/** The names of two listings in order, each with its entry on either side. Equal entries are left out. */
export function differingEntries(
  before: readonly TreeEntry[],
  after: readonly TreeEntry[],
): { name: string; before?: TreeEntry; after?: TreeEntry }[] {
  const unmatched = new Map(before.map((entry) => [entry.name, entry]));
  const pairs: { name: string; before?: TreeEntry; after?: TreeEntry }[] = [];
  for (const entry of after) {
    const earlier = unmatched.get(entry.name);
    unmatched.delete(entry.name);
    if (!earlier || JSON.stringify(earlier) !== JSON.stringify(entry)) {
      pairs.push({ name: entry.name, before: earlier, after: entry });
    }
  }
  for (const entry of unmatched.values()) pairs.push({ name: entry.name, before: entry });
  return pairs.sort(byName);
}
