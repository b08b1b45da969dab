import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { resolveUserPath } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { resolveConfigPath, resolveOAuthDir, resolveStateDir } from 'openclaw/plugin-sdk/state-paths';
import type { ToolRequest } from '../../../../src/host/contract.ts';
import { isRecord, type JsonObject } from '../../../../src/model/json.ts';
import { FILE_TOOLS, SHELL_TOOLS } from '../../../../src/model/openclaw-tools.ts';
import type { CopyLocation } from '../../../../src/model/workspace.ts';
import { writeLauncher } from '../../../../src/workspace/confinement/launcher.ts';
import { leadsThroughLink, spellingsOf } from '../../../../src/workspace/confinement/paths.ts';
import { isWithin } from '../../../../src/workspace/snapshots/private-paths.ts';
import { type RunLimits, sessionKeyOf } from '../executor.ts';
import type { ForkSession } from '../fork-session.ts';
import type { PendingApprovals } from '../waiting.ts';
import { assertAllowed } from './command-judge.ts';
import { type ExecPolicy, execPolicyFor, needsJudging } from './exec-policy.ts';
import { withPathsInCopy } from './file-paths.ts';

export const ISOLATED_TOOLS = [...FILE_TOOLS, ...SHELL_TOOLS];

interface Setting {
  copy: CopyLocation;
  /** Those of the source, in the real workspace. */
  limits: RunLimits;
  request: Pick<ToolRequest, 'forkRunId'>;
  session: ForkSession;
  approvals: PendingApprovals;
  signal: AbortSignal;
}

/** Turns one batch of calls towards the fork's private copy. */
export class Isolation {
  /** Those that the executor run is to have. */
  readonly limits: RunLimits;
  readonly #setting: Setting;
  /** Undefined if it cannot be read, in which case the shell has been refused already. */
  readonly #policy: ExecPolicy | undefined;
  /** The working folder, as the model knows it. */
  readonly #cwd: string;

  static async open(setting: Setting): Promise<Isolation> {
    const { copy, session, limits } = setting;
    for (const dir of spellingsOf(copy.dir)) {
      session.aliases.add(dir, copy.workspaceDir);
      session.aliases.add(withTilde(dir), withTilde(copy.workspaceDir));
    }
    const isolation = new Isolation(setting, await execPolicyFor(limits).catch(() => undefined));
    // The host trusts these two, and an earlier command may have put a link in the place of either.
    for (const folder of [isolation.limits.cwd, isolation.limits.sessionRoot]) {
      if (await leadsThroughLink(copy.dir, relative(copy.dir, folder ?? copy.dir))) {
        throw new Error("The session's working folder is a symlink in the fork's copy, so no tool can run there.");
      }
    }
    return isolation;
  }

  private constructor(setting: Setting, policy: ExecPolicy | undefined) {
    const { copy, limits } = setting;
    const inCopy = (folder = limits.workspaceDir) => join(copy.dir, relative(limits.workspaceDir, folder));
    // The host would judge the launcher. So it is told not to, and `#confined` judges the command by the same rules.
    const permissionMode = policy && needsJudging(policy) ? 'full' : limits.permissionMode;
    this.#setting = setting;
    this.#policy = policy;
    this.#cwd = join(copy.workspaceDir, relative(copy.dir, inCopy(limits.cwd)));
    // `workspaceDir` stays: the host loads every plugin again for a workspace that is new to it.
    this.limits = {
      ...limits,
      cwd: inCopy(limits.cwd),
      sessionRoot: inCopy(limits.sessionRoot),
      requireWorkspaceOnly: true,
      permissionMode,
      execSession: { ...limits.execSession, permissionMode },
    };
  }

  async redirect(toolName: string, params: JsonObject): Promise<JsonObject | undefined> {
    if (toolName === 'exec') return this.#confined(params);
    return FILE_TOOLS.includes(toolName) ? withPathsInCopy(this.#setting.copy, this.#cwd, toolName, params) : undefined;
  }

  async #confined(params: JsonObject): Promise<JsonObject> {
    const { copy, limits, request, session, approvals, signal } = this.#setting;
    const policy = this.#policy;
    const { command, workdir, env } = params;
    if (!policy) throw new Error("The command did not run: OpenClaw's exec policy cannot be read.");
    if (typeof command !== 'string' || command === '') throw new Error('Provide a command to start.');

    const asked = resolve(this.#cwd, typeof workdir === 'string' ? workdir : '.');
    // A script sees results before the copy's path is taken out of them.
    const cwd = isWithin(asked, copy.dir) ? join(copy.workspaceDir, relative(copy.dir, asked)) : asked;
    if (needsJudging(policy)) {
      const { agentId } = limits;
      const sessionKey = sessionKeyOf(agentId, session.id);
      await assertAllowed({
        command,
        cwd,
        policy,
        forkRunId: request.forkRunId,
        agentId,
        sessionKey,
        approvals,
        signal,
      });
    }

    const launcher = await writeLauncher(copy, {
      command,
      cwd,
      env: isRecord(env) ? env : {},
      pathPrepend: policy.pathPrepend.map((folder) => resolveUserPath(folder)),
      hidden: [resolveStateDir(), resolveConfigPath(), resolveOAuthDir()],
    });
    const launch = `/bin/sh ${launcher.name}`;
    session.aliases.add(launch, command);
    for (const dir of spellingsOf(launcher.dir)) session.aliases.add(dir, cwd);
    return { ...params, command: launch, workdir: launcher.dir, host: 'gateway', ask: 'off' };
  }
}

/** As the host writes a path in its errors. */
function withTilde(path: string): string {
  return isWithin(path, homedir()) ? join('~', relative(homedir(), path)) : path;
}
