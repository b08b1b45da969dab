import { join } from 'node:path';
import type { Store } from '../store/contracts/store.ts';
import type { Logger } from '../util/logger.ts';
import { FindingMarker } from './marker.ts';

/** Starts marking the runs of an open store. Close the marker before the store. */
export function startFindings(
  { reader, changes, writer, storeDir }: Pick<Store, 'reader' | 'changes' | 'writer' | 'storeDir'>,
  logger: Logger,
): FindingMarker {
  return new FindingMarker({ reader, changes, writer, logger, cursorFile: join(storeDir, '.store', 'findings.json') });
}
