/** What a git folder holds that is large, or belongs to other checkouts. Its refs, index and config are recorded. */
export const GIT_DATA = new Set(['objects', 'lfs', 'worktrees']);

/** Also the spellings that macOS or Windows take for `.git`. */
export const isGitName = (name: string): boolean => /^(\.git[. ]*|git~1)$/i.test(name.replace(/\p{Cf}/gu, ''));

export const isWithinGit = (path: string): boolean => /(^|\/)\.git(\/|$)/.test(path);

/** True for `.git`, and for a submodule's folder within it. */
export const isGitFolder = (path: string, contents: readonly { name: string }[]): boolean =>
  isWithinGit(path) && ['HEAD', 'config'].every((wanted) => contents.some(({ name }) => name === wanted));
