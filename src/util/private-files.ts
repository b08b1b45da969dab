import { renameSync, writeFileSync } from 'node:fs';

export const OWNER_ONLY_FILE = 0o600;
export const OWNER_ONLY_FOLDER = 0o700;

/** A reader sees the old text or the new, never a part. */
export function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.tmp`, text, { mode: OWNER_ONLY_FILE });
  renameSync(`${path}.tmp`, path);
}
