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

/** Lines in the syntax of `.gitignore`. */
export const compilePatterns = (patterns: string | readonly string[]): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);

/** The `.gitignore` files that apply in one folder. Paths are from the workspace's root. */
export class IgnoreRules {
  readonly #prefixLength: number;
  readonly #patterns: Ignore;
  readonly #outer: IgnoreRules | undefined;

  constructor(folder: string, patterns: string | readonly string[], outer?: IgnoreRules) {
    this.#prefixLength = folder === '' ? 0 : folder.length + 1;
    this.#patterns = compilePatterns(patterns);
    this.#outer = outer;
  }

  static defaults(folder: string): IgnoreRules {
    return new IgnoreRules(folder, DEPENDENCIES);
  }

  /** The rules within a folder, given the names in it and the text of its own `.gitignore`. */
  within(folder: string, isRepository: boolean, gitignore: string | undefined): IgnoreRules {
    // As in git, a nested repository has only its own rules. So has a folder that is recorded in spite of these.
    const startsAnew = folder !== '' && (isRepository || folder === 'memory' || this.#matches(`${folder}/`));
    const outer = startsAnew ? IgnoreRules.defaults(folder) : this;
    return gitignore === undefined ? outer : new IgnoreRules(folder, gitignore, outer);
  }

  ignores(path: string, isFolder: boolean): boolean {
    return !AGENT_FILES.has(path) && this.#matches(isFolder ? `${path}/` : path);
  }

  #matches(path: string): boolean {
    const { ignored, unignored } = this.#patterns.test(path.slice(this.#prefixLength));
    if (ignored || unignored || !this.#outer) return ignored;
    return this.#outer.#matches(path);
  }
}
