import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { requestedCalls, textOf } from '../../../src/model/message.ts';
import { sectionsOf } from '../../../src/model/openclaw-system-prompt.ts';
import { ClaudeSession } from '../../../src/runtimes/claude-code/session.ts';
import { FollowedTranscripts } from '../../../src/runtimes/followed-transcripts.ts';
import { TranscriptTail } from '../../../src/runtimes/transcript-tail.ts';
import type { RuntimeTurn } from '../../../src/runtimes/turn.ts';
import { isDuring, type ReportedTurn, type TurnReader } from './reported-turn.ts';

/** The program writes its rows a little late. After a failure, nothing says which row is the last. */
const WAIT_MS = { afterSuccess: 10_000, afterFailure: 1500 };
/** File times are coarser than the clock. */
const FILE_TIME_SLACK_MS = 2000;

const SESSION_ID = /^[\w-]+$/;
const SUBAGENT_FILE = /^agent-([\w-]+)\.jsonl$/;
const STARTS_SUBAGENTS = new Set(['Agent', 'Task', 'SendMessage', 'Skill']);

const NO_SESSION = 'OpenClaw did not say where Claude Code keeps this session.';
const NO_FILE = 'Claude Code has no transcript of this session on this machine.';
const NOT_UNDERSTOOD =
  "This turn was not found whole in Claude Code's transcript. It ran in another session, or the format is unknown.";
const DAMAGED = "Claude Code's transcript has lines that are not JSON, so messages may be missing.";
const NO_PROMPT =
  "Claude Code's transcript has no system prompt. The one shown is only the part that OpenClaw gave it.";
const NO_TOOLS = "Claude Code's transcript has no tool definitions.";

const followed = new FollowedTranscripts(
  () => new ClaudeSession(),
  (row) => row.isSidechain !== true,
);

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
const changedAt = async (path: string): Promise<number | undefined> => (await stat(path).catch(() => {}))?.mtimeMs;

/** The program names a project's folder after its working directory, in ways that differ between versions. */
async function findFile(folder: string, sessionId: string): Promise<string | undefined> {
  for (const project of await namesIn(folder)) {
    const path = join(folder, project, `${sessionId}.jsonl`);
    if ((await changedAt(path)) !== undefined) return path;
  }
  return undefined;
}

/** Whether the program has written all that it will of the attempt. */
function isWhole(session: ClaudeSession, reported: ReportedTurn): boolean {
  const turn = session.turns.findLast((each) => isDuring(reported, each));
  if (!turn) return false;
  const stopReason = turn.steps.at(-1)?.output.stopReason;
  if (turn !== session.turns.at(-1)) return stopReason !== undefined;
  if (!reported.succeeded) return stopReason === 'error' || turn.wasAborted === true;
  const lastRowId = reported.transcript?.lastRowId;
  return lastRowId === undefined ? stopReason === 'stop' : session.endsWith(lastRowId);
}

async function subagentsOf(sessionPath: string, reported: ReportedTurn): Promise<RuntimeTurn[]> {
  const folder = join(sessionPath.slice(0, -'.jsonl'.length), 'subagents');
  const turns: RuntimeTurn[] = [];
  for (const name of await namesIn(folder)) {
    const [id, path] = [SUBAGENT_FILE.exec(name)?.[1], join(folder, name)];
    if (id === undefined || ((await changedAt(path)) ?? 0) < reported.startedAt - FILE_TIME_SLACK_MS) continue;
    const session = new ClaudeSession();
    for await (const row of new TranscriptTail(path).rows()) session.add(row);
    turns.push(...session.turns.filter((turn) => isDuring(reported, turn)).map((turn) => ({ ...turn, id })));
  }
  return turns.sort((a, b) => a.startedAt - b.startedAt);
}

/** The workspace's files as a prompt has them. OpenClaw takes its markers out before it hands the prompt over. */
function filesIn(prompt: string): Map<string, string> {
  const files = sectionsOf(prompt.replace(/^<!-- \/?OPENCLAW.*-->$/gm, '')).filter(({ title }) => /\.md$/i.test(title));
  return new Map(files.map(({ title, text }) => [title, text.replace(/\s+/g, ' ').trim()]));
}

/** The program keeps a session's first system prompt until it compacts, whatever OpenClaw gives it later. */
function staleNotice(given: string, sent: string): string | undefined {
  const [today, seen] = [filesIn(given), filesIn(sent)];
  const stale = [...new Set([...today.keys(), ...seen.keys()])].filter((name) => today.get(name) !== seen.get(name));
  if (stale.length === 0) return undefined;
  return (
    `The model did not get the current ${stale.join(', ')}. Claude Code kept the system prompt of an earlier turn, ` +
    'which is the one shown. Send /new to start a session with the current files.'
  );
}

/** Adds what the hooks know where the transcript is silent, and says so. */
function checked(turn: RuntimeTurn, { input }: ReportedTurn, isDamaged: boolean): RuntimeTurn {
  const [first, ...rest] = turn.steps;
  if (!first) return turn;
  const sent = first.systemPrompt;
  const notices = [
    sent === undefined ? NO_PROMPT : staleNotice(input.systemPrompt ?? sent, sent),
    first.tools ? undefined : NO_TOOLS,
    isDamaged ? DAMAGED : undefined,
  ].filter((notice) => notice !== undefined);
  const steps = [{ ...first, systemPrompt: sent ?? input.systemPrompt }, ...rest];
  return { ...turn, steps, notices: [...turn.notices, ...notices] };
}

/** Opens only the session's own file and those of its sub-agents. */
export const readClaudeCode: TurnReader = async (reported) => {
  const { folder, sessionId, lastRowId } = reported.transcript ?? {};
  if (folder === undefined || sessionId === undefined || !SESSION_ID.test(sessionId)) return { missing: NO_SESSION };
  const file = await followed.read(join(folder, sessionId), {
    find: () => findFile(folder, sessionId),
    since: reported.startedAt,
    waitMs: reported.succeeded ? WAIT_MS.afterSuccess : WAIT_MS.afterFailure,
    isWhole: (session) => isWhole(session, reported),
  });
  if (!file) return { missing: NO_FILE };
  const turns = file.reader.turns.filter((turn) => isDuring(reported, turn) && turn.steps.length > 0);
  const [first] = turns;
  const steps = turns.flatMap((turn) => turn.steps);
  const isCutShort = !isWhole(file.reader, reported) && steps.at(-1)?.output.stopReason !== 'stop';
  // Until OpenClaw has confirmed the session, only the prompt shows that it is the right one.
  const isOurs = lastRowId !== undefined || textOf(first?.prompt).includes(reported.input.prompt.trim());
  if (!first || !isOurs || (reported.succeeded && isCutShort)) return { missing: NOT_UNDERSTOOD };
  const delegates = steps.some(({ output }) => requestedCalls(output).some(({ name }) => STARTS_SUBAGENTS.has(name)));
  return {
    turn: checked({ ...first, steps }, reported, file.isDamaged),
    subagents: delegates ? await subagentsOf(file.path, reported) : [],
  };
};
