import { resolveAgentConfig } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import { type ModelConfig, modelRefOf } from '../../src/model/checkpoint.ts';

// OpenClaw picks an entry of `tools.byProvider` by the run's provider. An executor run has a provider of its own, and
// gets the gateway's config whatever it is passed, so these entries are applied here.

type ProviderPolicy = NonNullable<NonNullable<OpenClawConfig['tools']>['byProvider']>[string];

export function policiesFor(config: OpenClawConfig, agentId: string, model: ModelConfig): ProviderPolicy[] {
  const keys = [modelRefOf(model), model.provider].map((key) => key?.toLowerCase());
  return [config.tools, resolveAgentConfig(config, agentId)?.tools].flatMap((tools) => {
    const entries = Object.entries(tools?.byProvider ?? {});
    const matching = keys.flatMap((key) => entries.filter(([name]) => name.trim().toLowerCase() === key));
    return matching.slice(0, 1).map(([, policy]) => policy);
  });
}

/** The tool profiles that narrow what this model gets. The host does not tell a plugin which tools they hold. */
export function providerProfiles(config: OpenClawConfig, agentId: string, model: ModelConfig): string[] {
  return policiesFor(config, agentId, model).flatMap(({ profile }) => (profile && profile !== 'full' ? profile : []));
}
