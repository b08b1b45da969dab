import { subjectOf } from '../../fork/subject.ts';
import type { ForkSubject } from '../../host/contract.ts';
import { type ExpandedContext, modelRefOf } from '../../model/checkpoint.ts';
import { noSuchRun, UserError } from '../../model/errors.ts';
import { textOf } from '../../model/message.ts';
import type { RunSource } from '../../store/contracts/store.ts';
import { expandContext, readValues } from '../../store/reading.ts';
import { modelStepsOf, type Recording, type Step } from '../recording.ts';

/** The run that an experiment's trials are forks of. */
export interface Source extends Recording {
  steps: Step[];
  /** What its first model call was sent. */
  opening: ExpandedContext;
}

export async function readRecording(store: RunSource, runId: string, field?: string): Promise<Recording> {
  const checkpoints = await store.getCheckpoints(runId);
  const run = await store.getRun(runId);
  if (!run) throw noSuchRun(runId, field);
  const [prompt, reply] = await readValues(store.reader, [run.prompt?.ref, run.reply?.ref]);
  return { run, checkpoints, prompt: textOf(prompt), reply: textOf(reply) };
}

export async function readSource(store: RunSource, runId: string, field?: string): Promise<Source> {
  const recording = await readRecording(store, runId, field);
  if (recording.run.status === 'running') {
    throw new UserError('CONFLICT', `The run "${runId}" is still going. Wait until it has ended.`, field);
  }
  const steps = modelStepsOf(recording);
  if (!steps[0]) throw new UserError('NOT_FORKABLE', `The run "${runId}" has no model call to run again.`, field);
  return { ...recording, steps, opening: await expandContext(store.reader, steps[0].before.context) };
}

export function modelOfSource({ steps }: Source): string {
  const model = steps.at(-1)?.before.model;
  return model ? modelRefOf(model) : 'the recorded model';
}

/** On whose behalf the host is asked for something outside a trial. `agentId` is the agent that an import borrows. */
export function subjectOfSource(source: Recording & Partial<Source>, agentId: string | undefined): ForkSubject {
  const { run, opening } = source;
  const model = modelStepsOf(source).at(-1)?.before.model;
  return subjectOf({ source: run, model, tools: opening?.tools ?? [] }, { agentId });
}
