import { noSuchRun } from '../model/errors.ts';
import type { RunSource, Store } from '../store/contracts/store.ts';
import { readValues } from '../store/reading.ts';
import { compareSnapshots, StoredSnapshots } from '../workspace/snapshots/reader.ts';
import { diffRuns, type RecordedRun } from './run-diff.ts';
import type { RunDiff } from './types.ts';
import { finishInSlices } from './work.ts';

type DiffSource = RunSource & Pick<Store, 'files'>;

/** What `DiffEngine.diff` gives for two stored runs, with their system prompts' texts, and sharing the event loop. */
export async function compareRuns(store: DiffSource, idA: string, idB: string, signal?: AbortSignal): Promise<RunDiff> {
  const first = await load(store, idA);
  signal?.throwIfAborted();
  const second = await load(store, idB);
  signal?.throwIfAborted();
  const [a, b] = [await withLaterTurns(store, first, second), await withLaterTurns(store, second, first)];
  const [endA, endB] = [a.checkpoints.at(-1)?.workspace, b.checkpoints.at(-1)?.workspace];
  const files = await compareSnapshots(new StoredSnapshots(store.files), endA, endB);
  const systemPromptTexts = await systemPromptsOf(store, [a, b]);
  return finishInSlices(diffRuns(a, b, { systemPromptTexts, files }), signal);
}

async function load(store: DiffSource, runId: string): Promise<RecordedRun> {
  const run = await store.getRun(runId);
  if (!run) throw noSuchRun(runId);
  return { run, checkpoints: await store.getCheckpoints(runId) };
}

const laterTurnsOf = ({ checkpoints }: RecordedRun): string[] => checkpoints.flatMap((each) => each.laterTurnOf ?? []);
const rootOf = ({ run }: RecordedRun): string => run.fork?.rootRunId ?? run.runId;

/** A recorded turn, beside a fork of it that was carried on, is taken with the turns that the fork went through. */
async function withLaterTurns(store: DiffSource, own: RecordedRun, other: RecordedRun): Promise<RecordedRun> {
  if (own.run.runId !== rootOf(other) || own.run.fork) return own;
  let whole = own;
  for (const runId of laterTurnsOf(other)) {
    const run = await store.getRun(runId);
    if (!run) break;
    const earlier = whole.checkpoints.filter(({ boundary }) => boundary !== 'agent_end');
    const checkpoints = [...earlier, ...(await store.getCheckpoints(runId))];
    whole = { run: own.run, checkpoints, laterTurns: [...(whole.laterTurns ?? []), run] };
  }
  return whole;
}

async function systemPromptsOf(store: DiffSource, runs: RecordedRun[]): Promise<Map<string, string>> {
  const checkpoints = runs.flatMap((run) => run.checkpoints);
  const hashes = [...new Set(checkpoints.flatMap((checkpoint) => checkpoint.context?.system ?? []))];
  const texts = await readValues(store.reader, hashes);
  return new Map(hashes.flatMap((hash, at) => (typeof texts[at] === 'string' ? [[hash, texts[at]] as const] : [])));
}
