import { randomUUID } from 'node:crypto';
import { callGatewayTool } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { loadAllowlistSdk } from '../../private-sdk.ts';
import { APPROVAL_LIMIT_MS } from '../shell-hooks.ts';
import type { PendingApprovals } from '../waiting.ts';
import type { ExecPolicy } from './exec-policy.ts';

export interface Hearing {
  command: string;
  cwd: string;
  policy: ExecPolicy;
  forkRunId: string;
  agentId: string;
  sessionKey: string;
  approvals: PendingApprovals;
  signal: AbortSignal;
}

/**
 * Throws unless the source's allowlist, or an approver, lets the model's command run. The host's `exec` cannot be
 * left to do this, because all that it is given is the launcher of the confined command.
 */
export async function assertAllowed(hearing: Hearing): Promise<void> {
  const { command, cwd, policy } = hearing;
  const { allowlist, security, ask, askFallback } = policy;
  const sdk = await loadAllowlistSdk();
  const safeBins = sdk.resolveSafeBins(policy.safeBins);
  const found = await sdk.evaluateShellAllowlistWithAuthorization({
    command,
    allowlist,
    safeBins,
    cwd,
    env: process.env,
  });
  const hasHeredoc = found.segments.some(({ argv }) => argv.some((word) => word.startsWith('<<')));
  const listed =
    (found.analysisOk && found.allowlistSatisfied && !hasHeredoc) ||
    sdk.hasExactCommandDurableExecApproval({ allowlist, commandText: command });

  if (ask !== 'always' && (listed || security === 'full')) return;
  if (ask === 'off') throw new Error('exec denied: allowlist miss');
  const decision = await askApprover(hearing);
  if (decision === 'allow-once') return;
  if (decision) throw new Error(`Exec denied (user-denied): ${command}`);
  if (askFallback === 'full' || (askFallback === 'allowlist' && listed)) return;
  throw new Error(`Exec denied (nobody approved it): ${command}`);
}

/** Gives no decision when there is nobody to ask, or nobody answers in time. */
async function askApprover(hearing: Hearing): Promise<string | null | undefined> {
  const { command, cwd, policy, forkRunId, agentId, sessionKey, approvals, signal } = hearing;
  const id = randomUUID();
  const call = (method: string, params: object, extra: { signal?: AbortSignal } = {}) =>
    callGatewayTool<{ decision?: string | null }>(
      `exec.approval.${method}`,
      { timeoutMs: APPROVAL_LIMIT_MS + 10_000 },
      { id, ...params },
      { expectFinal: false, ...extra },
    );
  const registered = await call('request', {
    command,
    cwd,
    host: 'gateway',
    security: policy.security,
    ask: policy.ask,
    agentId,
    sessionKey,
    warningText: `The debugger's fork ${forkRunId} asks to run this confined, in a private copy of the workspace.`,
    // What is safe in a copy must not become allowed in the real workspace.
    unavailableDecisions: ['allow-always'],
    timeoutMs: APPROVAL_LIMIT_MS,
    twoPhase: true,
  });
  if (registered.decision !== undefined) return registered.decision;
  approvals.add(id);
  try {
    return (await call('waitDecision', {}, { signal })).decision;
  } catch (error) {
    // Takes the question off the approver's screen. If that fails, it expires.
    await call('resolve', { decision: 'deny' }).catch(() => {});
    throw error;
  } finally {
    approvals.delete(id);
  }
}
