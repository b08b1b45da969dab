import { z } from 'zod';
import { LEFT_OUT_REASONS, type Snapshot, type TreeEntry } from '../../model/workspace.ts';
import type { StoredObject } from '../../store/file-store.ts';
import { createPacer } from '../../util/pacer.ts';
import { isGitName } from '../snapshots/git-folders.ts';
import { byName, encodeFolder, fileObject, isPlainName } from '../snapshots/trees.ts';
import type { ExportedSnapshot } from './file-lines.ts';

/** A few lines that name each other many times can stand for more files than any disk holds. */
const MAX_NAMES = 1_000_000;
const MAX_BYTES = 16 * 1024 ** 3;
const MAX_DEPTH = 256;

/** What a copy of an import may take from the local workspace, so that a checkout's installs serve its cases. */
const INSTALLED_FOLDERS = ['.venv', 'node_modules', 'vendor', 'venv'];

const id = z.number().int().positive();
const name = z.string().max(1024).refine(isPlainName);
const mode = z.number().int().min(0).max(0o777);

const fileRow = z.object({ type: z.literal('file'), text: z.string().optional(), base64: z.base64().optional() });
const folderRow = z.object({
  type: z.literal('folder'),
  entries: z.array(
    z.discriminatedUnion('kind', [
      z.object({ name, kind: z.enum(['file', 'folder']), mode, id }),
      z.object({ name, kind: z.literal('symlink'), target: z.string().min(1).max(4096) }),
      z.object({ name, kind: z.literal('left_out'), reason: z.enum(LEFT_OUT_REASONS) }),
    ]),
  ),
});

/** For the `workspace` of a checkpoint's line. */
export const exportedSnapshot = z.object({ folder: id, inexact: z.string().max(500).optional() });

/** A stored file or folder, with what it comes to when it is checked out. */
interface Stored {
  kind: 'file' | 'folder';
  hash: string;
  names: number;
  bytes: number;
  depth: number;
}

export interface ImportedFilesParts {
  /** The `file` or `folder` line with this id, parsed. */
  row(id: number): unknown;
  /** Stores the objects, and keeps them until the checkpoints that name them are written. */
  put(objects: readonly StoredObject[]): Promise<void>;
  /** The files will be checked out in the place of a local agent's workspace. */
  isForAgent?: boolean;
}

/** Stores the files of an export. Hashes are worked out here, so a file cannot claim another's. */
export class ImportedFiles {
  readonly #parts: ImportedFilesParts;
  readonly #stored = new Map<number, Stored | undefined>();
  readonly #pace = createPacer();

  constructor(parts: ImportedFilesParts) {
    this.#parts = parts;
  }

  /** Undefined if a line that it needs is missing or damaged, or if it is larger than any workspace. */
  async snapshot({ folder, inexact }: ExportedSnapshot): Promise<Snapshot | undefined> {
    const root = await this.#store(folder, 0);
    if (root?.kind !== 'folder') return undefined;
    return inexact === undefined ? { tree: root.hash } : { tree: root.hash, inexact };
  }

  async #store(rowId: number, level: number): Promise<Stored | undefined> {
    if (level > MAX_DEPTH) return undefined;
    if (!this.#stored.has(rowId)) {
      // A folder that leads back to itself finds this.
      this.#stored.set(rowId, undefined);
      const row = this.#parts.row(rowId);
      const file = fileRow.safeParse(row).data;
      this.#stored.set(rowId, file ? await this.#file(file) : await this.#folder(row, level));
      await this.#pace();
    }
    return this.#stored.get(rowId);
  }

  async #file({ text, base64 }: z.output<typeof fileRow>): Promise<Stored | undefined> {
    if (text === undefined && base64 === undefined) return undefined;
    const object = fileObject(text === undefined ? Buffer.from(base64 ?? '', 'base64') : Buffer.from(text));
    await this.#parts.put([object]);
    return { kind: 'file', hash: object.hash, names: 0, bytes: object.data.length, depth: 0 };
  }

  async #folder(row: unknown, level: number): Promise<Stored | undefined> {
    const listed = folderRow.safeParse(row).data?.entries;
    if (!listed || new Set(listed.map((entry) => entry.name)).size < listed.length) return undefined;
    const total = { names: listed.length, bytes: 0, depth: 1 };
    const entries: TreeEntry[] = [];
    for (const entry of listed.sort(byName)) {
      // A copy fills a snapshot's gaps from the local workspace, and a file must not choose what it gets from there.
      const isGap =
        entry.kind === 'left_out' && !(entry.reason === 'ignored' && INSTALLED_FOLDERS.includes(entry.name));
      if (this.#parts.isForAgent && (isGap || isGitName(entry.name))) {
        entries.push({ name: entry.name, kind: 'left_out', reason: 'private' });
        continue;
      }
      // Git would run the commands in a restored config or hook.
      if (isGitName(entry.name)) {
        entries.push({ name: entry.name, kind: 'left_out', reason: 'git_data' });
        continue;
      }
      if (entry.kind === 'symlink' || entry.kind === 'left_out') {
        entries.push(entry);
        continue;
      }
      const child = await this.#store(entry.id, level + 1);
      if (child?.kind !== entry.kind) return undefined;
      total.names += child.names;
      total.bytes += child.bytes;
      total.depth = Math.max(total.depth, child.depth + 1);
      entries.push(
        child.kind === 'file'
          ? { name: entry.name, kind: 'file', mode: entry.mode, size: child.bytes, hash: child.hash }
          : { name: entry.name, kind: 'folder', mode: entry.mode, hash: child.hash },
      );
    }
    if (total.names > MAX_NAMES || total.bytes > MAX_BYTES || total.depth > MAX_DEPTH) return undefined;
    const { pages, tree } = encodeFolder(entries);
    await this.#parts.put([...pages, tree]);
    return { kind: 'folder', hash: tree.hash, ...total };
  }
}
