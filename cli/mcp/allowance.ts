import { CliError } from '../errors.ts';
import { readExperiment } from '../experiments/service.ts';
import { number } from '../output/format.ts';
import type { Service } from '../service/service.ts';

/** The tokens that one server may spend. An experiment's whole budget counts until it has ended, and then what it took. */
export class Allowance {
  readonly #service: Service;
  #left: number;
  readonly #total: number;
  /** The hard limits of those that may still run. */
  readonly #reserved = new Map<string, number>();
  readonly #started = new Set<string>();

  constructor(service: Service, tokens: number) {
    this.#service = service;
    this.#total = tokens;
    this.#left = tokens;
  }

  hasStarted(experimentId: string): boolean {
    return this.#started.has(experimentId);
  }

  async left(): Promise<number> {
    for (const [id, reserved] of [...this.#reserved]) {
      // One that was deleted cannot tell what it took, so all of it counts.
      const report = await readExperiment(this.#service, id).catch(() => undefined);
      if (report && report.status !== 'RUNNING' && this.#reserved.delete(id))
        this.#left += reserved - report.spentUsage.total;
    }
    return Math.max(0, this.#left);
  }

  /**
   * `start` gets the hard limit for its experiment, and gives that one's id. `onRefusal` is what a refused start may have
   * taken. A resumed experiment's limit counts what it has `spentBefore` too.
   */
  async spend(
    wanted: number | undefined,
    start: (maxTokens: number) => Promise<string>,
    { onRefusal = 0, spentBefore = 0 } = {},
  ): Promise<string> {
    if (this.#total === 0) {
      throw new CliError(
        'FORBIDDEN',
        'This server may spend no tokens. The user can allow that by starting it with --allow-spend <tokens>.',
      );
    }
    await this.left();
    const maxTokens = Math.min(wanted ?? this.#left, this.#left);
    if (maxTokens <= 0) {
      throw new CliError(
        'QUOTA_EXCEEDED',
        `The ${number(this.#total)} tokens that this server may spend are spent, or set aside for experiments that still run.`,
      );
    }
    this.#left -= maxTokens;
    try {
      const id = await start(spentBefore + maxTokens);
      this.#reserved.set(id, spentBefore + maxTokens);
      this.#started.add(id);
      return id;
    } catch (error) {
      this.#left += Math.max(0, maxTokens - onRefusal);
      throw error;
    }
  }
}
