import type { ChangedFile } from '../model/fork-config.ts';
import { isPersonalFile } from '../model/openclaw-workspace.ts';
import type { Snapshot } from '../model/workspace.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { PersonalFiles } from './personal-files.ts';

/** Makes a run's snapshots into those of its case, and notes what goes in and what stays out. */
export class CaseFiles {
  readonly held = new Set<string>();
  readonly leftOut = new Set<string>();
  readonly #workspaces: Workspaces;
  readonly #personal: PersonalFiles;
  readonly #isUnwanted: (path: string) => boolean;
  readonly #trees = new Map<string, string>();

  constructor(workspaces: Workspaces, personal: PersonalFiles, isUnwanted: (path: string) => boolean) {
    this.#workspaces = workspaces;
    this.#personal = personal;
    this.#isUnwanted = isUnwanted;
  }

  async trimmed(snapshot: Snapshot): Promise<Snapshot> {
    const tree = this.#trees.get(snapshot.tree) ?? (await this.#trim(snapshot));
    this.#trees.set(snapshot.tree, tree);
    return { ...snapshot, tree };
  }

  /** A file that is left out leaves no gap behind, since its name can tell as much as its text. */
  async #trim(snapshot: Snapshot): Promise<string> {
    if (!(await this.#workspaces.has(snapshot.tree))) return snapshot.tree;
    const entries = await this.#workspaces.list(snapshot.tree);
    const isOut = (path: string): boolean => this.#personal.isLeftOut(path) || this.#isUnwanted(path);
    const excerptOf = (path: string): string | undefined =>
      (!this.#isUnwanted(path) && this.#personal.excerpts.get(path)?.kept) || undefined;
    const files = entries.filter(({ kind }) => kind !== 'folder');
    const staying = files.filter(({ path }) => !isOut(path) || excerptOf(path));
    const needed = new Set(staying.flatMap(({ path }) => foldersAbove(path)));
    const changes: ChangedFile[] = [];
    for (const { path, kind } of entries) {
      const isEmptied = kind === 'folder' && !needed.has(path) && (isPersonalFile(path) || this.#isUnwanted(path));
      if (isEmptied || (kind !== 'folder' && isOut(path))) changes.push({ path, text: excerptOf(path) });
      if (kind === 'file' || kind === 'symlink') (isOut(path) && !excerptOf(path) ? this.leftOut : this.held).add(path);
    }
    return changes.length > 0 ? (await this.#workspaces.withFiles(snapshot, changes)).tree : snapshot.tree;
  }
}

export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
