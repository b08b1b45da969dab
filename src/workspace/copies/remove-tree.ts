import { chmod, lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

/** Removes a file or a folder, read-only folders within it too. Symlinks are removed, never followed. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await openFolders(path);
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function openFolders(path: string): Promise<void> {
  // The first attempt may still be removing other parts.
  try {
    if (!(await lstat(path)).isDirectory()) return;
    await chmod(path, 0o700);
    for (const dirent of await readdir(path, { withFileTypes: true })) {
      if (dirent.isDirectory()) await openFolders(join(path, dirent.name));
    }
  } catch {}
}
