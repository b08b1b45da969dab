/** The runs of an agent that went well, as far as anything recorded tells. */
import { isSearch } from '../model/experiment.ts';
import { isObjection } from '../model/mark.ts';
import { userWords } from '../model/openclaw-prompts.ts';
import { canonicalPath } from '../model/openclaw-tools.ts';
import type { DebugRun } from '../model/run.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import { wordsOfText } from '../util/words.ts';
import { argsOf, callsOf } from './recording.ts';
import type { Lab } from './running/lab.ts';
import { readRecording, type Source } from './running/source.ts';

const RUNS_LOOKED_AT = 200;
const GOOD_RUNS = 10;
/** So many are read whole, to learn which files they read. */
const RUNS_READ = 40;
/** The share of their words that two like requests have in common. */
const MIN_LIKENESS = 0.5;

const requestOf = ({ prompt }: DebugRun): Set<string> => new Set(wordsOfText(userWords(prompt?.preview ?? '')));

/** Newest first: those that completed with no finding, no mark, no objection and no search for a cause or a fix. */
async function goodRuns({ parts: { store } }: Lab, { run }: Source, filter: RunFilter): Promise<DebugRun[]> {
  const failed = new Set(
    (await store.experiments.list()).filter(isSearch).flatMap(({ sourceRunIds }) => sourceRunIds[0]),
  ).add(run.runId);
  if (run.agentId === undefined) return [];
  const mode = run.mode === 'import' ? 'import' : 'live';
  const wanted: RunFilter = { agentId: run.agentId, mode, status: 'completed', hideHeartbeats: true, ...filter };
  const [runs = []] = await (await store.current()).query([{ filter: wanted, limit: RUNS_LOOKED_AT }]);
  // A turn in which the user objects follows a failure, and would never have happened under its fix.
  for (const turns of Map.groupBy(runs, ({ sessionKey, runId }) => sessionKey ?? runId).values()) {
    for (const [at, { runId, prompt }] of turns.entries()) {
      if (isObjection(userWords(prompt?.preview ?? ''))) failed.add(runId).add(turns[at + 1]?.runId);
    }
  }
  return runs.filter(
    (each) =>
      !failed.has(each.runId) &&
      !each.incomplete &&
      !each.findingKinds?.length &&
      !each.marks?.length &&
      each.workspaceDir === run.workspaceDir &&
      Boolean(each.totals?.modelCalls),
  );
}

/** The newest ten with different requests, none of them the source's. Those that read one of `readFirst` come first. */
export async function recentGoodRuns(
  lab: Lab,
  source: Source,
  { readFirst = [] }: { readFirst?: readonly string[] } = {},
): Promise<DebugRun[]> {
  const keyOf = (run: DebugRun): string => [...requestOf(run)].join(' ');
  const seen = new Set([keyOf(source.run)]);
  const distinct = (await goodRuns(lab, source, { background: false })).filter(
    (run) => seen.size < seen.add(keyOf(run)).size,
  );
  const readers = new Set<DebugRun>();
  for (const run of readFirst.length > 0 ? distinct.slice(0, RUNS_READ) : []) {
    const wanted = readFirst.map((path) => canonicalPath(path, run.workspaceDir));
    const recording = await readRecording(lab.parts.store, run.runId).catch(() => undefined);
    const read = (recording ? callsOf(recording) : []).flatMap(
      (call) => lab.parts.host.describeCall(call.name, argsOf(call), run.workspaceDir).reads.files,
    );
    if (wanted.some((path) => read.some((other) => `${path}/`.startsWith(`${other}/`)))) readers.add(run);
  }
  return [...new Set([...readers, ...distinct])].slice(0, GOOD_RUNS);
}

/** Good runs of a like request before the source, the newest first. */
export async function earlierGoodRunsLike(lab: Lab, source: Source): Promise<DebugRun[]> {
  const request = requestOf(source.run);
  return (await goodRuns(lab, source, { startedBefore: source.run.startedAt })).filter((run) => {
    const other = requestOf(run);
    return other.intersection(request).size >= MIN_LIKENESS * Math.max(1, other.union(request).size);
  });
}
