import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import type { Ignore } from 'ignore';
import { MIB } from '../../client/amounts.ts';
import type { LeftOutReason } from '../../model/workspace.ts';
import { isCredentialPath } from './credentials.ts';
import { GIT_DATA, isGitFolder, isWithinGit } from './git-folders.ts';
import { gitListsOf } from './git-lists.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { NotRecorded } from './private-paths.ts';
import { isDenied, isGone, readRegularFile, ScanNode } from './scan-node.ts';
import { byName, joinPath } from './trees.ts';

const NAMES_BETWEEN_PAUSES = 512;

/** Something that a private copy's snapshot left out. The copy's own snapshots leave it out too. */
export interface StandIn {
  reason: LeftOutReason;
  /** The copy has today's file there, or a mount point. Otherwise it has nothing, and may come to have its own. */
  isPresent: boolean;
}

export interface ScanOptions {
  /** The real workspace. Git's lists for it apply in a private copy too, which lies in no repository of the user's. */
  workspaceDir: string;
  maxFiles: number;
  maxSizeMb: number;
  maxFileSizeMb: number;
  exclude: Ignore | undefined;
  /** Absolute, real paths. */
  privatePaths: readonly string[];
  /** Given for a private copy, by folder and then by name. */
  standIns?: ReadonlyMap<string, ReadonlyMap<string, StandIn>>;
}

/**
 * The first half of a scan: it marks what must be read, from sizes and times alone. So a workspace past a limit is
 * refused before anything of it is stored.
 */
export class Walk {
  /** The latest change time that was seen. */
  newestChange = 0;
  readonly #options: ScanOptions;
  readonly #pause: () => Promise<void> | undefined;
  #names = 0;
  #bytes = 0;

  constructor(options: ScanOptions, pause: () => Promise<void> | undefined) {
    this.#options = options;
    this.#pause = pause;
  }

  sawChange(changedAt: number): void {
    // A time in the future was set by another clock, and says nothing about this scan.
    if (changedAt > this.newestChange && changedAt < Date.now() + 1000) this.newestChange = changedAt;
  }

  async folder(folder: ScanNode, stats: Stats, outerRules: IgnoreRules): Promise<void> {
    const isRelisted = !folder.isUnchanged(stats);
    if (isRelisted) {
      try {
        this.#list(folder, stats);
      } catch (error) {
        if (folder.path === '') throw error;
        return this.#failed(folder, error);
      }
    }
    const rules = this.#rulesWithin(folder, outerRules, isRelisted);
    for (const child of folder.children) {
      this.#names += 1;
      if (this.#names > this.#options.maxFiles) throw this.#tooManyFiles();
      if (this.#names % NAMES_BETWEEN_PAUSES === 0) await this.#pause();
      if (child.leftOut) continue;
      const { entry } = child;
      const childStats = this.#statsOf(child);
      if (childStats && child.isFolder) await this.folder(child, childStats, rules);
      else if (childStats) this.#file(child, childStats);
      if (child.isUnread || child.entry !== entry) folder.isUnread = true;
    }
  }

  #tooManyFiles(): NotRecorded {
    return new NotRecorded(
      `The workspace has more than ${this.#options.maxFiles} files and folders. ` +
        'Leave some out with workspace.exclude, or raise workspace.maxFiles.',
    );
  }

  #statsOf(node: ScanNode): Stats | undefined {
    try {
      const stats = lstatSync(node.absolutePath);
      this.sawChange(stats.ctimeMs);
      if (stats.isDirectory() === node.isFolder) return stats;
      this.vanished(node);
    } catch (error) {
      this.#failed(node, error);
    }
    return undefined;
  }

  #failed(node: ScanNode, error: unknown): void {
    // A name that is not valid UTF-8 is listed with this character, and cannot be opened by it.
    if (isDenied(error) || (isGone(error) && node.name.includes('\ufffd'))) leaveOut(node, 'unreadable');
    else if (isGone(error)) this.vanished(node);
    else throw error;
    node.forget();
  }

  vanished(node: ScanNode): void {
    node.entry = undefined;
    node.isUnread = false;
    node.forget();
    this.sawChange(Date.now());
  }

  #file(node: ScanNode, stats: Stats): void {
    const { maxFileSizeMb, maxSizeMb } = this.#options;
    const isTooLarge = stats.size > maxFileSizeMb * MIB;
    if (!isTooLarge) this.#bytes += stats.size;
    if (this.#bytes > maxSizeMb * MIB) {
      throw new NotRecorded(
        `The workspace's files are larger than ${maxSizeMb} MiB. ` +
          'Leave some out with workspace.exclude, or raise workspace.maxSizeMb.',
      );
    }
    if (node.isUnchanged(stats)) return;
    node.remember(stats);
    if (stats.isSymbolicLink()) this.#symlink(node);
    else if (!stats.isFile()) leaveOut(node, 'special');
    else if (isTooLarge) leaveOut(node, 'too_large');
    else node.isUnread = true;
  }

  #symlink(node: ScanNode): void {
    try {
      node.entry = { name: node.name, kind: 'symlink', target: readlinkSync(node.absolutePath) };
    } catch {
      this.vanished(node);
    }
  }

  #list(folder: ScanNode, stats: Stats): void {
    folder.remember(stats);
    const found = readdirSync(folder.absolutePath, { withFileTypes: true });
    if (found.length > this.#options.maxFiles) throw this.#tooManyFiles();
    // A name may have gone between the folder's times being read and its listing.
    this.sawChange(lstatSync(folder.absolutePath).ctimeMs);
    const known = new Map(folder.children.map((child) => [child.name, child]));
    const children = new Map<string, ScanNode>();
    const add = (name: string, isFolder: boolean): ScanNode => {
      const earlier = known.get(name);
      const child =
        earlier?.isFolder === isFolder
          ? earlier
          : new ScanNode(name, joinPath(folder.path, name), folder.absolutePath + sep + name, isFolder);
      children.set(name, child);
      return child;
    };
    for (const dirent of found) add(dirent.name, dirent.isDirectory());
    // This is where the copy was told of today's objects.
    if (folder.holdsGitObjects) children.delete('info');
    folder.gitignore = children.get('.gitignore');
    folder.standIns = undefined;
    for (const [name, { reason, isPresent }] of this.#options.standIns?.get(folder.path) ?? []) {
      if (isPresent !== children.has(name)) continue;
      folder.standIns ??= new Map();
      folder.standIns.set(children.get(name) ?? add(name, false), reason);
    }
    folder.children = [...children.values()].sort(byName);
    folder.isUnread = true;
  }

  /** Also decides anew which of the folder's names are left out, if they or the rules have changed. */
  #rulesWithin(folder: ScanNode, outer: IgnoreRules, isRelisted: boolean): IgnoreRules {
    const known = folder.ignoring;
    const text = folder.gitignore && this.#gitignoreText(folder.gitignore, known?.text);
    const isRepository = isRelisted
      ? folder.children.some(({ name }) => name === '.git')
      : known?.isRepository === true;
    const git =
      isRepository || folder.path === '' ? gitListsOf(join(this.#options.workspaceDir, folder.path)) : undefined;
    const lists = git && JSON.stringify(git);
    const isKnown = known?.outer === outer && known.text === text && known.lists === lists;
    if (isKnown && !isRelisted) return known.rules;
    const rules = isKnown ? known.rules : outer.within(folder.path, git, text);
    folder.ignoring = { rules, outer, isRepository, text, lists };
    folder.isUnread = true;
    const holdsGitData = isGitFolder(folder.path, folder.children);
    for (const child of folder.children) {
      child.holdsGitObjects = holdsGitData && child.name === 'objects' && this.#options.standIns !== undefined;
      const reason = folder.standIns?.get(child) ?? this.#reasonToLeaveOut(child, rules, holdsGitData);
      if (reason === child.leftOut) continue;
      child.leftOut = reason;
      child.children = [];
      child.forget();
      if (reason) leaveOut(child, reason);
    }
    return rules;
  }

  #gitignoreText(node: ScanNode, knownText: string | undefined): string | undefined {
    try {
      if (knownText !== undefined && node.isUnchanged(lstatSync(node.absolutePath))) return knownText;
      const file = readRegularFile(node.absolutePath, MIB, false);
      return file && new TextDecoder().decode(file.data);
    } catch {
      // As in git, one that is a symlink or cannot be read has no rules.
      return undefined;
    }
  }

  #reasonToLeaveOut(node: ScanNode, rules: IgnoreRules, inGitFolder: boolean): LeftOutReason | undefined {
    const { path, isFolder } = node;
    if (this.#options.privatePaths.includes(node.absolutePath)) return 'private';
    const isGitData = inGitFolder && GIT_DATA.has(node.name) && !node.holdsGitObjects;
    return reasonByName(path, isFolder, rules, this.#options.exclude) ?? (isGitData ? 'git_data' : undefined);
  }
}

export function reasonByName(
  path: string,
  isFolder: boolean,
  rules: IgnoreRules | undefined,
  exclude: Ignore | undefined,
): LeftOutReason | undefined {
  if (exclude?.ignores(isFolder ? `${path}/` : path)) return 'excluded';
  if (!isWithinGit(path) && rules?.ignores(path, isFolder)) return 'ignored';
  return isCredentialPath(path, isFolder) ? 'credentials' : undefined;
}

export function leaveOut(node: ScanNode, reason: LeftOutReason): void {
  node.entry = { name: node.name, kind: 'left_out', reason };
  node.isUnread = false;
}
