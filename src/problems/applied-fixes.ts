import { canonicalJson } from '../model/json.ts';
import { problemsOf } from '../model/problem.ts';
import type { DebugRun } from '../model/run.ts';
import { readTurn } from '../sessions/turn.ts';
import type { Backend } from '../store/contracts/store.ts';
import { symptomsOf } from './action.ts';

/**
 * Notes the problem that a fix of this run has closed, or takes the note back. It goes by the run's record, which a fleet
 * has too. A fix closes the problems whose expectation it was proved against. One that was proved against the user's own
 * words closes the run's marks, which are their complaint, or else its only problem that a rerun can show.
 */
export async function noteAppliedFix(
  { reader, problems }: Pick<Backend, 'reader' | 'problems'>,
  run: DebugRun,
): Promise<void> {
  if (!run.appliedFix) return;
  const { experimentId, at, expect, undone } = run.appliedFix;
  const key = `fix ${run.gateway ?? ''} ${experimentId}`;
  const noted = (await problems.notes()).filter((note) => note.key === key);
  if (undone) {
    for (const { problemId } of noted) await problems.deleteNote(problemId, key);
    return;
  }
  if (noted.some((note) => note.at === at) || problemsOf(run).length === 0) return;
  const symptoms = (await symptomsOf(await readTurn(reader, run))).filter(
    ({ expectation, mark }) => expectation ?? mark,
  );
  const proved = new Set(expect.map((expectation) => canonicalJson(expectation)));
  const closed = [
    symptoms.filter(({ expectation }) => expectation && proved.has(canonicalJson(expectation))),
    symptoms.filter(({ mark }) => mark),
    new Set(symptoms.map(({ problemId }) => problemId)).size === 1 ? symptoms : [],
  ].find((some) => some.length > 0);
  const fix = { experimentId, gateway: run.gateway, agentId: run.agentId };
  for (const { problemId } of closed ?? []) await problems.saveNote({ problemId, key, action: 'fixed', at, fix });
}
