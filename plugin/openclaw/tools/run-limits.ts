import { listAgentIds, resolveDefaultAgentId } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import type { ForkSubject } from '../../../src/host/contract.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import { CLAUDE_CODE } from '../../../src/model/claude-code.ts';
import { invalidInput, UserError } from '../../../src/model/errors.ts';
import { currentConfig, type Runtime, type SessionEntry } from '../host.ts';
import { hostFactsOf, ownersDigest } from '../session-facts.ts';
import type { RunLimits } from './executor.ts';

type PermissionMode = SessionEntry['permissionMode'];

/** Strictest first. No mode means "as the config says": no wider than `full`, but not comparable to the middle two. */
const PERMISSION_MODES: PermissionMode[] = ['read-only', 'guarded', 'workspace', undefined, 'full'];

function defaultAgentOf(config: OpenClawConfig): string {
  try {
    return resolveDefaultAgentId(config);
  } catch {
    throw invalidInput(
      'agentId',
      `the gateway has no default agent, so name one of ${listAgentIds(config).join(', ')}`,
    );
  }
}

export function agentIdOf(config: OpenClawConfig, { facts }: ForkSubject): string {
  const agentId = facts.agentId ?? defaultAgentOf(config);
  if (listAgentIds(config).includes(agentId)) return agentId;
  throw new UserError('NOT_FOUND', `This gateway has no agent "${agentId}".`, 'agentId');
}

export const ranOnClaudeCode = ({ facts, imported }: ForkSubject): boolean =>
  !imported && facts.runtime === CLAUDE_CODE;

export function usedCodeMode({ facts, model }: ForkSubject): boolean {
  return model !== undefined && (hostFactsOf(facts).codeModeModels?.includes(modelRefOf(model)) ?? false);
}

/** The source's session as it is today, if it is still there. */
export function sessionToday(
  runtime: Runtime,
  { facts: { agentId, sessionKey } }: ForkSubject,
): SessionEntry | undefined {
  return agentId && sessionKey ? runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
}

export function toolOverridesFor(runtime: Runtime, subject: ForkSubject): SessionEntry['toolOverrides'] {
  return sessionToday(runtime, subject)?.toolOverrides ?? hostFactsOf(subject.facts).limits?.session.toolOverrides;
}

/** An executor run inherits nothing, and what is left out here it gets in full: the owner's tools, and no sandbox. */
export function runLimitsFor(runtime: Runtime, subject: ForkSubject): RunLimits {
  const { facts } = subject;
  const config = currentConfig(runtime);
  const agentId = agentIdOf(config, subject);
  const { limits } = hostFactsOf(facts);
  const today = sessionToday(runtime, subject);
  const session = limits?.session ?? {};
  const modes = [facts.permissionMode, ...(today ? [today.permissionMode] : [])];
  const permissionMode = PERMISSION_MODES[Math.min(...modes.map(strictnessOf))];
  const mayHaveLostOwnership = facts.senderId !== undefined && limits?.owners !== ownersDigest(config);
  return {
    config,
    agentId,
    workspaceDir: facts.workspaceDir ?? runtime.agent.resolveAgentWorkspaceDir(config, agentId),
    sandboxSessionKey: facts.sessionKey,
    trigger: 'user',
    senderId: facts.senderId,
    senderIsOwner: facts.senderIsOwner === true && !mayHaveLostOwnership,
    messageChannel: facts.channel,
    messageProvider: limits?.messageProvider,
    agentAccountId: limits?.accountId,
    permissionMode,
    cwd: session.spawnedCwd,
    sessionRoot: session.sessionRoot,
    spawnedBy: session.spawnedBy,
    chatType: session.chatType,
    groupId: session.groupId,
    groupChannel: session.groupChannel,
    groupSpace: session.space,
    toolOverrides: toolOverridesFor(runtime, subject),
    execSession: { ...session, permissionMode },
    // A command that ends in the background would otherwise wake the user's session.
    execOverrides: { notifyOnExit: false },
    codeModeOverride: usedCodeMode(subject),
  };
}

/** A mode that this version does not know counts as the strictest. */
function strictnessOf(mode: string | undefined): number {
  return Math.max(0, PERMISSION_MODES.indexOf(mode as PermissionMode));
}
