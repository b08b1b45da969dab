import { hash } from 'node:crypto';
import { IMPORT_PREFIX } from '../model/ids.ts';

const digest = (parts: unknown[], length: number): string => hash('sha256', JSON.stringify(parts)).slice(0, length);

// No id is taken from a file, so none can name anything that was recorded here.

export const importedRunId = (identity: unknown[]): string => IMPORT_PREFIX + digest(identity, 20);

export const importedCheckpointId = (runId: string, index: number): string => `ckp-${digest([runId, index], 16)}`;
