import type { ChatRequest } from '../../../src/app/chat/request.ts';
import { messageOf } from '../../../src/model/errors.ts';
import type { CaptureHooks, RunEvent } from '../../../src/recording/events.ts';
import type { Logger } from '../../../src/util/logger.ts';
import type { Plugin } from '../../create-plugin.ts';

/**
 * Each start of the gateway's service makes a new instance of the plugin, with the options of that moment. A run is
 * recorded to its end by the instance that began it, so a reload does not split it.
 */
export class Instances {
  readonly hooks = new Proxy({} as CaptureHooks, {
    get: (_, hook: keyof CaptureHooks) => (event: RunEvent) => this.#record(hook, event),
  });
  readonly #logger: Logger;
  readonly #all = new Set<Plugin>();
  readonly #byRun = new Map<string, Plugin>();
  #current: Plugin | undefined;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  get openRuns(): number {
    return this.#byRun.size;
  }

  /** The open runs whose workspace is being scanned, each with the end of that. */
  scans(): [runId: string, over: Promise<void>][] {
    return [...this.#byRun].flatMap(([runId, plugin]) => {
      const over = plugin._pendingScan(runId);
      return over ? [[runId, over]] : [];
    });
  }

  async replace(create: () => Plugin): Promise<void> {
    const previous = this.#current;
    this.#current = undefined;
    await previous?._stopServing();
    if (previous) await this.#closeIfUnused(previous);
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

  #record(hook: keyof CaptureHooks, event: RunEvent): void {
    const plugin = this.#byRun.get(event.runId) ?? this.#current;
    if (!plugin) return;
    (plugin.hooks[hook] as (event: RunEvent) => void)(event);
    if (hook === 'beforeAgentRun') this.#byRun.set(event.runId, plugin);
    if (hook === 'agentEnd' && this.#byRun.delete(event.runId)) void this.#closeIfUnused(plugin);
  }

  async #closeIfUnused(plugin: Plugin): Promise<void> {
    if (plugin !== this.#current && !this.#byRun.values().some((other) => other === plugin)) await this.#close(plugin);
  }

  async #close(plugin: Plugin): Promise<void> {
    await plugin.close().catch((error) => this.#logger.error(`The store was not closed cleanly: ${messageOf(error)}`));
    this.#all.delete(plugin);
  }
}
