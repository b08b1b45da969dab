import type { ChangedFile } from '../../model/fork-config.ts';
import type { TreeEntry } from '../../model/workspace.ts';
import type { FileStore, ObjectLease } from '../../store/file-store.ts';
import { byName, encodeFolder, fileObject, readFolder } from './trees.ts';

const NEW_FOLDER_MODE = 0o755;
const NEW_FILE_MODE = 0o644;

/** What is to be at a path: an entry whose content is stored, or nothing. */
export interface Patch {
  path: string;
  entry: TreeEntry | undefined;
}

/** Stores a file's content, and gives the patch that puts it in the place of `old`. */
export async function patchFor(file: ChangedFile, old: TreeEntry | undefined, lease: ObjectLease): Promise<Patch> {
  const { path, text, base64, target } = file;
  if (target !== undefined) return { path, entry: { name: '', kind: 'symlink', target } };
  const content = text ?? base64;
  if (content === undefined) return { path, entry: undefined };
  const object = fileObject(Buffer.from(content, text === undefined ? 'base64' : 'utf8'));
  await lease.put([object]);
  const mode = file.mode ?? (old?.kind === 'file' ? old.mode : NEW_FILE_MODE);
  return { path, entry: { name: '', kind: 'file', mode, size: object.data.length, hash: object.hash } };
}

/** Stores `tree` with these paths changed, and gives the new tree. A path within what was left out stays as it is. */
export async function patchTree(
  store: FileStore,
  lease: ObjectLease,
  tree: string | undefined,
  patches: readonly Patch[],
): Promise<string> {
  const entries = new Map((tree ? await readFolder(store, tree) : []).map((entry) => [entry.name, entry]));
  for (const [name, group] of Map.groupBy(patches, ({ path }) => path.split('/')[0] ?? '')) {
    const own = group.findLast(({ path }) => path === name);
    if (own?.entry) entries.set(name, { ...own.entry, name });
    else if (own) entries.delete(name);

    const inner = group.flatMap(({ path, entry }) =>
      path === name ? [] : { path: path.slice(name.length + 1), entry },
    );
    const current = entries.get(name);
    const folder = current?.kind === 'folder' ? current : undefined;
    if (inner.length === 0 || current?.kind === 'left_out' || !(folder || inner.some(({ entry }) => entry))) continue;
    const hash = await patchTree(store, lease, folder?.hash, inner);
    entries.set(name, { name, kind: 'folder', mode: folder?.mode ?? NEW_FOLDER_MODE, hash });
  }
  const { pages, tree: root } = encodeFolder([...entries.values()].sort(byName));
  await lease.put([...pages, root]);
  return root.hash;
}
