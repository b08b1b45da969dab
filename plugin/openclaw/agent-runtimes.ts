import { resolveDefaultModelForAgent } from 'openclaw/plugin-sdk/agent-runtime';
import { listAgentIds } from 'openclaw/plugin-sdk/agent-scope-runtime';
import { resolveEffectiveAgentRuntime } from 'openclaw/plugin-sdk/command-auth-native';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import type { AgentSetup } from '../../src/host/contract.ts';

/** Each agent's own model, and the runtime that OpenClaw picks for that. A session can choose another of either. */
export function agentsIn(cfg: OpenClawConfig): AgentSetup[] {
  return listAgentIds(cfg).map((agentId) => {
    const { provider, model } = resolveDefaultModelForAgent({ cfg, agentId });
    const runtime = resolveEffectiveAgentRuntime({ cfg, agentId, provider, modelId: model });
    return { agentId, model: `${provider}/${model}`, runtime };
  });
}
