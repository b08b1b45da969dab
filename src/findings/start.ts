import { join } from 'node:path';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import type { Logger } from '../util/logger.ts';
import { FindingMarker } from './marker.ts';

/** Starts marking the runs of an open store. Close the marker before the store. */
export function startFindings({ reader, changes, writer, storeDir }: CheckpointStore, logger: Logger): FindingMarker {
  return new FindingMarker({ reader, changes, writer, logger, cursorFile: join(storeDir, '.store', 'findings.json') });
}
