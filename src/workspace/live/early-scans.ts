/** A time at which a tool call began or ended. */
export interface Moment {
  at: number;
  /** Calls are under way from here on. */
  isBusy: boolean;
  /** When another run had last been at work in the same folder. */
  othersWorkedAt: number;
}

/** The scans that were made as a run's tool calls began and ended, for steps that are written afterwards. */
export class EarlyScans<Scan> {
  readonly #moments: (Moment & { scan: Scan })[] = [];
  #coveredUntil = Number.NEGATIVE_INFINITY;

  /** `known` is the run's last scan before any of these. No new one is made while no call can have changed the files. */
  add(moment: Moment, isLast: boolean, startScan: () => Scan, known: Scan | undefined): void {
    const last = this.covers(moment.at) ? this.#moments.at(-1) : undefined;
    const scan = last?.isBusy ? startScan() : (last?.scan ?? known ?? startScan());
    this.#moments.push({ ...moment, scan });
    this.#coveredUntil = isLast ? moment.at : Number.POSITIVE_INFINITY;
  }

  covers(at: number): boolean {
    return at <= this.#coveredUntil;
  }

  /** The moment whose scan shows the files as a step at that time left them. */
  around(at: number): (Moment & { scan: Scan }) | undefined {
    if (!this.covers(at)) return undefined;
    const index = this.#moments.findLastIndex((moment) => moment.at <= at);
    const last = this.#moments[index];
    return last && (!last.isBusy || last.at === at) ? last : (this.#moments[index + 1] ?? last);
  }
}
