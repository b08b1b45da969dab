import type { TreeEntry } from '../../model/workspace.ts';
import type { FileStore, ObjectLease } from '../../store/file-store.ts';
import { byName, encodeFolder, readFolder } from './trees.ts';

const NEW_FOLDER_MODE = 0o755;

/** What is to be at a path: an entry whose content is stored, or nothing. */
export interface Patch {
  path: string;
  entry: TreeEntry | undefined;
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
