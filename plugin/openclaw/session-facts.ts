import { createHash } from 'node:crypto';
import { resolveAgentConfig } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import { canonicalJson, defined } from '../../src/model/json.ts';
import type { RunFacts } from '../../src/model/run.ts';
import type { HostContext } from './capture/host-events.ts';
import { currentConfig, type Runtime, type SessionEntry } from './host.ts';
import { providerProfiles } from './provider-policy.ts';

const SESSION_FIELDS = [
  'sessionRoot',
  'spawnedBy',
  'spawnedCwd',
  'toolOverrides',
  'chatType',
  'groupId',
  'groupChannel',
  'space',
  'execHost',
  'execNode',
  'execCwd',
  'sandbox',
] as const;

const TOOL_POLICY_SETTINGS = [
  'profile',
  'allow',
  'alsoAllow',
  'deny',
  'byProvider',
  'toolsBySender',
  'sandbox',
  'subagents',
];

/** What bounded a run's tools, beyond the facts that every host has. Kept as `host.limits`. */
export interface Limits {
  session: Pick<SessionEntry, (typeof SESSION_FIELDS)[number]>;
  accountId?: string;
  messageProvider?: string;
  workspaceAccess: 'none' | 'ro' | 'rw';
  providerProfiles: string[];
  /** Digests of settings, which may hold secrets. */
  systemAccess: string;
  owners: string;
  mcp?: McpAccess;
}

/** Digests of the settings that decide which MCP tools a run has. */
export interface McpAccess {
  /** By the name of each configured server that is turned on. */
  servers: Record<string, string>;
  policy: string;
  /** Plugins can bring servers of their own. */
  plugins: string;
}

/** The session's choices for its model requests. Kept as `host.request`. */
interface RequestFacts extends Pick<SessionEntry, 'thinkingLevel' | 'fastMode'> {
  /** The model that these were read for, as `provider/model`. */
  model: string;
  /** The account, if the user chose one. */
  authProfile?: string;
}

/** The run's `host` facts, as this adapter writes them. */
export interface HostFacts {
  limits?: Limits;
  request?: RequestFacts;
  /** The models that worked in Code Mode during the run. */
  codeModeModels?: string[];
}

export function hostFactsOf(facts: RunFacts): HostFacts {
  return facts.host ?? {};
}

/** The settings that decide how far the shell and file tools reach. */
export function systemAccessDigest(config: OpenClawConfig, agentId: string): string {
  const agent = resolveAgentConfig(config, agentId);
  const reach = [config.tools, agent?.tools].map((tools) => [tools?.exec, tools?.fs]);
  return digest([reach, config.agents?.defaults?.sandbox, agent?.sandbox]);
}

export function ownersDigest(config: OpenClawConfig): string {
  return digest(config.commands?.ownerAllowFrom);
}

export function mcpAccess(
  config: OpenClawConfig,
  agentId: string,
  overrides: SessionEntry['toolOverrides'],
  channel: string | undefined,
): McpAccess {
  // A server's environment and headers are left out, so that a new key does not make it another server.
  const servers = Object.entries(config.mcp?.servers ?? {})
    .filter(([name, server]) => overrides?.mcpServers?.[name] ?? server.enabled !== false)
    .map(([name, { command, args, url, toolFilter }]) => [name, digest([command, args, url, toolFilter])]);
  const policies = [config.tools, resolveAgentConfig(config, agentId)?.tools].map((tools) =>
    Object.entries(tools ?? {}).filter(([setting]) => TOOL_POLICY_SETTINGS.includes(setting)),
  );
  const { allow, deny, load, entries = {} } = config.plugins ?? {};
  const enabled = Object.entries(entries).map(([id, entry]) => [id, entry.enabled]);
  return {
    servers: Object.fromEntries(servers),
    policy: digest([policies.map(Object.fromEntries), overrides?.mcpToolsDeny, channel && config.channels?.[channel]]),
    plugins: digest([allow, deny, load, Object.fromEntries(enabled)]),
  };
}

/** What a fork of this run must be held to. The hooks carry none of it. */
export function readSessionFacts(runtime: Runtime, context: HostContext, provider: string, model: string): RunFacts {
  const { agentId, sessionKey, accountId, messageProvider } = context;
  if (!agentId || !sessionKey) return {};
  const config = currentConfig(runtime);
  const entry = runtime.agent.session.getSessionEntry({ agentId, sessionKey });
  const { sandboxed, workspaceAccess } = runtime.sandbox.resolveWorkspaceAuthority({ config, agentId, sessionKey });
  const limits: Limits = {
    session: defined(Object.fromEntries(SESSION_FIELDS.map((field) => [field, entry?.[field]]))),
    accountId,
    messageProvider,
    workspaceAccess,
    providerProfiles: providerProfiles(config, agentId, { provider, model }),
    systemAccess: systemAccessDigest(config, agentId),
    owners: ownersDigest(config),
    mcp: mcpAccess(config, agentId, entry?.toolOverrides, messageProvider),
  };
  const request: RequestFacts = {
    model: `${provider}/${model}`,
    thinkingLevel: entry?.thinkingLevel,
    fastMode: entry?.fastMode,
    authProfile: entry?.authProfileOverrideSource === 'user' ? entry.authProfileOverride : undefined,
  };
  const ofAgent = { cfg: config, agentId, provider, model };
  const thinkingLevel = request.thinkingLevel ?? runtime.agent.resolveThinkingDefault(ofAgent);
  return { permissionMode: entry?.permissionMode, thinkingLevel, sandboxed, host: { limits, request } };
}

function digest(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('base64url');
}
