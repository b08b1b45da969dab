import type { DebugRun } from '../../../model/run.ts';
import type { ContentDb } from '../content/content-db.ts';
import type { RunFiles } from './run-files.ts';

/** A folder and three files take whole blocks, and the run has rows in the indexes. */
const BYTES_BESIDE_A_RUN = 14 * 1024;
const INDEX_BYTES_OF_A_CHECKPOINT = 150;
/** The search index of a text is about as large as the text when compressed, or a little larger. */
const ROOM_OF_A_CONTENT_BYTE = 2.5;

export interface RunSizes {
  /** The length of its files. */
  bytes: number;
  /** About all that it takes on the disk, if it is a fork. */
  forkBytes: number;
}

export function sizesOf(run: DebugRun, { files, content }: { files: RunFiles; content: ContentDb }): RunSizes {
  const bytes = files.bytesOf(run.runId);
  if (run.mode !== 'fork') return { bytes, forkBytes: 0 };
  const indexBytes = INDEX_BYTES_OF_A_CHECKPOINT * (run.totals?.checkpoints ?? 0);
  const contentBytes = ROOM_OF_A_CONTENT_BYTE * content.uses.addedBytes(run.runId);
  return { bytes, forkBytes: Math.round(bytes + BYTES_BESIDE_A_RUN + indexBytes + contentBytes) };
}
