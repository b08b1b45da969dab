import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesToImport } from '../../src/client/openclaw-files.ts';
import { fileError, invalid } from '../errors.ts';

export interface InputFile {
  /** `-` is the standard input. */
  path: string;
  /** 0 where it is not known. */
  size: number;
  /** The user named this very file, and not only its folder. */
  isNamed: boolean;
}

function filesUnder(folder: string): string[] {
  const entries = entriesToImport(readdirSync(folder, { withFileTypes: true }), (entry) => entry.isDirectory());
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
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
