import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../store/contracts/store.ts';
import type { Logger } from '../../util/logger.ts';
import { replaceFile } from '../../util/private-files.ts';
import { CursorFile, Follower } from '../follower.ts';
import { Mirror } from './mirror.ts';

export interface RunningMirror extends Pick<Follower, 'status' | 'close'> {
  /** The sequence number up to which the store is copied. It is known even while the database cannot be reached. */
  copiedUpTo(): number;
}

function storeIdOf(storeDir: string): string {
  const path = join(storeDir, '.store', 'mirror.id');
  if (!existsSync(path)) replaceFile(path, `${randomUUID()}\n`);
  return readFileSync(path, 'utf8').trim();
}

/** Starts copying an open store to PostgreSQL. It never throws: what is wrong shows in the follower's status. */
export function startMirror(
  store: Pick<Store, 'storeDir' | 'reader' | 'changes'>,
  { url, name }: { url?: string; name: string },
  logger: Logger,
): RunningMirror {
  const cursorFile = new CursorFile(store.storeDir, 'mirror');
  const sentFile = new CursorFile(store.storeDir, 'mirror-sent');
  const destination = new Mirror({ store, url, name, cursorFile, sentFile, storeId: () => storeIdOf(store.storeDir) });
  const follower = new Follower({ name: 'The mirror', changes: store.changes, destination, logger });
  return { status: () => follower.status(), close: () => follower.close(), copiedUpTo: () => cursorFile.read() ?? 0 };
}
