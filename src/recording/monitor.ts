export interface HookActivity {
  hook: string;
  count: number;
  lastAt: number;
}

/** What is known of the host and of the events that came from it. */
export class RecorderMonitor {
  /** Undefined with no gateway. */
  hostVersion: string | undefined;
  /** Undefined with no gateway. */
  conversationAccess: boolean | undefined;
  /** Events that were lost to a fault in the plugin. */
  faults = 0;
  lastFault: string | undefined;
  readonly #hooks = new Map<string, HookActivity>();

  /** Counts an event under the host's name for its hook. */
  saw(hook: string): void {
    this.#hooks.set(hook, { hook, count: (this.#hooks.get(hook)?.count ?? 0) + 1, lastAt: Date.now() });
  }

  fault(message: string): void {
    this.faults += 1;
    this.lastFault = message;
  }

  get hooks(): HookActivity[] {
    return [...this.#hooks.values()];
  }
}
