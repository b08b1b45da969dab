import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import ignore from 'ignore';
import { realPathOf } from './private-paths.ts';
import { readText } from './scan-node.ts';

/** A section's header, a setting, or a comment. A backslash continues a value on the next line. */
const ITEM = /\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]|([a-z][\w-]*)[ \t]*(?:=((?:\\\r?\n|.)*))?|[#;].*/gi;
const VALUE = /^(?:"(?:[^"\\]|\\.)*"|\\.|[^"#;\\])*/;

/** A repository's folders. A linked worktree shares its config and its lists with the main one. */
export interface GitDirs {
  own: string;
  common: string;
}

/** Undefined unless `dir` is the top of a checkout. */
export function gitDirsOf(dir: string): GitDirs | undefined {
  const link = /^gitdir: *(.+)/.exec(readText(join(dir, '.git')) ?? '')?.[1];
  const own = resolve(dir, link ?? '.git');
  if (readText(join(own, 'HEAD')) === undefined) return undefined;
  return { own, common: resolve(own, readText(join(own, 'commondir'))?.trim() ?? '') };
}

const expandHome = (path: string): string => path.replace(/^~(?=\/)/, () => homedir());
const isTrue = (value: string | undefined): boolean => /^(true|yes|on|1)$/i.test(value ?? '');

function unquote(raw: string): string {
  const value = VALUE.exec(raw.replace(/\\\r?\n/g, ''))?.[0] ?? '';
  return value.trim().replace(/\\(.)|"/g, '$1');
}

/** Whether an `includeIf` applies. One that asks about a remote is taken to. */
function applies(condition: string, configPath: string, git: GitDirs | undefined): boolean {
  const [, kind, pattern = ''] = /^(gitdir|gitdir\/i|onbranch):(.*)/.exec(condition) ?? [];
  if (!git || !kind) return git !== undefined;
  const matches = (glob: string, text: string): boolean =>
    ignore({ ignorecase: kind === 'gitdir/i', allowRelativePaths: true })
      .add(glob)
      .ignores(text);
  const glob = pattern.replace(/\/$/, '/**');
  if (kind === 'onbranch') {
    const branch = /^ref: refs\/heads\/(.+)/.exec(readText(join(git.own, 'HEAD')) ?? '')?.[1];
    return branch !== undefined && matches(`/${glob}`, branch);
  }
  const path = glob.startsWith('./') ? join(dirname(configPath), glob) : expandHome(glob);
  return matches(path.startsWith('/') ? path : `**/${path}`, realPathOf(git.own).replace(/^\//, ''));
}

function* coreSettingsIn(path: string, git: GitDirs | undefined, read: Set<string>): Generator<[string, string]> {
  const text = readText(path);
  // Includes can lead in a circle.
  if (text === undefined || read.has(realPathOf(path))) return;
  read.add(realPathOf(path));
  let [section, condition] = ['', ''];
  for (const [, header, subsection = '', name, raw] of text.matchAll(ITEM)) {
    if (header) [section, condition] = [header.toLowerCase(), subsection];
    if (!name) continue;
    const [key, value] = [name.toLowerCase(), raw === undefined ? 'true' : unquote(raw)];
    if (section === 'core') yield [key, value];
    if (key !== 'path') continue;
    if (section === 'include' || (section === 'includeif' && applies(condition, path, git))) {
      yield* coreSettingsIn(resolve(dirname(path), expandHome(value)), git, read);
    }
  }
}

/**
 * What git's config says about ignoring, for the checkout at `top`. The files are read here because git may not be
 * installed, and starting it for each snapshot would take longer than the snapshot.
 */
export function ignoreSettings(top: string, git: GitDirs | undefined): { excludesFile: string; ignoreCase: boolean } {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } = process.env;
  const userDir = join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const paths = [
    ...(isTrue(GIT_CONFIG_NOSYSTEM) ? [] : [GIT_CONFIG_SYSTEM ?? '/etc/gitconfig']),
    ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : [join(userDir, 'config'), join(homedir(), '.gitconfig')]),
    ...(git ? [join(git.common, 'config'), join(git.own, 'config.worktree')] : []),
  ];
  const core = new Map(paths.flatMap((path) => [...coreSettingsIn(path, git, new Set())]));
  return {
    excludesFile: resolve(top, expandHome(core.get('excludesfile') ?? join(userDir, 'ignore'))),
    ignoreCase: isTrue(core.get('ignorecase')),
  };
}
