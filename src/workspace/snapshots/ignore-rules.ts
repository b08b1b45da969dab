import ignore, { type Ignore } from 'ignore';

/** Left out where no `.gitignore` says otherwise, since one of these alone can pass every limit. */
const DEPENDENCIES = ['node_modules/', '.venv/', '__pycache__/'];

/** What OpenClaw reads at a workspace's root. People often keep these out of git, and a run depends on them. */
const AGENT_FILES = new Set([
  'AGENTS.md',
  'BOOT.md',
  'BOOTSTRAP.md',
  'DREAMS.md',
  'HEARTBEAT.md',
  'IDENTITY.md',
  'MEMORY.md',
  'SOUL.md',
  'TOOLS.md',
  'USER.md',
  'memory.md',
  'memory',
  'skills',
]);

type Patterns = string | readonly (string | Ignore)[];

/** Lines in the syntax of `.gitignore`. */
export const compilePatterns = (patterns: Patterns): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);

const literal = (path: string): string => path.replace(/[\\*?[\]]/g, '\\$&');

/** The `.gitignore` files that apply in one folder. Paths are from the workspace's root. */
export class IgnoreRules {
  readonly #folder: string;
  readonly #patterns: Ignore;
  readonly #outer: IgnoreRules | undefined;

  constructor(folder: string, patterns: Patterns, outer?: IgnoreRules) {
    this.#folder = folder;
    this.#patterns = compilePatterns(patterns);
    this.#outer = outer;
  }

  static defaults(folder: string): IgnoreRules {
    return new IgnoreRules(folder, DEPENDENCIES);
  }

  /** The rules within a folder, given the names in it and the text of its own `.gitignore`. */
  within(folder: string, isRepository: boolean, gitignore: string | undefined): IgnoreRules {
    // As in git, a nested repository has only its own rules. So has a folder that is recorded in spite of these.
    const startsAnew = folder !== '' && (isRepository || AGENT_FILES.has(folder) || this.#matches(`${folder}/`));
    const outer = startsAnew ? IgnoreRules.defaults(folder) : this.#admitting(folder);
    return gitignore === undefined ? outer : new IgnoreRules(folder, gitignore, outer);
  }

  ignores(path: string, isFolder: boolean): boolean {
    return !AGENT_FILES.has(path) && this.#matches(isFolder ? `${path}/` : path);
  }

  /** Where an inner file takes a folder back in, an outer one that names it would still claim all that is in it. */
  #admitting(folder: string): IgnoreRules {
    if (folder === '') return this;
    const path = this.#relative(folder);
    const outer = this.#outer ? this.#outer.#admitting(folder) : undefined;
    const exceptions = this.#patterns.ignores(`${path}/`) ? [`!/${literal(path)}/`] : [];
    if (exceptions.length === 0 && outer === this.#outer) return this;
    return new IgnoreRules(this.#folder, [this.#patterns, ...exceptions], outer);
  }

  #relative(path: string): string {
    return this.#folder === '' ? path : path.slice(this.#folder.length + 1);
  }

  #matches(path: string): boolean {
    const { ignored, unignored } = this.#patterns.test(this.#relative(path));
    if (ignored || unignored || !this.#outer) return ignored;
    return this.#outer.#matches(path);
  }
}
