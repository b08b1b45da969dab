import type { Supervisor } from '../process/gateway/supervisor.ts';
import type { HookContext, HostEventName, HostEvents } from './capture/host-events.ts';
import type { HeldCalls } from './held-calls.ts';
import type { ModelTraits } from './private-sdk.ts';
import type { Gate } from './tools/gate.ts';

/** The same as in src/settings.ts, which is too heavy to load into every copy of the entry. */
export const PLUGIN_ID = 'openclaw-debug-toolkit';

/** The provider of executor runs, and the start of their run ids. */
export const EXECUTOR = 'ocdt-executor';

/** An executor run, as the hooks and the provider see it. */
interface Executor {
  readonly gate: Gate;
  readonly traits: ModelTraits | undefined;
  sawInput(input: HostEvents['llm_input']): void;
  sawWritten(message: unknown): void;
  answer(context: { tools?: unknown[] }): unknown;
}

interface Observer {
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HookContext): void;
  records(runId: string): boolean;
  codexTurnStarts(runId: string, threadId: string): void;
}

/** What the running service shares with the hooks and the provider, which run on other copies of this module. */
interface Live {
  /** `build` tells one installed copy of the plugin from another. */
  process?: { build: string; supervisor: Supervisor };
  observer?: Observer;
  holds?: HeldCalls;
  /** What a live run's tool call waits for, if anything. The wait is short, and never fails. */
  beforeTool?(runId: string): Promise<undefined> | undefined;
  /** Executor runs under way, by session id and by run id, which is also their model's id. */
  executors: Map<string, Executor>;
}

const KEY: unique symbol = Symbol.for('@ocdb/plugin/live');
const holder = globalThis as { [KEY]?: Live };
holder[KEY] ??= { executors: new Map() };

export const live: Live = holder[KEY];

export function isExecutorRun(runId: string): boolean {
  return runId.startsWith(`${EXECUTOR}-`);
}

/** An executor's session key ends in its session id. */
export function executorOfSession(sessionKey: string | undefined): Executor | undefined {
  return live.executors.get(sessionKey?.slice(sessionKey.lastIndexOf(':') + 1) ?? '');
}
