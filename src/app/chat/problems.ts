import { count, spendInWords } from '../../client/amounts.ts';
import { shortProblemId, TREND_NAMES } from '../../client/wording.ts';
import { agentOfSession } from '../../model/openclaw-sessions.ts';
import { harmOf, problemsOf } from '../../model/problem.ts';
import type { DebugRun } from '../../model/run.ts';
import { actionFor, type ProblemAction, symptomsOf } from '../../problems/action.ts';
import { readTurn } from '../../sessions/turn.ts';
import { listProblems, type Problem, readChanges, readTrend } from '../problems.ts';
import type { AppContext } from '../services.ts';
import { NO_CONTENT, quote } from './replies.ts';
import type { ChatRequest } from './request.ts';

const SHOWN_PROBLEMS = 5;
const SHOWN_CHANGES = 3;

interface Listed {
  problem: Problem;
  /** Its newest run in this session. Only that run's words may be shown. */
  ownRun: DebugRun | undefined;
}

/** The problems of the session's agent. A group hears only of its own. */
async function worstOf(
  context: AppContext,
  { sessionKey, inGroup }: ChatRequest,
): Promise<{ listed: Listed[]; total: number }> {
  const reader = await context.services.store.current();
  const own = { sessionKey, mode: 'live' } as const;
  const [[turn] = []] = await reader.query([{ filter: own, limit: 1 }]);
  const agentId = turn?.agentId ?? agentOfSession(sessionKey);
  const filter = inGroup || agentId === undefined ? own : { agentId };
  const { count: total, read } = await listProblems(context, { filter, states: ['open', 'returned'] });
  const problems = await read(0, SHOWN_PROBLEMS);
  const runs = await reader.query(
    problems.map(({ problemId }) => ({ filter: { ...own, problem: problemId }, limit: 1 })),
  );
  return { total, listed: problems.map((problem, at) => ({ problem, ownRun: runs[at]?.[0] })) };
}

function titleOf({ problem: { problemId, kind }, ownRun }: Listed, inGroup: boolean): string {
  const own = ownRun && !inGroup ? problemsOf(ownRun).find((each) => each.problemId === problemId) : undefined;
  return own ? quote(String(own.title)) : `${kind.replaceAll('_', ' ')}${ownRun ? '' : ', in other sessions'}`;
}

async function entryOf(context: AppContext, listed: Listed, inGroup: boolean): Promise<string> {
  const { problem } = listed;
  const { direction } = await readTrend(context, problem);
  const figures = [
    harmOf(problem.kind),
    count(problem.runs, 'run'),
    problem.tokens > 0 && spendInWords(problem),
    TREND_NAMES[direction.toUpperCase() as Uppercase<typeof direction>],
    problem.state === 'returned' && 'came back after a fix',
  ];
  const changes = inGroup ? [] : ((await readChanges(context, problem)) ?? []).slice(0, SHOWN_CHANGES);
  const changed =
    changes.length > 0 ? ` Changed before: ${changes.map(({ name }) => quote(name, 60)).join(', ')}.` : '';
  return `${titleOf(listed, inGroup)}: ${figures.filter(Boolean).join(', ')}.${changed}`;
}

export async function problemsReply(context: AppContext, request: ChatRequest): Promise<string> {
  const { listed, total } = await worstOf(context, request);
  if (total === 0) return `No problem is open for this ${request.inGroup ? 'session' : 'agent'}.`;
  const entries = await Promise.all(listed.map((each) => entryOf(context, each, request.inGroup)));
  return [
    ...entries.map((entry, at) => `${at + 1}. ${entry}`),
    total > listed.length && `And ${total - listed.length} more.`,
    request.inGroup && NO_CONTENT,
    'For the next step, send /ocdt problems and its number.',
  ]
    .filter(Boolean)
    .join('\n');
}

/** What to say of the listed problem with this number, and the search to offer for it if one can start from here. */
export async function nextStepOf(
  context: AppContext,
  request: ChatRequest,
  number: string,
): Promise<{ reply: string; search?: ProblemAction }> {
  const chosen = (await worstOf(context, request)).listed[Number(number) - 1];
  if (!chosen) return { reply: 'No problem has that number. /ocdt problems lists them.' };
  const { problem, ownRun } = chosen;
  const title = `${titleOf(chosen, request.inGroup)}.`;
  const elsewhere = `On the gateway, run: ocdt problems ${shortProblemId(problem.problemId)}`;
  if (!ownRun) return { reply: `${title}\n${elsewhere}` };
  const symptoms = await symptomsOf(await readTurn(context.services.store.reader, ownRun));
  const symptom = symptoms.find(({ problemId }) => problemId === problem.problemId);
  const action = actionFor(ownRun, symptom, false);
  if (action.expect.length > 0) return { reply: title, search: action };
  return { reply: `${title}\n${symptom && !request.inGroup ? quote(symptom.advice, 400) : elsewhere}` };
}
