import { join } from 'node:path';
import type { Store } from '../store/contracts/store.ts';
import type { Logger } from '../util/logger.ts';
import { FindingMarker, type MarkerParts } from './marker.ts';

/** Starts marking the runs of an open store. Close the marker before the store. */
export function startFindings(
  { reader, changes, writer, storeDir, isFleet }: Pick<Store, 'reader' | 'changes' | 'writer' | 'storeDir' | 'isFleet'>,
  logger: Logger,
  observe?: MarkerParts['observe'],
): FindingMarker {
  // A fleet's server can be given a folder that also holds a store.
  const cursorFile = join(storeDir, '.store', isFleet ? 'fleet-findings.json' : 'findings.json');
  return new FindingMarker({ reader, changes, writer, logger, cursorFile, isFleet, observe });
}
