import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckpointStore } from '../../store/checkpoint-store.ts';
import type { Logger } from '../../util/logger.ts';
import { replaceFile } from '../../util/private-files.ts';
import { CursorFile } from '../cursor-file.ts';
import { Follower } from '../follower.ts';
import { Mirror } from './mirror.ts';

function storeIdOf(storeDir: string): string {
  const path = join(storeDir, '.store', 'mirror.id');
  if (!existsSync(path)) replaceFile(path, `${randomUUID()}\n`);
  return readFileSync(path, 'utf8').trim();
}

/** Starts copying an open store to PostgreSQL. It never throws: what is wrong shows in the follower's status. */
export function startMirror(
  store: CheckpointStore,
  { url, name }: { url?: string; name: string },
  logger: Logger,
): Follower {
  const cursorFile = new CursorFile(store.storeDir, 'mirror');
  const sentFile = new CursorFile(store.storeDir, 'mirror-sent');
  store.copiedUpTo = () => cursorFile.read() ?? 0;
  const destination = new Mirror({ store, url, name, cursorFile, sentFile, storeId: () => storeIdOf(store.storeDir) });
  return new Follower({ name: 'The mirror', changes: store.changes, destination, logger });
}
