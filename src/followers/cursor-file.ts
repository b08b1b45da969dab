import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../util/private-files.ts';

/** A cursor in the store's own folder, for a destination that cannot keep one. */
export class CursorFile {
  readonly #path: string;

  constructor(storeDir: string, name: string) {
    this.#path = join(storeDir, '.store', `${name}.cursor`);
  }

  /** Undefined if none was written, or it is damaged. */
  read(): number | undefined {
    const text = existsSync(this.#path) ? readFileSync(this.#path, 'utf8') : '';
    return /^\d+\n$/.test(text) ? Number(text) : undefined;
  }

  write(cursor: number): void {
    replaceFile(this.#path, `${cursor}\n`);
  }
}
