import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, invalid } from '../errors.ts';

export interface InputFile {
  /** `-` is the standard input. */
  path: string;
  /** 0 where it is not known. */
  size: number;
  /** The user named this very file, and not only its folder. */
  isNamed: boolean;
}

const BUNDLE_EVENTS = /^events\.jsonl(\.gz|\.zst)?$/;
/** A transcript keeps its `.jsonl` when OpenClaw resets, deletes or packs it. */
const RECORDING = /\.jsonl(\.(reset|deleted)\..+|\.gz|\.zst)?$/;
const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

/** Such a file tells the turns of its session's transcript once more, and with less. */
const COMPANION = /\.(?:trajectory|checkpoint\..+)$/;

const stemOf = (name: string): string => name.replace(RECORDING, '');

function filesUnder(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = new Set(entries.map(({ name }) => name));
  const events = entries.find(({ name }) => BUNDLE_EVENTS.test(name));
  if (events && names.has('manifest.json')) return [join(folder, events.name)];
  const stems = new Set([...names].filter((name) => RECORDING.test(name)).map(stemOf));
  const repeatsTranscript = (stem: string): boolean => COMPANION.test(stem) && stems.has(stem.replace(COMPANION, ''));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return SKIPPED_FOLDERS.has(entry.name) ? [] : filesUnder(path);
    const isWanted = RECORDING.test(entry.name) && !repeatsTranscript(stemOf(entry.name));
    return isWanted && statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
  });
}

function filesAt(path: string): InputFile[] {
  if (path === '-') return [{ path, size: 0, isNamed: true }];
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return [{ path, size: stats.size, isNamed: true }];
    return filesUnder(path).map((found) => ({ path: found, size: statSync(found).size, isNamed: false }));
  } catch (error) {
    throw fileError('read', (error as NodeJS.ErrnoException).path ?? path, error);
  }
}

export function findFiles(paths: string[]): InputFile[] {
  return paths.flatMap((path) => {
    const files = filesAt(path);
    if (files.length === 0) throw invalid(`${path} holds no .jsonl file to import.`);
    return files;
  });
}
