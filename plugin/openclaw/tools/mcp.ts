import { assignMcpCatalogSafeServerNames } from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { ForkSubject } from '../../../src/host/contract.ts';
import { currentConfig, type Runtime } from '../host.ts';
import { hostFactsOf, type McpAccess, mcpAccess } from '../session-facts.ts';
import type { RunLimits } from './executor.ts';
import { agentIdOf, toolOverridesFor } from './run-limits.ts';

const SEPARATOR = '__';

/**
 * Which MCP tools a source had. No hook lists them, so this goes by the settings that decide it: where those are
 * the same today, the host gives the fork the tools that it gave the source.
 */
export class McpTools {
  readonly #catalogue: Set<string>;
  readonly #recorded: McpAccess | undefined;
  readonly #today: McpAccess;
  /** Each configured server's name, by the start of its tools' names. */
  readonly #serverByPrefix: Map<string, string>;

  constructor(runtime: Runtime, subject: ForkSubject) {
    const config = currentConfig(runtime);
    const { limits } = hostFactsOf(subject.facts);
    const overrides = toolOverridesFor(runtime, subject);
    const prefixes = assignMcpCatalogSafeServerNames(Object.keys(config.mcp?.servers ?? {}));
    this.#catalogue = new Set(subject.toolNames);
    this.#today = mcpAccess(config, agentIdOf(config, subject), overrides, limits?.messageProvider);
    this.#recorded = subject.imported ? this.#today : limits?.mcp;
    this.#serverByPrefix = new Map([...prefixes].map(([server, prefix]) => [prefix + SEPARATOR, server]));
  }

  includes(toolName: string): boolean {
    return toolName.includes(SEPARATOR) && !this.#catalogue.has(toolName);
  }

  /** Why the fork may not have this MCP tool. */
  reasonAgainst(toolName: string): string | undefined {
    const recorded = this.#recorded;
    if (!recorded) return "the source run's MCP servers were not recorded";
    if (recorded.policy !== this.#today.policy) {
      return 'the tool policies have changed since the source ran, and may allow more MCP tools';
    }
    const server = this.serverOf(toolName);
    // A server that is not in the config can only be a plugin's.
    if (server === undefined) {
      return recorded.plugins === this.#today.plugins ? undefined : 'the source run did not have it';
    }
    if (!Object.hasOwn(recorded.servers, server)) return 'the source run did not have it';
    if (recorded.servers[server] === this.#today.servers[server]) return undefined;
    return `the MCP server "${server}" has been changed or turned off since the source ran`;
  }

  serverOf(toolName: string): string | undefined {
    const matching = [...this.#serverByPrefix].filter(([prefix]) => toolName.startsWith(prefix));
    return matching.sort(([a], [b]) => b.length - a.length)[0]?.[1];
  }

  /** The configured servers that the source had, and that are the same today. */
  get servers(): string[] {
    return [...this.#serverByPrefix].flatMap(([prefix, server]) => (this.reasonAgainst(prefix) ? [] : [server]));
  }

  /** The same limits, under which no configured server starts but those named. */
  withOnly(servers: Iterable<string>, limits: RunLimits): RunLimits {
    const wanted = new Set(servers);
    const turnedOff = [...this.#serverByPrefix.values()].filter((server) => !wanted.has(server));
    if (turnedOff.length === 0) return limits;
    const mcpServers = {
      ...limits.toolOverrides?.mcpServers,
      ...Object.fromEntries(turnedOff.map((server) => [server, false])),
    };
    return { ...limits, toolOverrides: { ...limits.toolOverrides, mcpServers } };
  }
}
