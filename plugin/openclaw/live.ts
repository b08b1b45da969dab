import type { Supervisor } from '../process/gateway/supervisor.ts';
import type { HostObserver } from './capture/gateway/observer.ts';
import type { Executor } from './tools/executor.ts';

/** The same as in src/settings.ts, which is too heavy to load into every copy of the entry. */
export const PLUGIN_ID = 'openclaw-debug-toolkit';

/** The provider of executor runs, and the start of their run ids. */
export const EXECUTOR = 'ocdt-executor';

/** What the running service shares with the hooks and the provider, which run on other copies of this module. */
interface Live {
  /** `build` tells one installed copy of the plugin from another. */
  process?: { build: string; supervisor: Supervisor };
  observer?: HostObserver;
  /** What a live run's tool call waits for, if anything. The wait is short, and never fails. */
  beforeTool?(runId: string): Promise<undefined> | undefined;
  /** Executor runs under way, by run id, which is also their model's id. */
  executors: Map<string, Executor>;
}

const KEY: unique symbol = Symbol.for('@ocdb/plugin/live');
const holder = globalThis as { [KEY]?: Live };
holder[KEY] ??= { executors: new Map() };

export const live: Live = holder[KEY];

export function isExecutorRun(runId: string): boolean {
  return runId.startsWith(`${EXECUTOR}-`);
}

/** An executor's session key ends in its run id. */
export function executorOfSession(sessionKey: string | undefined): Executor | undefined {
  return live.executors.get(sessionKey?.slice(sessionKey.lastIndexOf(':') + 1) ?? '');
}
