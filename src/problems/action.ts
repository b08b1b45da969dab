import { shellWord, unicodeEscape } from '../client/wording.ts';
import { findingsOf } from '../findings/find.ts';
import { quoted } from '../findings/wording.ts';
import type { Expectation } from '../model/expectation.ts';
import { expectationOfMark, type Mark, marksOf } from '../model/mark.ts';
import { explainsError, harmOf, problemIdOf, problemsOf } from '../model/problem.ts';
import { type DebugRun, idOnGateway } from '../model/run.ts';
import { hasLiveForks } from '../model/runtimes.ts';
import type { Turn } from '../sessions/turn.ts';

/** How a problem shows in one run. */
export interface Symptom {
  problemId: string;
  message: string;
  advice: string;
  /** What the run fails and a good one meets. */
  expectation?: Expectation;
  /** The index of the checkpoint to look at. */
  step?: number;
  mark?: Mark;
}

export interface ProblemAction {
  kind: 'fix' | 'why' | 'show';
  run: DebugRun;
  expect: Expectation[];
  /** The agent to name, where the run cannot be run again without that. */
  agentId?: string;
  /** For a POSIX shell on the run's own gateway. */
  command: string;
}

function symptomOfMark(mark: Mark): Symptom {
  const reader = mark.by === 'model' ? 'A model marked this turn' : 'The user objected to this turn';
  return {
    problemId: problemIdOf(mark),
    message: `${reader}: ${quoted(String(mark.quote), 160)}`,
    advice: mark.should
      ? `In the model's words, this should have happened: ${quoted(mark.should, 300)}`
      : 'Read the turn, and say what should have happened.',
    expectation: expectationOfMark(mark),
    mark,
  };
}

/** One for each of the run's problems that can still be found in it. */
export async function symptomsOf(turn: Turn): Promise<Symptom[]> {
  const { run } = turn;
  const findings = await findingsOf(turn);
  const explanation = findings.find(({ kind }) => explainsError(run, kind));
  const found = findings
    .filter(({ kind }) => !explainsError(run, kind))
    .map(({ message, advice, expectation, steps: [step], ...finding }) => ({
      problemId: problemIdOf(finding),
      message,
      advice,
      expectation,
      step,
    }));
  const errors = problemsOf(run)
    .filter(({ kind }) => kind === 'error')
    .map(
      ({ problemId }): Symptom => ({
        problemId,
        message: explanation?.message ?? (run.error ? `The run failed: ${quoted(run.error, 300)}` : 'The run failed.'),
        advice:
          explanation?.advice ?? "If the provider refused the request, check the model's settings and credentials.",
        expectation: { status: 'completed' },
        step: turn.checkpoints.findLast(({ error }) => error)?.index,
      }),
    );
  return [...marksOf(run).map(symptomOfMark), ...found, ...errors];
}

/** Control and format characters, which a terminal would act on or hide. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const escaped = (text: string): string => text.replace(/[\s\S]/g, unicodeEscape);

/** A rubric has a flag of its own only if it starts with a letter: `@` there would name a file to read. */
function flagOf(expectation: Expectation): string[] {
  const { status, rubric = '' } = expectation;
  const isAlone = Object.keys(expectation).length === 1;
  if (isAlone && status) return ['--expect-status', status];
  if (isAlone && /^\p{L}/u.test(rubric) && rubric.search(UNSEEN) < 0) return ['--expect-rubric', rubric];
  return ['--expect', JSON.stringify(expectation).replace(UNSEEN, escaped)];
}

function commandOf(kind: ProblemAction['kind'], runId: string, expect: Expectation[], agentId?: string): string {
  const flags = [...(agentId === undefined ? [] : [`--agent=${agentId}`]), ...expect.flatMap(flagOf)];
  const words = runId.startsWith('-') ? [...flags, '--', runId] : [runId, ...flags];
  return ['ocdt', kind, ...words].map(shellWord).join(' ');
}

/** An import borrows a local agent's tools and keys, and a turn on some runtimes is rerun on the built-in one. */
function agentFor(run: DebugRun): string | undefined {
  const { agentId = 'main', import: imported } = run;
  if (imported) return imported.forAgentId ?? agentId;
  return hasLiveForks(run) ? undefined : agentId;
}

/** The workspace that a file names is only its claim. */
const hasFilesToFix = ({ import: imported, workspaceDir }: DebugRun): boolean =>
  (imported ? imported.forAgentId : workspaceDir) !== undefined;

/** A fleet's server reruns nothing, and what was imported there is on no gateway. */
export const canRerun = (run: DebugRun, isFleet: boolean): boolean =>
  run.status !== 'running' && (!isFleet || run.gateway !== undefined);

/**
 * What the agent said or was told wrongly is usually put right by an edit of its instructions, so that goes straight to
 * `fix`. The cause of anything else may lie in a tool or a provider, which `why` tells.
 */
export function actionFor(run: DebugRun, symptom: Symptom | undefined, isFleet: boolean): ProblemAction {
  const { expectation, mark } = symptom ?? {};
  const kind = problemsOf(run).find(({ problemId }) => problemId === symptom?.problemId)?.kind;
  const wantsEdit = expectation && hasFilesToFix(run) && (mark || (kind && harmOf(kind) === 'misleads'));
  const next = !canRerun(run, isFleet) || !(expectation ?? mark) ? 'show' : wantsEdit ? 'fix' : 'why';
  const expect = next === 'show' || !expectation ? [] : [expectation];
  const agentId = next === 'show' ? undefined : agentFor(run);
  return { kind: next, run, expect, agentId, command: commandOf(next, idOnGateway(run), expect, agentId) };
}
