import type { ProviderRuntimeModel } from 'openclaw/plugin-sdk/plugin-entry';
import type { ForkSubject } from '../../../src/host/contract.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import type { Runtime } from '../host.ts';
import type { LlmSdk } from '../private-sdk.ts';
import { hostFactsOf } from '../session-facts.ts';
import type { HostModel } from './host-models.ts';

const LEVELS = ['off', 'minimal', 'low', 'medium', 'adaptive', 'high', 'xhigh', 'max', 'ultra'] as const;
export type ThinkingLevel = Exclude<(typeof LEVELS)[number], 'ultra'>;

/** The level that the source had with this model, or else the one that its session would have. */
export function thinkingLevelOf(runtime: Runtime, subject: ForkSubject, prepared: HostModel): ThinkingLevel {
  const { cfg, agentId, model } = prepared;
  const named = { provider: model.provider, model: model.id };
  const { request } = hostFactsOf(subject.facts);
  const isSources = subject.model !== undefined && modelRefOf(subject.model) === modelRefOf(named);
  const isRecorded = request ? request.model === modelRefOf(named) : isSources;
  const ofAgent = { cfg, agentId, ...named };
  const wanted =
    (isSources ? subject.model?.thinkingLevel : undefined) ??
    (isRecorded ? subject.facts.thinkingLevel : request?.thinkingLevel) ??
    runtime.agent.resolveThinkingDefault(ofAgent);

  const { levels, defaultLevel } = runtime.agent.resolveThinkingPolicy({
    ...named,
    catalog: [model],
    agentRuntime: 'openclaw',
  });
  const offered = LEVELS.filter((level) => levels.some(({ id }) => id === level));
  const level = nearest(
    offered,
    wanted === 'adaptive' && !offered.includes(wanted) ? (defaultLevel ?? wanted) : wanted,
  );
  return level === 'ultra' ? 'max' : level;
}

/** As the host does it: the highest level that is not above the one wanted, but never none in place of some. */
function nearest(offered: (typeof LEVELS)[number][], wanted: string): (typeof LEVELS)[number] {
  const rank = (level: string): number => (LEVELS as readonly string[]).indexOf(level);
  const thinking = offered.filter((level) => level !== 'off' || wanted === 'off');
  return thinking.findLast((level) => rank(level) <= rank(wanted)) ?? thinking[0] ?? 'off';
}

/** What the agent loop tells the transport. A provider plugin is told the level itself. */
export function reasoningOption(llm: LlmSdk, model: ProviderRuntimeModel, level: ThinkingLevel): string | undefined {
  const clamped = llm.clampThinkingLevel(model, level === 'adaptive' ? 'high' : level);
  const forOff = model.thinkingLevelMap?.off;
  if (clamped !== 'off') return clamped;
  return forOff === null ? undefined : (LEVELS.find((known) => known === forOff) ?? 'off');
}
