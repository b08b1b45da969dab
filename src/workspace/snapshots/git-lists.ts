import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isAgentFile } from '../../model/openclaw-workspace.ts';
import { gitDirsOf, ignoreSettings } from './git-config.ts';
import { compilePatterns, type GitLists } from './ignore-rules.ts';
import { readText } from './scan-node.ts';

/** Only a rule for every name matches this one. */
const ANY_NAME = '\u0001';

/**
 * What git ignores in a folder besides what the `.gitignore` files in it name. `dir` is a workspace, or a repository
 * within one. With no repository around it, the user's own list and every parent's still count.
 */
export function gitListsOf(dir: string): GitLists {
  const parents: string[] = [];
  let top = dir;
  let git = gitDirsOf(top);
  while (!git && dirname(top) !== top) {
    top = dirname(top);
    parents.unshift(top);
    git = gitDirsOf(top);
  }
  const root = git ? top : dir;
  const { excludesFile, ignoreCase } = ignoreSettings(root, git);
  const sources = [
    { base: root, path: excludesFile },
    ...(git ? [{ base: root, path: join(git.common, 'info', 'exclude') }] : []),
    ...parents.map((base) => ({ base, path: join(base, '.gitignore') })),
  ];
  const lists = sources.flatMap(({ base, path }) => {
    const text = readText(path);
    const prefix = base === dir ? '' : `${relative(base, dir).replaceAll(sep, '/')}/`;
    return text ? [{ prefix, lines: withoutRulesForAll(text, prefix, dir) }] : [];
  });
  return { lists, ignoreCase };
}

/**
 * People keep a whole workspace out of the repository around it, as with `*` in a home folder, and it would then have
 * no snapshot. Such a rule stays only where later ones take some of the workspace back in, as a list of what is allowed.
 */
function withoutRulesForAll(text: string, prefix: string, dir: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line !== '' && !line.startsWith('#'));
  const all = compilePatterns(lines);
  if (!all.ignores(prefix + ANY_NAME)) return lines;
  const allowsSome = (existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : []).some((entry) => {
    const end = entry.isDirectory() ? '/' : '';
    return !isAgentFile(entry.name) && all.ignores(prefix + ANY_NAME + end) && !all.ignores(prefix + entry.name + end);
  });
  return allowsSome ? lines : lines.filter((line) => !compilePatterns(line).ignores(prefix + ANY_NAME));
}
