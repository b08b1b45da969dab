export interface ImportWarning {
  line?: number;
  message: string;
}

const MAX_WARNINGS = 100;

/** Keeps the first warnings, one for each line, and counts the rest. */
export class Warnings {
  count = 0;
  readonly #kept: ImportWarning[] = [];
  #lastLine: number | undefined;

  add(message: string, line?: number): void {
    if (line !== undefined && line === this.#lastLine) return;
    this.#lastLine = line;
    this.count += 1;
    if (this.count <= MAX_WARNINGS) this.#kept.push(line === undefined ? { message } : { line, message });
  }

  list(): ImportWarning[] {
    const rest = this.count - this.#kept.length;
    return rest > 0 ? [...this.#kept, { message: `${rest} more warnings were left out.` }] : [...this.#kept];
  }
}
