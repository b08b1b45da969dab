import type { Experiment, Variant } from '../../model/experiment.ts';
import type { ExperimentParts } from './parts.ts';
import { type Source, subjectOfSource } from './source.ts';

/**
 * Writes today's system prompt into the variants that ask for it. All their trials then get the same text, which keeps
 * the provider's cache warm, and an edit to the workspace cannot change a variant halfway.
 */
export async function withTodaysPrompt(
  { model: port }: ExperimentParts,
  experiment: Experiment,
  source: Source,
  signal: AbortSignal,
): Promise<Experiment> {
  const { design, experimentId } = experiment;
  if (design.kind !== 'comparison' || !port) return experiment;
  const byModel = new Map<string | undefined, string>();
  const variants: Variant[] = [];
  for (const variant of design.variants) {
    const { edits, modelOverride, agentId } = variant.settings;
    if (edits?.systemPrompt?.source !== 'current') {
      variants.push(variant);
      continue;
    }
    const ref = modelOverride?.ref;
    const subject = subjectOfSource(source, agentId);
    const describe = async (): Promise<string> => {
      const model = ref === undefined ? subject.model : await port.resolve(subject, ref);
      return (await port.describeAgent({ forkRunId: experimentId, subject, model, signal })).systemPrompt;
    };
    const text = byModel.get(ref) ?? (await describe());
    byModel.set(ref, text);
    variants.push({
      ...variant,
      settings: { ...variant.settings, edits: { ...edits, systemPrompt: { source: 'given', text } } },
    });
  }
  return { ...experiment, design: { ...design, variants } };
}
