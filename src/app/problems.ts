import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../model/errors.ts';
import { PROBLEM_PREFIX, type ProblemNote, problemsOf } from '../model/problem.ts';
import type { DebugRun } from '../model/run.ts';
import { actionFor, canRerun, type ProblemAction, type Symptom, symptomsOf } from '../problems/action.ts';
import { type AgentChange, changesBefore } from '../problems/agent-changes.ts';
import { OPEN, type ProblemState, readStandings, type Standing } from '../problems/standing.ts';
import { firstDayOfTrend, type Trend, trendOf } from '../problems/trend.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { ProblemPlace, ProblemQuery, ProblemTotals } from '../store/contracts/problems.ts';
import { requireToken } from './caller.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';
import { withTurn } from './turns.ts';

/** An import's findings are there in a moment. Those of a large store after an upgrade are not waited for. */
const MAX_WAIT_MS = 2000;
/** The action is for the newest of this many runs that can be run again. */
const CANDIDATES = 5;

/** All of its words come from runs that are stored now, so deleting a run takes its words away. */
export interface Problem extends ProblemTotals, Standing {
  title: string;
  /** Picks its runs, within the filter that it was listed under. */
  filter: RunFilter;
  /** Its first run, even if that lies before the filter's times. */
  first: DebugRun;
  last: DebugRun;
  example: DebugRun;
}

export interface ProblemRequest {
  filter: RunFilter;
  states: readonly ProblemState[];
}

/** Waits a little for the runs that have no findings yet, and says whether there are none left. */
export async function awaitFindings({ services }: AppContext): Promise<boolean> {
  await services.store.current();
  const caughtUp = services.findings?.caughtUp().then(() => true);
  return caughtUp ? Promise.race([caughtUp, sleep(MAX_WAIT_MS, false, { ref: false })]) : true;
}

const atAnyTime = (filter: RunFilter): RunFilter => ({ ...filter, startedAfter: undefined, startedBefore: undefined });

async function readProblems(
  { services: { store }, gone }: AppContext,
  query: ProblemQuery & { offset?: number; limit: number },
  standings: Map<string, Standing>,
): Promise<Problem[]> {
  const ranked = await store.problems.ranked(query, gone);
  const filters = ranked.map(({ problemId }) => ({ ...query.filter, problem: problemId }));
  const [newest, oldest] = await Promise.all([
    store.reader.query(
      filters.map((filter) => ({ filter, limit: CANDIDATES })),
      gone,
    ),
    store.reader.query(
      filters.map((filter) => ({ filter: atAnyTime(filter), first: 'oldest', limit: 1 })),
      gone,
    ),
  ]);
  return ranked.flatMap((totals, at) => {
    const [[last], [first], filter = {}] = [newest[at] ?? [], oldest[at] ?? [], filters[at]];
    // Its runs were deleted meanwhile.
    if (!first || !last) return [];
    const example = newest[at]?.find((run) => canRerun(run, store.isFleet)) ?? last;
    const { title = totals.kind } = problemsOf(example).find(({ problemId }) => problemId === totals.problemId) ?? {};
    return {
      ...totals,
      ...(standings.get(totals.problemId) ?? OPEN),
      title: String(title),
      filter,
      first,
      last,
      example,
    };
  });
}

/** The most harmful first. `read` gives a stretch of them. */
export async function listProblems(
  context: AppContext,
  { filter, states }: ProblemRequest,
): Promise<{ count: number; read(start: number, end: number): Promise<Problem[]> }> {
  await awaitFindings(context);
  const { problems } = context.services.store;
  const standings = await readStandings(problems);
  const idsThat = (areAsked: boolean): string[] =>
    [...standings].flatMap(([id, { state }]) => (states.includes(state) === areAsked ? [id] : []));
  const query = { filter, ...(states.includes('open') ? { except: idsThat(false) } : { only: idsThat(true) }) };
  return {
    count: await problems.count(query, context.gone),
    read: (start, end) => readProblems(context, { ...query, offset: start, limit: end - start }, standings),
  };
}

/** `typed` is an id or the start of one, with or without its prefix. */
export async function findProblem(context: AppContext, typed: string): Promise<Problem | undefined> {
  const digits = typed.startsWith(PROBLEM_PREFIX) ? typed.slice(PROBLEM_PREFIX.length) : typed;
  if (!/^[0-9a-f]+$/.test(digits)) return undefined;
  await awaitFindings(context);
  const standings = await readStandings(context.services.store.problems);
  const [problem, other] = await readProblems(context, { idPrefix: PROBLEM_PREFIX + digits, limit: 2 }, standings);
  if (other)
    throw new UserError('INVALID_INPUT', `"${typed}" is the start of more than one problem's id.`, 'problemId');
  return problem;
}

const withoutProblem = ({ filter }: Problem): RunFilter => ({ ...filter, problem: undefined });

export const placesOf = ({ services }: AppContext, problem: Problem): Promise<ProblemPlace[]> =>
  services.store.problems.places([problem.problemId], withoutProblem(problem));

export async function readTrend({ services }: AppContext, problem: Problem): Promise<Trend> {
  const now = Date.now();
  const filter = atAnyTime(withoutProblem(problem));
  return trendOf(
    await services.store.problems.days(problem.problemId, firstDayOfTrend(now), filter),
    problem.first.startedAt,
    now,
  );
}

/** The first run after the fix that did not hold. */
export async function returnOf(
  { services }: AppContext,
  { problemId, state, fixedBy }: Problem,
): Promise<DebugRun | undefined> {
  if (state !== 'returned' || !fixedBy) return undefined;
  const { gateway, agentId } = fixedBy.fix ?? {};
  const filter = { problem: problemId, gateway, agentId };
  const newerThan = { startedAt: fixedBy.at, runId: '' };
  return (await services.store.reader.query([{ filter, newerThan, first: 'oldest', limit: 1 }]))[0]?.[0];
}

/** Before it began, or if it came back, before that. */
export async function readChanges(context: AppContext, problem: Problem): Promise<AgentChange[] | undefined> {
  const { store, workspaces } = context.services;
  const sources = { reader: store.reader, workspaces, mayReadFiles: context.caller.mayCauseEffects };
  return changesBefore(sources, (await returnOf(context, problem)) ?? problem.first);
}

export interface ProblemExample {
  symptom: Symptom | undefined;
  action: ProblemAction;
}

export async function readExample(context: ReadContext, { problemId, example }: Problem): Promise<ProblemExample> {
  const symptom = (await withTurn(context, example, symptomsOf)).find((each) => each.problemId === problemId);
  return { symptom, action: actionFor(example, symptom, context.services.store.isFleet) };
}

async function requireProblem(context: AppContext, typed: string): Promise<Problem> {
  const problem = await findProblem(context, typed);
  if (!problem) throw new UserError('NOT_FOUND', `There is no problem "${typed}".`, 'problemId');
  return problem;
}

/** `reopened` takes back a dismissal, or else the fixes so far. */
export async function noteProblem(context: AppContext, typed: string, action: ProblemNote['action']): Promise<Problem> {
  requireToken(context.caller, 'Closing or reopening a problem');
  const { problems } = context.services.store;
  const { problemId, state, last } = await requireProblem(context, typed);
  const notes = (await problems.notes()).filter((note) => note.problemId === problemId);
  // It must come after all that it answers, whatever the clocks of other machines said.
  const at = Math.max(Date.now(), last.startedAt, ...notes.map((note) => note.at + 1));
  if (action !== 'reopened' || state !== 'dismissed') await problems.saveNote({ problemId, key: action, action, at });
  if (action !== 'dismissed') await problems.deleteNote(problemId, 'dismissed');
  return requireProblem(context, problemId);
}
