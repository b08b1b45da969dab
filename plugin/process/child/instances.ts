import type { ChatRequest } from '../../../src/app/chat/request.ts';
import { messageOf } from '../../../src/model/errors.ts';
import type { RunEvent } from '../../../src/recording/events.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import type { Logger } from '../../../src/util/logger.ts';
import type { Plugin } from '../../create-plugin.ts';

/**
 * Each start of the gateway's service makes a new instance of the plugin, with the options of that moment. A run is
 * recorded to its end by the instance that began it, so a reload does not split it.
 */
export class Instances {
  readonly #logger: Logger;
  readonly #all = new Set<Plugin>();
  #current: Plugin | undefined;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  get openRuns(): number {
    return this.#all.values().reduce((sum, { _recorder }) => sum + _recorder.openRunIds.length, 0);
  }

  openRun(event: RunEvent): LiveRun | undefined {
    return this.#current?._recorder.open(event);
  }

  /** The open runs whose workspace is being scanned, each with the end of that. */
  scans(): [runId: string, over: Promise<void>][] {
    return [...this.#all].flatMap(({ _recorder }) =>
      _recorder.openRunIds.flatMap((runId): [string, Promise<void>][] => {
        const over = _recorder.pendingScan(runId);
        return over ? [[runId, over]] : [];
      }),
    );
  }

  async replace(create: () => Plugin): Promise<void> {
    const previous = this.#current;
    this.#current = undefined;
    await previous?._stopServing();
    await this.closeUnused();
    this.#current = create();
    this.#all.add(this.#current);
  }

  async chat(request: ChatRequest): Promise<string> {
    if (!this.#current) throw new Error('The debugger has not started.');
    return this.#current._chat(request);
  }

  async stopServing(): Promise<void> {
    await this.#current?._stopServing();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((plugin) => this.#close(plugin)));
  }

  /** Closes the earlier instances whose runs have all ended. */
  async closeUnused(): Promise<void> {
    const unused = [...this.#all].filter(
      (plugin) => plugin !== this.#current && plugin._recorder.openRunIds.length === 0,
    );
    await Promise.all(unused.map((plugin) => this.#close(plugin)));
  }

  async #close(plugin: Plugin): Promise<void> {
    await plugin.close().catch((error) => this.#logger.error(`The store was not closed cleanly: ${messageOf(error)}`));
    this.#all.delete(plugin);
  }
}
