/** Counts who is holding each run. */
export class Holds {
  readonly #counts = new Map<string, number>();

  /** Gives the function that ends this hold. Calling that twice does no harm. */
  add(runId: string): () => void {
    let held = true;
    this.#counts.set(runId, (this.#counts.get(runId) ?? 0) + 1);
    return () => {
      if (!held) return;
      held = false;
      const left = (this.#counts.get(runId) ?? 1) - 1;
      if (left > 0) this.#counts.set(runId, left);
      else this.#counts.delete(runId);
    };
  }

  has(runId: string): boolean {
    return this.#counts.has(runId);
  }

  get runIds(): string[] {
    return [...this.#counts.keys()];
  }
}
