import { createOpenClawCodingTools } from 'openclaw/plugin-sdk/agent-harness';
import type { Runtime } from '../host.ts';
import { Aliases } from './aliases.ts';
import { Executor, type RunLimits, sessionKeyOf } from './executor.ts';

const CLEAN_UP_LIMIT_MS = 60_000;

/** The host turns session keys into lower case. */
export const forkSessionId = (forkRunId: string): string =>
  `ocdt-fork-${forkRunId.toLowerCase().replace(/[^\w-]/g, '_')}`;

/**
 * What a fork keeps in the host between its batches of calls. The host files background commands, MCP servers and
 * approval requests under a session, so all the executor runs of a fork share one, which is named after the fork.
 */
export class ForkSession {
  readonly id: string;
  readonly aliases = new Aliases();
  /** The real ids of background commands, by the ids that the source's had. */
  readonly backgroundIds = new Map<string, string>();
  /** The configured servers that have been started. They are kept, since a server may hold state. */
  readonly mcpServers = new Set<string>();
  /** Set once any MCP server may be running: the limits of the run that is to stop them. */
  mcpCleanUp: RunLimits | undefined;
  usedShell = false;
  readonly #agentId: string;
  readonly #ended = new AbortController();

  constructor(forkRunId: string, agentId: string) {
    this.id = forkSessionId(forkRunId);
    this.#agentId = agentId;
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  async end(runtime: Runtime): Promise<void> {
    this.#ended.abort(new Error('The fork has ended.'));
    await Promise.all([this.usedShell && this.#endCommands(), this.#stopMcpServers(runtime)]);
  }

  /** The SDK's one way to end a session's commands is the clean-up that it hands to a one-shot run. */
  async #endCommands(): Promise<void> {
    const cleanUps: ((reason: string) => Promise<void>)[] = [];
    createOpenClawCodingTools({
      agentId: this.#agentId,
      sessionKey: sessionKeyOf(this.#agentId, this.id),
      oneShotCliRun: true,
      registerRunCleanup: (cleanUp) => cleanUps.push(cleanUp),
      toolConstructionPlan: {
        includeBaseCodingTools: false,
        includeShellTools: false,
        includeChannelTools: false,
        includeOpenClawTools: false,
        includePluginTools: false,
      },
    });
    await Promise.all(cleanUps.map((cleanUp) => cleanUp('completed')));
  }

  /** Only the end of a run stops a session's servers, so this makes an empty one. */
  async #stopMcpServers(runtime: Runtime): Promise<void> {
    if (!this.mcpCleanUp) return;
    const limits = { ...this.mcpCleanUp, disableTools: true, cleanupBundleMcpOnRunEnd: true };
    await new Executor({ sessionId: this.id }).run(runtime, limits, AbortSignal.timeout(CLEAN_UP_LIMIT_MS));
  }
}
