import { statSync } from 'node:fs';
import { DiskBackend, type DiskOptions } from './disk-backend.ts';
import { databasePath } from './layout.ts';

export interface BackendLease {
  backend: DiskBackend;
  release(): Promise<void>;
}

const open = new Map<string, { backend: DiskBackend; users: number }>();

/** Goes by the file, not its path: a folder can be reached by two paths, or be deleted and made again. */
function identityOf(storeDir: string): string {
  const stats = statSync(databasePath(storeDir, 'content'), { throwIfNoEntry: false, bigint: true });
  return stats ? `${stats.dev}:${stats.ino}` : '';
}

/** Stores on one folder in one process share a back end, which closes with the last of them. */
export function leaseBackend(options: DiskOptions): BackendLease {
  const shared = open.get(identityOf(options.storeDir)) ?? { backend: new DiskBackend(options), users: 0 };
  const identity = identityOf(options.storeDir);
  open.set(identity, shared);
  shared.users += 1;
  return {
    backend: shared.backend,
    release: async () => {
      // A store that opens while this one drains takes the back end over, instead of finding the folder locked.
      await shared.backend.writer.settled();
      shared.users -= 1;
      if (shared.users > 0) return;
      open.delete(identity);
      await shared.backend.close();
    },
  };
}
