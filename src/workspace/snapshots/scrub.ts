import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { LeftOutReason, TreeEntry } from '../../model/workspace.ts';
import type { FileArchive } from '../../store/file-store.ts';
import { createPacer } from '../../util/pacer.ts';
import { holdsCredentials, mayHoldCredentials } from './credentials.ts';
import { gitListsOf } from './git-lists.ts';
import { compilePatterns, IgnoreRules } from './ignore-rules.ts';
import { readText } from './scan-node.ts';
import { joinPath, readObject, readPages, treeObject } from './trees.ts';
import { reasonByName } from './walk.ts';

export interface ScrubbedPath {
  path: string;
  reason: LeftOutReason;
}

export interface ScrubOptions {
  exclude: readonly string[];
  dryRun: boolean;
  /** The real path of the run's workspace, if that was on this machine. */
  workspaceOf(runId: string): Promise<string | undefined>;
}

/** Gives today's ignore rules in each folder of a workspace. */
function rulesOf(workspaceDir: string): (folder: string) => IgnoreRules {
  const known = new Map<string, IgnoreRules>();
  const rulesIn = (folder: string): IgnoreRules => {
    let rules = known.get(folder);
    if (rules) return rules;
    const dir = join(workspaceDir, folder);
    const outer = folder === '' ? IgnoreRules.defaults('') : rulesIn(folder.replace(/\/?[^/]+$/, ''));
    const git = folder === '' || existsSync(join(dir, '.git')) ? gitListsOf(dir) : undefined;
    rules = outer.within(folder, git, readText(join(dir, '.gitignore')));
    known.set(folder, rules);
    return rules;
  };
  return rulesIn;
}

/**
 * Takes out of every stored snapshot what a new one would leave out as credentials, as ignored or as excluded, and
 * wipes it from the store. It can be cut off and run again.
 */
export async function scrubSnapshots(files: FileArchive, options: ScrubOptions): Promise<ScrubbedPath[]> {
  const exclude = compilePatterns(options.exclude);
  const pace = createPacer();
  const found = new Map<string, LeftOutReason>();
  const listings = new Map<string, TreeEntry[]>();

  /** Snapshots share most of their folders and files, so each is looked at once for each place that it has. */
  const visitorFor = (workspaceDir: string | undefined): ((tree: string, folder: string) => Promise<void>) => {
    const rulesIn = workspaceDir === undefined ? undefined : rulesOf(workspaceDir);
    const cleared = new Set<string>();
    const reasonFor = async (entry: TreeEntry, folder: string): Promise<LeftOutReason | undefined> => {
      const path = joinPath(folder, entry.name);
      const key = `${'hash' in entry ? entry.hash : ''}/${path}`;
      if (entry.kind === 'left_out' || cleared.has(key)) return undefined;
      const reason = reasonByName(path, entry.kind === 'folder', rulesIn?.(folder), exclude);
      if (reason) return reason;
      if (entry.kind === 'file' && mayHoldCredentials(path, entry.size)) {
        if (holdsCredentials(path, await readObject(files, entry.hash))) return 'credentials';
      }
      if (entry.kind === 'folder') await visit(entry.hash, path);
      cleared.add(key);
      return undefined;
    };
    const visit = async (tree: string, folder: string): Promise<void> => {
      for (const { hash, entries } of await readPages(files, tree)) {
        for (const [at, entry] of entries.entries()) {
          await pace();
          const reason = await reasonFor(entry, folder);
          if (!reason) continue;
          found.set(joinPath(folder, entry.name), reason);
          listings.set(hash, (listings.get(hash) ?? entries).with(at, { name: entry.name, kind: 'left_out', reason }));
        }
      }
    };
    return visit;
  };

  const visitors = new Map<string | undefined, ReturnType<typeof visitorFor>>();
  for await (const { runId, trees } of files.trees()) {
    const lease = files.lease();
    try {
      const workspaceDir = await options.workspaceOf(runId);
      const visit = visitors.get(workspaceDir) ?? visitorFor(workspaceDir);
      visitors.set(workspaceDir, visit);
      // The run may be deleted meanwhile.
      for (const tree of trees) if (await lease.hold(tree)) await visit(tree, '');
    } finally {
      lease.release();
    }
  }
  if (!options.dryRun)
    await files.overwrite([...listings].map(([hash, entries]) => ({ ...treeObject({ entries }), hash })));
  return [...found].map(([path, reason]) => ({ path, reason })).sort((a, b) => (a.path < b.path ? -1 : 1));
}
