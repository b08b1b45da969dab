import { mkdirSync } from 'node:fs';
import type { Backend } from '../src/store/contracts/store.ts';
import type { Logger } from '../src/util/logger.ts';
import { OWNER_ONLY_FOLDER } from '../src/util/private-files.ts';

/** Opens a fleet's database, and makes the folder for the token. Nobody else loads the driver. */
export async function openFleet(url: string, folder: string, logger: Logger): Promise<Backend> {
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
  const { openPostgres } = await import('../src/store/postgres/postgres-backend.ts');
  return openPostgres(url, logger);
}
