import { buildAgentRuntimePlan } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { resolveAgentConfig } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import { UserError } from '../../../src/model/errors.ts';
import { defined, isRecord, type JsonObject } from '../../../src/model/json.ts';
import type { HostModel } from './host-models.ts';
import { extraBodyOf } from './request-settings.ts';

/** The part of OpenRouter's `provider` field that says who may see a conversation. */
interface Restrictions {
  zdr?: true;
  data_collection?: 'deny';
  only?: string[];
  ignore?: string[];
}

/** A model that is to be sent a conversation. */
export interface Recipient extends Pick<HostModel, 'cfg' | 'agentId'> {
  model: { provider: string; id: string; api?: string };
}

/**
 * The `provider` field that every request to `target` must have, if its own routing or that of a model in `sources`
 * restricts who sees the conversation. Throws a UserError where that cannot be kept to.
 */
export function requiredRouting(target: Recipient, sources: string[]): JsonObject | undefined {
  const { cfg, agentId, model } = target;
  const ref = `${model.provider}/${model.id}`;
  // The gateway itself passes a conversation along this chain, with each model's own settings.
  const chain = fallbackChain(cfg, agentId);
  const others = sources.filter((source) => source !== ref && !(chain.includes(source) && chain.includes(ref)));
  const restricted = [...new Set([ref, ...others])]
    .map((name) => ({ name, restrictions: restrictionsOf(routingOf(cfg, agentId, name)) }))
    .filter(({ restrictions }) => Object.keys(restrictions).length > 0);
  const [first] = restricted;
  if (!first) return undefined;

  const required = restricted.map(({ restrictions }) => restrictions).reduce(strictest);
  const isRouter = isOpenRouter(cfg, model.provider) || first.name.startsWith(`${model.provider}/`);
  if (isRouter && model.api === 'openai-completions' && required.only?.length !== 0) {
    return { ...routingOf(cfg, agentId, ref), ...required };
  }
  const { name, restrictions } = restricted.at(-1) ?? first;
  throw new UserError(
    'UNSUPPORTED',
    `The privacy routing of ${name} (${Object.keys(restrictions).join(', ')}) cannot be applied to ${ref}, so the ` +
      "conversation is not sent there. Use an OpenRouter model that the routing allows, or one of the agent's fallbacks.",
    'modelOverride.ref',
  );
}

/** The agent's own model, and then its fallbacks. */
export function fallbackChain(cfg: OpenClawConfig, agentId: string): string[] {
  const defaults = cfg.agents?.defaults;
  const setting = resolveAgentConfig(cfg, agentId)?.model ?? defaults?.model;
  const names = typeof setting === 'string' ? [setting] : [setting?.primary, ...(setting?.fallbacks ?? [])];
  return names.flatMap((name) => (name ? withoutAlias(cfg, name) : []));
}

export function withoutAlias(cfg: OpenClawConfig, name: string): string {
  return Object.entries(cfg.agents?.defaults?.models ?? {}).find(([, { alias }]) => alias === name)?.[0] ?? name;
}

function isOpenRouter(cfg: OpenClawConfig, provider: string): boolean {
  const baseUrl = cfg.models?.providers?.[provider]?.baseUrl ?? '';
  return provider === 'openrouter' || /(^|\.)openrouter\.ai$/.test(URL.parse(baseUrl)?.hostname ?? '');
}

/** Read from the config alone, so that it holds even where the provider's plugin is off, or the model is gone. */
function routingOf(config: OpenClawConfig, agentId: string, ref: string): JsonObject {
  const [provider = '', ...path] = ref.split('/');
  const modelId = path.join('/');
  const params = buildAgentRuntimePlan({ config, agentId, provider, modelId }).transport.extraParams;
  const configured = config.models?.providers?.[provider];
  const listed = configured?.models?.find(({ id }) => id === modelId || id === ref);
  const layers = isOpenRouter(config, provider)
    ? [listed?.compat?.openRouterRouting, configured?.params?.provider, listed?.params?.provider, params.provider]
    : [];
  return Object.assign({}, ...[...layers, extraBodyOf(params).provider].filter(isRecord));
}

function restrictionsOf(routing: JsonObject): Restrictions {
  const list = (value: unknown) => (Array.isArray(value) && value.length > 0 ? value.map(String) : undefined);
  return defined({
    zdr: routing.zdr === true || undefined,
    data_collection: routing.data_collection === 'deny' ? ('deny' as const) : undefined,
    only: list(routing.only) ?? (routing.allow_fallbacks === false ? list(routing.order) : undefined),
    ignore: list(routing.ignore),
  });
}

function strictest(a: Restrictions, b: Restrictions): Restrictions {
  const both = defined({
    only: a.only && b.only && a.only.filter((name) => b.only?.includes(name)),
    ignore: a.ignore && b.ignore && [...new Set([...a.ignore, ...b.ignore])],
  });
  return { ...a, ...b, ...both };
}
