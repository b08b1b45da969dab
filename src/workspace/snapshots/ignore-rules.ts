import ignore, { type Ignore } from 'ignore';
import { isAgentFile } from '../../model/openclaw-workspace.ts';

/** Left out where no `.gitignore` says otherwise, since one of these alone can pass every limit. */
const DEPENDENCIES = ['node_modules/', '.venv/', '__pycache__/'];

type Patterns = string | readonly (string | Ignore)[];

/** Lines in the syntax of `.gitignore`. */
export const compilePatterns = (patterns: Patterns, ignorecase = false): Ignore =>
  ignore({ ignorecase, allowRelativePaths: true }).add(patterns);

const literal = (path: string): string => path.replace(/[\\*?[\]]/g, '\\$&');

/** The lists that apply in a folder from outside it, the weakest first. `prefix` leads from a list to the folder. */
export interface GitLists {
  lists: { prefix: string; lines: string[] }[];
  ignoreCase: boolean;
}

/** Where a list applies, and how. */
interface Scope {
  folder: string;
  prefix: string;
  ignoreCase: boolean;
}

/** The ignore lists that apply in one folder. Paths are from the workspace's root. */
export class IgnoreRules {
  readonly #scope: Scope;
  readonly #patterns: Ignore;
  readonly #outer: IgnoreRules | undefined;

  private constructor(scope: Scope, patterns: Patterns, outer?: IgnoreRules) {
    this.#scope = scope;
    this.#patterns = compilePatterns(patterns, scope.ignoreCase);
    this.#outer = outer;
  }

  static defaults(folder: string, { lists, ignoreCase }: GitLists = { lists: [], ignoreCase: false }): IgnoreRules {
    return lists.reduce(
      (outer, { prefix, lines }) => new IgnoreRules({ folder, prefix, ignoreCase }, lines, outer),
      new IgnoreRules({ folder, prefix: '', ignoreCase }, DEPENDENCIES),
    );
  }

  /** The rules within a folder, given the text of its own `.gitignore`. The workspace and each repository have `git`. */
  within(folder: string, git: GitLists | undefined, gitignore: string | undefined): IgnoreRules {
    // As in git, a nested repository has only its own rules. So has a folder that is recorded in spite of these.
    const startsAnew = git !== undefined || isAgentFile(folder) || this.#matches(`${folder}/`);
    const outer = startsAnew ? IgnoreRules.defaults(folder, git) : this.#admitting(folder);
    if (gitignore === undefined) return outer;
    return new IgnoreRules({ folder, prefix: '', ignoreCase: outer.#scope.ignoreCase }, gitignore, outer);
  }

  ignores(path: string, isFolder: boolean): boolean {
    return !isAgentFile(path) && this.#matches(isFolder ? `${path}/` : path);
  }

  /** Where an inner file takes a folder back in, an outer one that names it would still claim all that is in it. */
  #admitting(folder: string): IgnoreRules {
    const path = this.#relative(folder);
    const outer = this.#outer ? this.#outer.#admitting(folder) : undefined;
    const exceptions = this.#patterns.ignores(`${path}/`) ? [`!/${literal(path)}/`] : [];
    if (exceptions.length === 0 && outer === this.#outer) return this;
    return new IgnoreRules(this.#scope, [this.#patterns, ...exceptions], outer);
  }

  #relative(path: string): string {
    const { folder, prefix } = this.#scope;
    return prefix + (folder === '' ? path : path.slice(folder.length + 1));
  }

  #matches(path: string): boolean {
    const { ignored, unignored } = this.#patterns.test(this.#relative(path));
    if (ignored || unignored || !this.#outer) return ignored;
    return this.#outer.#matches(path);
  }
}
