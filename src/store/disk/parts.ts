import { messageOf, UserError } from '../../model/errors.ts';
import { ContentDb } from './content/content-db.ts';
import { Database, isCorrupt, isLocked } from './database.ts';
import { RunIndex } from './index/run-index.ts';
import { databasePath, FORMAT_VERSION, prepareStoreDir, raiseFormatVersion } from './layout.ts';
import { RunCache } from './runs/run-cache.ts';
import { RunFiles } from './runs/run-files.ts';
import { SearchIndex } from './search/search-index.ts';

/** The pieces of a store on disk. */
export interface StoreParts {
  storeDir: string;
  content: ContentDb;
  files: RunFiles;
  cache: RunCache;
  index: RunIndex;
  searchIndex: SearchIndex;
  warn(message: string): void;
}

function openContent(storeDir: string, version: number): ContentDb {
  let db: Database | undefined;
  try {
    db = new Database(databasePath(storeDir, 'content'), 'SELECT 1');
    // Under the lock and before any other write, so that an older release never opens a store that has begun to change.
    if (version < FORMAT_VERSION) raiseFormatVersion(storeDir);
    // The first search index is of no use now, and its room lets the new tables be made on a full disk.
    if (version === 1) Database.remove(databasePath(storeDir, 'search'));
    return new ContentDb(db);
  } catch (error) {
    db?.close();
    if (isCorrupt(error)) {
      throw new UserError(
        'UNAVAILABLE',
        `${databasePath(storeDir, 'content')} is damaged. Restore it from a backup, or move it away to go on without the stored messages.`,
      );
    }
    if (!isLocked(error)) {
      throw new UserError('UNAVAILABLE', `The store in ${storeDir} cannot be opened for writing: ${messageOf(error)}`);
    }
    throw new UserError(
      'CONFLICT',
      `Another process is using the store in ${storeDir}. Use that process's service, stop it, or choose another storeDir.`,
    );
  }
}

/** Opening the content comes first, because its lock is what keeps other processes out. */
export function openParts(storeDir: string, maxRuns: number, warn: (message: string) => void): StoreParts {
  const content = openContent(storeDir, prepareStoreDir(storeDir));
  try {
    const index = new RunIndex(databasePath(storeDir, 'index'));
    const searchIndex = new SearchIndex(databasePath(storeDir, 'search'));
    const files = new RunFiles(storeDir, warn, (hash) => content.reader.readNow(hash));
    return { storeDir, content, index, searchIndex, files, cache: new RunCache(files, maxRuns), warn };
  } catch (error) {
    content.close();
    throw error;
  }
}
