/** Another model that the agent is configured to use. */
import type { Guess, GuessSource } from '../../model/guess.ts';
import { modelOfSource, subjectOfSource } from '../running/source.ts';
import { guessIn } from './changes.ts';
import type { Clues, Guesser, Scene } from './scene.ts';

export const withModel = (scene: Scene, ref: string, source: GuessSource): Guess =>
  guessIn(scene, {
    name: `with the model ${ref}`,
    source,
    cause: 'model',
    forkPoint: 0,
    change: { modelOverride: { mode: 'live', ref } },
    edits: [],
    places: [],
  });

/** None where the user has chosen the model of the trials. */
async function configuredModels({ lab, scene, settings }: Clues): Promise<string[]> {
  if (settings.modelOverride?.ref !== undefined) return [];
  const listed = await lab.parts.host.model?.modelsOf?.(subjectOfSource(scene.source, settings.agentId));
  return [modelOfSource(scene.source), ...(listed ?? [])];
}

/** A conversation goes unasked only to a provider that the agent uses, and only under its privacy settings. */
export async function mayTry(ref: string, clues: Clues): Promise<boolean> {
  const { lab, scene, settings } = clues;
  const providerOf = (model: string): string | undefined => model.split('/')[0];
  if (!(await configuredModels(clues)).some((other) => providerOf(other) === providerOf(ref))) return false;
  const subject = subjectOfSource(scene.source, settings.agentId);
  return (await lab.parts.host.model?.resolve(subject, ref).catch(() => undefined)) !== undefined;
}

export const otherModel: Guesser = async (clues) => {
  const [own, ...others] = await configuredModels(clues);
  for (const ref of others.filter((other) => other !== own)) {
    if (await mayTry(ref, clues)) return [[withModel(clues.scene, ref, 'other_model')]];
  }
  return [];
};
