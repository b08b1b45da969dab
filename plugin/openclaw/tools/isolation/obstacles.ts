import type { ForkSubject, IsolationObstacles } from '../../../../src/host/contract.ts';
import { messageOf } from '../../../../src/model/errors.ts';
import { confinementObstacle } from '../../../../src/workspace/confinement/self-test.ts';
import { isWithin } from '../../../../src/workspace/snapshots/private-paths.ts';
import type { Runtime } from '../../host.ts';
import { loadAllowlistSdk } from '../../private-sdk.ts';
import type { RunLimits } from '../executor.ts';
import { runLimitsFor } from '../run-limits.ts';
import { execPolicyFor, needsJudging } from './exec-policy.ts';

export async function isolationObstacles(runtime: Runtime, subject: ForkSubject): Promise<IsolationObstacles> {
  const limits = runLimitsFor(runtime, subject);
  const files = fileObstacle(runtime, subject, limits);
  const shell = files ?? (await shellObstacle(limits).catch(messageOf));
  return { files, shell };
}

function fileObstacle(runtime: Runtime, { facts }: ForkSubject, limits: RunLimits): string | undefined {
  const { config, agentId, workspaceDir, cwd, sessionRoot } = limits;
  const sessionKey = facts.sessionKey ?? `agent:${agentId}:fork`;
  if (facts.sandboxed || runtime.sandbox.resolveWorkspaceAuthority({ config, agentId, sessionKey }).sandboxed) {
    return "the session works in one of OpenClaw's sandboxes, which cannot be moved to a private copy";
  }
  const outside = [cwd, sessionRoot].find((folder) => folder !== undefined && !isWithin(folder, workspaceDir));
  return outside && `the session works in ${outside}, which is outside the recorded workspace`;
}

async function shellObstacle(limits: RunLimits): Promise<string | undefined> {
  const policy = await execPolicyFor(limits);
  if (policy.host === 'node' || policy.host === 'sandbox') return `its commands run on the host "${policy.host}"`;
  if (policy.strictInlineEval) return 'tools.exec.strictInlineEval is on, and cannot be applied to a confined command';
  if (needsJudging(policy)) await loadAllowlistSdk();
  return confinementObstacle();
}
