/**
 * How a record of an earlier release becomes a current one. The store on disk, the fleet's tables and the import of
 * exports all come here, so that nothing else has to know an old shape.
 *
 * A step is a pure function, and gives a record that is already current back unchanged.
 */
import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { Experiment, InvalidCause, Trial, TrialSettings } from '../model/experiment.ts';
import { defined, type JsonObject } from '../model/json.ts';
import { previewOf, resultText, textOf } from '../model/message.ts';
import { mayStartWithWrapper } from '../model/openclaw-prompts.ts';
import { exitCodeOf, mayStartWithFence, wasBlocked } from '../model/openclaw-results.ts';
import { isShellTool } from '../model/openclaw-tools.ts';
import type { DebugRun } from '../model/run.ts';
import { addUsage, readUsage } from '../model/usage.ts';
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

/** It is given a way to read its trials. */
export const upgradeExperiment = inOrder<Experiment, () => Trial[]>(withSpending, withSourcesAndTools);

export const upgradeTrial = inOrder<Trial>(withInvalidOutcome, withNamedProbe);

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

/** 0.2.0 counted only finished trials, and what judging the source took. */
function withSpending(
  stored: Experiment & { spentOnSource?: unknown; elapsedMs?: number },
  trials: () => Trial[],
): Experiment {
  const { spentOnSource, elapsedMs = 0, ...experiment } = stored;
  if (experiment.spending) return experiment;
  const finished = trials();
  const usage = finished.reduce((all, { spent }) => addUsage(all, spent), readUsage(spentOnSource));
  return { ...experiment, spending: { trials: finished.length, usage, estimatedTokens: 0, elapsedMs } };
}

/** 0.2.0 had one source, and wrote the policy for unnamed tools into each variant, as if it were part of the change. */
function withSourcesAndTools({ sourceRunId, ...experiment }: Experiment & { sourceRunId?: string }): Experiment {
  const { design } = experiment;
  if (sourceRunId === undefined || design.kind === 'check' || design.kind === 'fix') return experiment;
  const all = design.kind === 'blame' ? [design] : design.variants;
  const [shared, ...others] = new Set(all.map(({ settings }) => settings.toolPolicyMap?.['*']));
  const isShared = shared !== undefined && others.length === 0;
  const upgraded = <Holder extends { settings: TrialSettings }>(holder: Holder): Holder => {
    const settings: TrialSettings = upgradeForkConfig({ ...holder.settings });
    const { '*': _, ...named } = settings.toolPolicyMap ?? {};
    return { ...holder, settings: isShared ? { ...settings, toolPolicyMap: named } : settings };
  };
  return {
    ...experiment,
    sourceRunIds: [sourceRunId],
    tools: isShared ? { toolPolicyMap: { '*': shared } } : {},
    design: design.kind === 'blame' ? upgraded(design) : { ...design, variants: design.variants.map(upgraded) },
  };
}

/** 0.2.0 called an invalid trial void. */
function withInvalidOutcome({ voidCause, ...trial }: Trial & { voidCause?: InvalidCause }): Trial {
  return String(trial.outcome) === 'void' ? { ...trial, outcome: 'invalid', invalidCause: voidCause } : trial;
}

function withNamedProbe(trial: Trial): Trial {
  if (!trial.probe) return trial;
  const { cut, blanked = [], ...probe }: typeof trial.probe & { cut?: number; blanked?: string[] } = trial.probe;
  return cut === undefined ? trial : { ...trial, probe: { ...probe, forkPoint: cut, sections: blanked } };
}
