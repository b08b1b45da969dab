/**
 * How a record of an earlier release becomes a current one. The store on disk, the fleet's tables and the import of
 * exports all come here, so that nothing else has to know an old shape.
 *
 * A step is a pure function, and gives a record that is already current back unchanged.
 */
import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { Experiment, Trial } from '../model/experiment.ts';
import { defined, type JsonObject } from '../model/json.ts';
import { previewOf, resultText, textOf } from '../model/message.ts';
import { mayStartWithWrapper } from '../model/openclaw-prompts.ts';
import { exitCodeOf, mayStartWithFence, wasBlocked } from '../model/openclaw-results.ts';
import { isShellTool } from '../model/openclaw-tools.ts';
import type { DebugRun } from '../model/run.ts';
import { Content } from '../recording/content.ts';
import { STEP_PREVIEW, textRef } from '../recording/run-writer.ts';
import { sanitizeCheckpoint, sanitizeRun } from './sanitize.ts';

/** The `v` that a record is stored with. One with a lower number, or none, needs the steps. */
export const RECORD_VERSION = 3;

export const isCurrent = (version: unknown): boolean => version === RECORD_VERSION;

/** The value that is stored under a hash, or undefined if it is lost. */
export type ReadValue = (hash: string) => unknown;

export type StoredCheckpoint = Omit<CheckpointHeader, 'index'>;

export interface CheckpointSurroundings {
  /** Already upgraded. */
  run: DebugRun;
  read: ReadValue;
}

type Step<Stored, Surroundings> = (record: Stored, surroundings: Surroundings) => Stored;

const inOrder =
  <Stored, Surroundings = void>(...steps: Step<Stored, Surroundings>[]): Step<Stored, Surroundings> =>
  (record, surroundings) =>
    steps.reduce((upgraded, step) => step(upgraded, surroundings), record);

/** An export's config comes here before it is validated, so a step has to check the shape of what it reads. */
export const upgradeForkConfig = inOrder<JsonObject>();

export const upgradeRun = inOrder<DebugRun, ReadValue>(
  (run) => sanitizeRun({ ...run }),
  withCurrentForkConfig,
  withPlainPromptPreview,
);

export const upgradeCheckpoint = inOrder<StoredCheckpoint, CheckpointSurroundings>(
  (checkpoint) => sanitizeCheckpoint({ ...checkpoint }),
  withPlainResultPreview,
  withExitCode,
  withBlockedBasis,
);

export const upgradeExperiment = inOrder<Experiment>();

export const upgradeTrial = inOrder<Trial>();

/** For a store that cannot give values at once: a first pass finds out which ones `upgrade` reads. */
export async function withFetchedValues<T>(
  upgrade: (read: ReadValue) => T,
  fetch: (hashes: string[]) => Promise<unknown[]>,
): Promise<T> {
  const wanted = new Set<string>();
  const upgraded = upgrade((hash) => void wanted.add(hash));
  if (wanted.size === 0) return upgraded;
  const values = await fetch([...wanted]);
  const byHash = new Map([...wanted].map((hash, at) => [hash, values[at]]));
  return upgrade((hash) => byHash.get(hash));
}

function withCurrentForkConfig(run: DebugRun): DebugRun {
  if (!run.fork?.config) return run;
  return { ...run, fork: Object.assign({}, run.fork, { config: upgradeForkConfig({ ...run.fork.config }) }) };
}

/** 0.1.0 previewed a prompt with the wrappers that the host puts around the user's words. */
function withPlainPromptPreview(run: DebugRun, read: ReadValue): DebugRun {
  const { prompt } = run;
  if (!prompt || !mayStartWithWrapper(prompt.preview)) return run;
  const { preview } = textRef(Content.stored(prompt.ref), textOf(read(prompt.ref)) || prompt.preview);
  return { ...run, prompt: { ...prompt, preview } };
}

/** 0.1.0 previewed a result from the network with the host's security notice. */
function withPlainResultPreview(checkpoint: StoredCheckpoint, { read }: CheckpointSurroundings): StoredCheckpoint {
  const { refs, preview = '' } = checkpoint;
  const result = refs?.result && mayStartWithFence(preview) ? read(refs.result) : undefined;
  if (result === undefined) return checkpoint;
  const text = resultText(result);
  return { ...checkpoint, preview: previewOf(text, STEP_PREVIEW), size: text.length };
}

/** 0.1.0 kept a command's exit code in its result only. */
function withExitCode(checkpoint: StoredCheckpoint, { read }: CheckpointSurroundings): StoredCheckpoint {
  const { exitCode, refs, toolName } = checkpoint;
  if (exitCode !== undefined || !refs?.result || !isShellTool(toolName)) return checkpoint;
  return { ...checkpoint, ...defined({ exitCode: exitCodeOf(read(refs.result)) }) };
}

/** 0.2.0 stored no basis. The other fields imply it, but for a call that the host blocked, which only its result shows. */
function withBlockedBasis(checkpoint: StoredCheckpoint, { read }: CheckpointSurroundings): StoredCheckpoint {
  const { origin, isError, refs } = checkpoint;
  const isBlocked = origin === 'LIVE' && isError && refs?.result && wasBlocked(read(refs.result));
  return isBlocked ? { ...checkpoint, basis: 'blocked' } : checkpoint;
}
