import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { OWNER_ONLY_FOLDER, replaceFile } from '../../util/private-files.ts';

const noteSchema = z.object({
  stateDir: z.string(),
  storeDir: z.string(),
  port: z.number().int(),
  /** Whether reading needs the token. */
  guardsReading: z.boolean(),
});

/** How a gateway's debugger last ran. It is kept twice, so that store and gateway each lead to the other. */
export type GatewayNote = z.output<typeof noteSchema>;

export const noteFileOfStore = (storeDir: string): string => join(storeDir, '.gateway.json');
export const noteFileOfGateway = (stateDir: string): string => join(stateDir, 'ocdt', 'gateway.json');

/** Undefined where the file is missing, damaged or another user's. */
export function readNote(path: string): GatewayNote | undefined {
  try {
    return noteSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export function writeNote(path: string, note: GatewayNote): void {
  mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY_FOLDER });
  replaceFile(path, `${JSON.stringify(note)}\n`);
}
