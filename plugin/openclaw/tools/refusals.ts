import { toolPolicy } from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import type { ForkSubject, IsolationObstacles, RefusalRequest } from '../../../src/host/contract.ts';
import type { ModelConfig } from '../../../src/model/checkpoint.ts';
import { UserError } from '../../../src/model/errors.ts';
import type { LimitHit } from '../../../src/model/limit.ts';
import { FILE_TOOLS, SHELL_TOOLS } from '../../../src/model/openclaw-tools.ts';
import { runtimeOf } from '../../../src/model/runtimes.ts';
import { currentConfig, type Runtime } from '../host.ts';
import { policiesFor, providerProfiles } from '../provider-policy.ts';
import { hostFactsOf, systemAccessDigest } from '../session-facts.ts';
import { reasonNeverToRun } from './host-tools.ts';
import { McpTools } from './mcp.ts';
import { agentIdOf, ranOnClaudeCode, sessionToday } from './run-limits.ts';

const SYSTEM_TOOLS = [...FILE_TOOLS, ...SHELL_TOOLS];
const WORKSPACE_ACCESS = ['none', 'ro', 'rw'];
const REVIEWED_MODES: unknown[] = ['guarded', 'workspace'];

export const ACCESS_CHANGED =
  'the settings for shell and file access have changed since the source ran, and may allow more';

/** Throws unless a run can be held to the limits that the source had. */
export function assertExecutable(runtime: Runtime, subject: ForkSubject): void {
  const config = currentConfig(runtime);
  const agentId = agentIdOf(config, subject);
  if (subject.imported) return;
  const { runtime: agentRuntime = 'openclaw', coarse, trigger, sessionKey, sandboxed } = subject.facts;
  const { limits } = hostFactsOf(subject.facts);

  if ((agentRuntime !== 'openclaw' && !ranOnClaudeCode(subject)) || coarse)
    refuse(`it ran on the ${agentRuntime} runtime, which has tools and limits of its own`);
  if (!limits || !sessionKey) refuse('the limits of its session were not recorded');
  if (trigger === 'memory') refuse('it was a memory flush, whose limits a fork cannot be given');
  if (!sandboxed) return;
  const today = runtime.sandbox.resolveWorkspaceAuthority({ config, agentId, sessionKey });
  if (!today.sandboxed) refuse("it ran in a sandbox, and today's config gives its session none");
  if (WORKSPACE_ACCESS.indexOf(today.workspaceAccess) > WORKSPACE_ACCESS.indexOf(limits.workspaceAccess)) {
    refuse("today's sandbox has wider access to the workspace than its own had");
  }
}

/** Gives, for a tool's name, why no fork of this source may run it. `obstacles` is given for isolated calls. */
export function refusalsFor(
  runtime: Runtime,
  { subject, liveModel }: RefusalRequest,
  obstacles?: IsolationObstacles,
): (toolName: string) => string | undefined {
  const config = currentConfig(runtime);
  const agentId = agentIdOf(config, subject);
  const models = [subject.model, liveModel].filter((model) => model !== undefined);
  const sourceProfiles = hostFactsOf(subject.facts).limits?.providerProfiles ?? [];
  const newProfile = models
    .flatMap((model) => providerProfiles(config, agentId, model))
    .find((profile) => !sourceProfiles.includes(profile));
  const catalogue = new Set(subject.toolNames);
  const accessChanged = !subject.imported && systemAccessChanged(runtime, subject);
  const mcp = new McpTools(runtime, subject);
  const reasonAgainst = (toolName: string) => {
    const notIsolated = obstacles && reasonNotIsolated(toolName, obstacles);
    if (notIsolated) return `it cannot be isolated, because ${notIsolated}`;
    if (mcp.includes(toolName)) {
      const reason = mcp.reasonAgainst(toolName);
      if (reason) return reason;
    } else if (!subject.imported && !catalogue.has(toolName)) return 'the source run did not have it';
    if (newProfile) return `tools.byProvider holds its model to the profile "${newProfile}", which a fork cannot apply`;
    if (models.some((model) => !providerAllows(config, agentId, model, toolName))) return 'tools.byProvider denies it';
    if (subject.rerunFrom !== undefined && !obstacles && SYSTEM_TOOLS.includes(toolName)) {
      return `${runtimeOf(subject.rerunFrom).name} had limits of its own on the shell and files, so it can only be isolated`;
    }
    if (accessChanged && SYSTEM_TOOLS.includes(toolName)) return ACCESS_CHANGED;
    return reasonNeverToRun(toolName);
  };
  return (toolName) => {
    const reason = reasonAgainst(toolName);
    return reason && `The fork did not run ${toolName}: ${reason}.`;
  };
}

/** A real turn would not have had such a tool either. Every other refusal is a limit of the fork's. */
export function limitBehind(refusal: string): LimitHit | undefined {
  const isAsInRealTurn = /: (the source run did not have it|tools\.byProvider denies it)\.$/.test(refusal);
  return isAsInRealTurn ? undefined : { name: 'refused_tool', message: refusal };
}

function reasonNotIsolated(toolName: string, { files, shell }: IsolationObstacles): string | undefined {
  if (FILE_TOOLS.includes(toolName)) return files;
  return SHELL_TOOLS.includes(toolName) ? shell : 'only the file tools and the shell can act on a private copy';
}

export function systemAccessChanged(runtime: Runtime, subject: ForkSubject): boolean {
  const config = currentConfig(runtime);
  const today = sessionToday(runtime, subject);
  const modes = today ? [subject.facts.permissionMode, today.permissionMode] : [];
  const incomparable = modes.includes(undefined) && modes.some((mode) => REVIEWED_MODES.includes(mode));
  const recorded = hostFactsOf(subject.facts).limits?.systemAccess;
  return incomparable || recorded !== systemAccessDigest(config, agentIdOf(config, subject));
}

function refuse(reason: string): never {
  const message = `No tool can be executed for this run: ${reason}. Reuse, mock or forbid its tools instead.`;
  throw new UserError('UNSUPPORTED', message, 'toolPolicyMap');
}

/** Not in provider-policy.ts, because recording loads that file and must do without the host's harness runtime. */
function providerAllows(config: OpenClawConfig, agentId: string, model: ModelConfig, toolName: string): boolean {
  return policiesFor(config, agentId, model).every(({ allow, alsoAllow = [], deny }) =>
    toolPolicy.createToolPolicyMatcher({ allow: allow?.length ? [...allow, ...alsoAllow] : undefined, deny })(toolName),
  );
}
