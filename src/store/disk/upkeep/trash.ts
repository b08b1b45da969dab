import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DebugRun } from '../../../model/run.ts';
import type { StoreParts } from '../parts.ts';
import { RUN_FILE } from '../runs/run-files.ts';

const PREFIX = 'deleted-';
const PRUNED = '-pruned';

/** The folders of deleted runs. While one still has its `run.json`, the databases may not know of the deletion. */
export class Trash {
  readonly #parts: StoreParts;
  readonly #ownDir: string;

  constructor(parts: StoreParts) {
    this.#parts = parts;
    this.#ownDir = join(parts.storeDir, '.store');
  }

  /** The rename is the deletion: before it the run is whole, and after it the rest is only tidying. Gives the name. */
  add(runId: string, pruned: boolean): string {
    const name = PREFIX + randomUUID() + (pruned ? PRUNED : '');
    renameSync(this.#parts.files.folderOf(runId), join(this.#ownDir, name));
    return name;
  }

  get names(): string[] {
    return readdirSync(this.#ownDir).filter((name) => name.startsWith(PREFIX));
  }

  /** The run, unless its deletion has been noted. */
  unnotedRun(name: string): DebugRun | undefined {
    return this.#parts.files.readRunIn(join('.store', name))?.run;
  }

  wasPruned(name: string): boolean {
    return name.endsWith(PRUNED);
  }

  markNoted(name: string): void {
    rmSync(join(this.#ownDir, name, RUN_FILE), { force: true });
  }

  /** This needs no room on the disk, and makes some. */
  async removeSteps(name: string): Promise<void> {
    const folder = join(this.#ownDir, name);
    for (const file of readdirSync(folder)) {
      if (file !== RUN_FILE) await rm(join(folder, file), { recursive: true, force: true });
    }
  }

  remove(name: string): Promise<void> {
    return rm(join(this.#ownDir, name), { recursive: true, force: true });
  }
}
