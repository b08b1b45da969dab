import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../model/errors.ts';
import { isRecord } from '../../model/json.ts';
import { hashOf } from '../../recording/content.ts';
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, replaceFile } from '../../util/private-files.ts';

export const FORMAT_VERSION = 3;

const MAX_FOLDER_NAME = 120;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** The store's own files start with a dot, which no run's folder does. */
export const databasePath = (storeDir: string, name: string): string => join(storeDir, '.store', `${name}.db`);

/** One path segment, different for each id, that is safe on any file system. */
export function folderNameOf(runId: string): string {
  const escapeUnit = (unit: string): string => {
    const code = unit.charCodeAt(0);
    return code < 0x80 ? `%${code.toString(16).padStart(2, '0')}` : `%u${code.toString(16).padStart(4, '0')}`;
  };
  const name = runId.replace(WINDOWS_DEVICE.test(runId) ? /^./ : /[^\w~-]/g, escapeUnit);
  return name.length > 0 && name.length <= MAX_FOLDER_NAME ? name : `${name.slice(0, 90)}=${hashOf(name)}`;
}

/** Makes the file if need be. A torn last line is ended first, so that it costs no other. */
export function appendLines(path: string, lines: string): void {
  const file = openSync(path, 'a+', OWNER_ONLY_FILE);
  try {
    if (lines === '') return;
    const { size } = fstatSync(file);
    const last = Buffer.from('\n');
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    writeFileSync(file, last.toString() === '\n' ? lines : `\n${lines}`);
  } finally {
    closeSync(file);
  }
}

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Undefined if there is no such file, or it is no longer than that. */
export function readTail(path: string, length: number): Buffer | undefined {
  const size = sizeOf(path);
  if (size <= length) return undefined;
  const file = openSync(path, 'r');
  try {
    const tail = Buffer.alloc(length);
    return tail.subarray(0, readSync(file, tail, 0, length, size - length));
  } finally {
    closeSync(file);
  }
}

const formatPath = (storeDir: string): string => join(storeDir, '.store', 'format.json');

const FORMAT_TEXT = `${JSON.stringify({ version: FORMAT_VERSION })}\n`;

/** In place, because a full disk has no room for a second file. So short a write is made whole or not at all. */
export function raiseFormatVersion(storeDir: string): void {
  const path = formatPath(storeDir);
  writeFileSync(path, FORMAT_TEXT.padEnd(sizeOf(path)), { flag: 'r+', flush: true });
}

/**
 * Makes the store if there is none, and gives its format's version. One from a newer version is refused before
 * anything in it is touched.
 */
export function prepareStoreDir(storeDir: string): number {
  const path = formatPath(storeDir);
  if (!existsSync(path)) {
    mkdirSync(join(storeDir, '.store'), { recursive: true, mode: OWNER_ONLY_FOLDER });
    replaceFile(path, FORMAT_TEXT);
    return FORMAT_VERSION;
  }
  const version = versionIn(readFileSync(path, 'utf8'));
  if (version === undefined) {
    throw new UserError('UNSUPPORTED', `${path} is damaged. If this version wrote the store, delete that file.`);
  }
  if (version > FORMAT_VERSION) {
    throw new UserError(
      'UNSUPPORTED',
      `The store in ${storeDir} has format version ${version}, and this version reads up to ${FORMAT_VERSION}. ` +
        'Upgrade @ocdb/plugin, or choose another storeDir.',
    );
  }
  return version;
}

function versionIn(text: string): number | undefined {
  try {
    const format: unknown = JSON.parse(text);
    return isRecord(format) && typeof format.version === 'number' ? format.version : undefined;
  } catch {
    return undefined;
  }
}
