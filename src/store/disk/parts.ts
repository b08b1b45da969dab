import { messageOf, UserError } from '../../model/errors.ts';
import { ContentDb } from './content/content-db.ts';
import { isCorrupt, isLocked } from './database.ts';
import { RunIndex } from './index/run-index.ts';
import { databasePath, prepareStoreDir } from './layout.ts';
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

function openContent(storeDir: string): ContentDb {
  try {
    return new ContentDb(databasePath(storeDir, 'content'));
  } catch (error) {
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
  prepareStoreDir(storeDir);
  const content = openContent(storeDir);
  try {
    const index = new RunIndex(databasePath(storeDir, 'index'));
    const searchIndex = new SearchIndex(databasePath(storeDir, 'search'));
    const files = new RunFiles(storeDir, warn);
    return { storeDir, content, index, searchIndex, files, cache: new RunCache(files, maxRuns), warn };
  } catch (error) {
    content.close();
    throw error;
  }
}
