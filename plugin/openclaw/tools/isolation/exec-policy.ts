import { resolveAgentConfig } from 'openclaw/plugin-sdk/agent-scope-runtime';
import { type ExecApprovals, type ExecAsk, type ExecSecurity, loadApprovalsSdk } from '../../private-sdk.ts';
import type { RunLimits } from '../executor.ts';

/** Strictest first. */
const SECURITIES: ExecSecurity[] = ['deny', 'allowlist', 'full'];
const ASKS: ExecAsk[] = ['always', 'on-miss', 'off'];

const EXEC_MODE_BY_PERMISSION_MODE = { 'read-only': 'deny', guarded: 'ask', workspace: 'auto', full: 'full' };

/** How the host would judge a command of this run. */
export interface ExecPolicy {
  security: ExecSecurity;
  ask: ExecAsk;
  /** What holds when nobody answers a request for approval. */
  askFallback: ExecSecurity;
  allowlist: ExecApprovals['allowlist'];
  host?: string;
  safeBins?: string[];
  pathPrepend: string[];
  strictInlineEval: boolean;
}

/** Follows the host: a permission mode replaces the config, and the approvals file narrows all but full access. */
export async function execPolicyFor({ config, agentId, permissionMode, execSession }: RunLimits): Promise<ExecPolicy> {
  const sdk = await loadApprovalsSdk();
  const layers = [config.tools?.exec, resolveAgentConfig(config, agentId)?.tools?.exec];
  const settings = { ...layers[0], ...layers[1] };
  let own: { security: ExecSecurity; ask: ExecAsk } = { security: 'full', ask: 'off' };
  for (const layer of layers) {
    own = sdk.resolveExecModePolicy({
      mode: layer?.mode,
      security: layer?.security ?? own.security,
      ask: layer?.ask ?? own.ask,
    });
  }
  if (permissionMode) own = sdk.resolveExecModePolicy({ ...own, mode: EXEC_MODE_BY_PERMISSION_MODE[permissionMode] });

  const overrides = { security: own.security, ask: own.ask };
  const { agent, allowlist } = sdk.resolveExecApprovalsFromFile({ file: sdk.loadExecApprovals(), agentId, overrides });
  const fullAccess = permissionMode === 'full';
  const security = fullAccess ? own.security : stricter(SECURITIES, own.security, agent.security);
  return {
    security,
    ask: fullAccess ? own.ask : stricter(ASKS, own.ask, agent.ask),
    askFallback: stricter(SECURITIES, security, agent.askFallback),
    allowlist,
    host: execSession?.execHost ?? settings.host,
    safeBins: settings.safeBins,
    pathPrepend: settings.pathPrepend ?? [],
    strictInlineEval: !fullAccess && settings.strictInlineEval === true,
  };
}

/** Whether the verdict depends on the command. */
export function needsJudging({ security, ask }: ExecPolicy): boolean {
  return security === 'allowlist' || (security === 'full' && ask !== 'off');
}

function stricter<Level>(levels: Level[], a: Level, b: Level): Level {
  return levels.indexOf(a) <= levels.indexOf(b) ? a : b;
}
