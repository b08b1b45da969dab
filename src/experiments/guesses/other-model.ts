/** Another model that the agent is configured to use. */
import type { Guess, GuessSource } from '../../model/guess.ts';
import { modelOfSource, subjectOfSource } from '../running/source.ts';
import { guessIn } from './changes.ts';
import type { Guesser, Scene } from './scene.ts';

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

export const otherModel: Guesser = async ({ lab, scene, settings }) => {
  const port = lab.parts.host.model;
  // The user has chosen the model, and may not want the conversation to go to another.
  if (!port?.modelsOf || settings.modelOverride?.ref !== undefined) return [];
  const subject = subjectOfSource(scene.source, settings.agentId);
  const others = (await port.modelsOf(subject).catch(() => [])).filter((ref) => ref !== modelOfSource(scene.source));
  for (const ref of others) {
    // The host refuses one to which the conversation's privacy settings cannot be applied.
    if (await port.resolve(subject, ref).catch(() => undefined)) return [[withModel(scene, ref, 'other_model')]];
  }
  return [];
};
