import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { resolveUserPath } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { resolveConfigPath, resolveOAuthDir, resolveStateDir } from 'openclaw/plugin-sdk/state-paths';
import type { ToolRequest } from '../../../../src/host/contract.ts';
import { isRecord, type JsonObject, recordOf } from '../../../../src/model/json.ts';
import { LimitError, type LimitHit } from '../../../../src/model/limit.ts';
import { type Message, resultText } from '../../../../src/model/message.ts';
import { FILE_TOOLS, SHELL_TOOLS } from '../../../../src/model/openclaw-tools.ts';
import type { CopyLocation } from '../../../../src/model/workspace.ts';
import { copyInFor } from '../../../../src/workspace/confinement/copy-in.ts';
import { writeLauncher } from '../../../../src/workspace/confinement/launcher.ts';
import { type EndedCommand, limitMetBy } from '../../../../src/workspace/confinement/limit-signs.ts';
import { loginPathFolders } from '../../../../src/workspace/confinement/login-path.ts';
import { type View, viewOf } from '../../../../src/workspace/confinement/view.ts';
import { leadsThroughLink, spellingsOf } from '../../../../src/workspace/copies/paths.ts';
import { type RunLimits, sessionKeyOf } from '../executor.ts';
import type { ForkSession } from '../fork-session.ts';
import type { PendingApprovals } from '../waiting.ts';
import { assertAllowed } from './command-judge.ts';
import { type ExecPolicy, execPolicyFor, needsJudging } from './exec-policy.ts';
import { asModelKnows, FileCall, type FileSetting, foldersOf } from './file-paths.ts';
import { skillDirsIn } from './skills.ts';

export const ISOLATED_TOOLS = [...FILE_TOOLS, ...SHELL_TOOLS];

interface Setting {
  copy: CopyLocation;
  /** Those of the source, in the real workspace. */
  limits: RunLimits;
  request: Pick<ToolRequest, 'forkRunId' | 'systemPrompt'>;
  session: ForkSession;
  approvals: PendingApprovals;
  signal: AbortSignal;
}

/** Turns one batch of calls towards the fork's private copy. Calls go by the fork's ids for them. */
export class Isolation {
  /** Those that the executor run is to have. */
  readonly limits: RunLimits;
  readonly #setting: Setting & FileSetting;
  /** Undefined if it cannot be read, in which case the shell has been refused already. */
  readonly #policy: ExecPolicy | undefined;
  readonly #fileCalls = new Map<string, FileCall>();
  readonly #commands = new Map<string, Pick<EndedCommand, 'command' | 'cwd' | 'env'>>();
  readonly #hits = new Map<string, LimitHit>();

  static async open(setting: Setting): Promise<Isolation> {
    const { copy, session, limits, request } = setting;
    const folder = relative(limits.workspaceDir, limits.cwd ?? limits.workspaceDir);
    // The host trusts its working folder, and an earlier command may have put a link in its place.
    if (await leadsThroughLink(copy.dir, folder)) {
      throw new Error("The session's working folder is a symlink in the fork's copy, so no tool can run there.");
    }
    const policy = await execPolicyFor(limits).catch(() => undefined);
    const skillDirs = skillDirsIn(request.systemPrompt);
    const view = await viewFor(copy, policy, skillDirs);
    for (const { source, target } of [...foldersOf(view), { source: copy.rootDir, target: copy.workspaceDir }]) {
      session.aliases.add(source, target);
      session.aliases.add(withTilde(source), withTilde(target));
    }
    return new Isolation({ ...setting, view, skillDirs, cwd: join(copy.workspaceDir, folder) }, policy);
  }

  private constructor(setting: Setting & FileSetting, policy: ExecPolicy | undefined) {
    const { copy, limits, cwd } = setting;
    this.#setting = setting;
    this.#policy = policy;
    // The host would judge the launcher, and keep file tools from the fork's temporary folder. So it is told to hold
    // them to the copy's root alone, and `#confined` and `FileCall` apply the source's own limits.
    const permissionMode = limits.permissionMode === 'read-only' ? 'read-only' : 'full';
    // `workspaceDir` stays: the host loads every plugin again for a workspace that is new to it.
    this.limits = {
      ...limits,
      cwd: join(copy.dir, relative(copy.workspaceDir, cwd)),
      sessionRoot: copy.rootDir,
      requireWorkspaceOnly: true,
      permissionMode,
      execSession: { ...limits.execSession, permissionMode },
    };
  }

  async redirect(callId: string, toolName: string, params: JsonObject): Promise<JsonObject | undefined> {
    await this.#settleFiles();
    try {
      if (toolName === 'exec') return await this.#confined(callId, params);
      if (toolName === 'process') this.#commands.set(callId, { command: '', cwd: this.#setting.cwd });
      if (!FILE_TOOLS.includes(toolName)) return undefined;
      const call = new FileCall(this.#setting, toolName);
      this.#fileCalls.set(callId, call);
      return await call.redirect(params);
    } catch (error) {
      if (error instanceof LimitError) this.#hits.set(callId, error.hit);
      throw error;
    }
  }

  /** A call's result in the words that a real turn would get, and the limit that it ran into. */
  async finish(callId: string, raw: Message, quotesJson: boolean): Promise<{ result: Message; limit?: LimitHit }> {
    const { view, session } = this.#setting;
    await this.#settleFiles();
    const spelled = this.#fileCalls.get(callId)?.asSpelled(raw, quotesJson) ?? raw;
    const result = session.aliases.restore(spelled, quotesJson);
    const started = this.#commands.get(callId);
    if (!started) return { result, limit: this.#hits.get(callId) };
    const text = resultText(result);
    const output = quotesJson ? text.replaceAll(/\\+n/g, '\n') : text;
    const code = (isRecord(result.details) && result.details.exitCode) ?? /"exitCode": ?(\d+)/.exec(text)?.[1];
    return { result, limit: await limitMetBy(view, { ...started, output, exitCode: Number(code) || undefined }) };
  }

  async #settleFiles(): Promise<void> {
    for (const call of this.#fileCalls.values()) await call.settle();
  }

  async #confined(callId: string, params: JsonObject): Promise<JsonObject> {
    const { view, limits, request, session, approvals, signal } = this.#setting;
    const policy = this.#policy;
    const { command, workdir, env } = params;
    if (!policy) throw new Error("The command did not run: OpenClaw's exec policy cannot be read.");
    if (policy.security === 'deny') throw new Error('exec denied: host=gateway security=deny');
    if (typeof command !== 'string' || command === '') throw new Error('Provide a command to start.');

    const cwd = asModelKnows(view, resolve(this.#setting.cwd, typeof workdir === 'string' ? workdir : '.'));
    if (needsJudging(policy)) {
      const { agentId } = limits;
      const { forkRunId } = request;
      const sessionKey = sessionKeyOf(agentId, session.id);
      await assertAllowed({ command, cwd, policy, forkRunId, agentId, sessionKey, approvals, signal });
    }

    await copyInFor(view, command, cwd, signal);
    const confined = { command, cwd, env: recordOf(env) };
    const launcher = await writeLauncher(view, confined);
    const launch = `/bin/sh ${launcher.name}`;
    this.#commands.set(callId, confined);
    session.aliases.add(launch, command);
    for (const dir of spellingsOf(launcher.dir)) session.aliases.add(dir, cwd);
    return { ...params, command: launch, workdir: launcher.dir, host: 'gateway', ask: 'off' };
  }
}

/** The machine as a fork's tools see it, with the host's own files hidden. */
export async function viewFor(copy: CopyLocation, policy: ExecPolicy | undefined, skillDirs: string[]): Promise<View> {
  return viewOf(copy, {
    skillDirs,
    pathPrepend: [...(policy?.pathPrepend ?? []).map((path) => resolveUserPath(path)), ...(await loginPathFolders())],
    hidden: [resolveStateDir(), resolveConfigPath(), resolveOAuthDir()],
  });
}

/** As the host writes a path in its errors. */
function withTilde(path: string): string {
  return path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}
