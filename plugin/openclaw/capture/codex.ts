import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { canonicalJson, recordOf } from '../../../src/model/json.ts';
import { requestedCalls } from '../../../src/model/message.ts';
import { toolNameOf } from '../../../src/model/openclaw-tools.ts';
import type { Conversation } from '../../../src/runtimes/codex/conversation.ts';
import { isOfScript } from '../../../src/runtimes/codex/openclaw-messages.ts';
import { CodexRollout, type CodexTurn } from '../../../src/runtimes/codex/rollout.ts';
import { FollowedTranscripts } from '../../../src/runtimes/followed-transcripts.ts';
import type { NestedCall, RuntimeStep, RuntimeTurn } from '../../../src/runtimes/turn.ts';
import type { HookedCall } from './hooked-calls.ts';
import { isDuring, type ReportedTurn, type TurnReader } from './reported-turn.ts';

/** Codex writes a turn's last row just before it reports the end, unless it was killed. */
const WAIT_MS = { afterSuccess: 5000, afterFailure: 1500 };
const DAY_MS = 24 * 60 * 60_000;
const MAX_SUBAGENTS = 100;
/** Codex cuts a long `AGENTS.md`. */
const MAX_INSTRUCTIONS_BYTES = 32 * 1024;

/** A thread's id starts with the time at which it was made. */
const THREAD_ID = /^([\da-f]{8})-([\da-f]{4})-[\da-f-]+$/;

const NO_THREAD = 'OpenClaw did not say which thread of Codex took this turn.';
const NO_FILE = 'Codex has no rollout of this thread on this machine.';
const NOT_UNDERSTOOD = "This turn was not found whole in Codex's rollout, whose format may have changed.";
const DAMAGED = "Codex's rollout has lines that are not JSON, so messages may be missing.";
const NO_PROMPT = "Codex's rollout lacks the program's own system prompt.";
const STALE =
  'The model did not get the current AGENTS.md. Codex kept the text of an earlier turn, which is the one shown. ' +
  'Send /new to start a session with the current file.';
const NEVER_ENDED = 'This call has no result: it was blocked, or the script ended first.';

const followed = new FollowedTranscripts(() => new CodexRollout());

/** The file lies in the folder of its first day, by a clock whose zone is not known here. */
async function findFile(folder: string, threadId: string): Promise<string | undefined> {
  const [, high, low] = THREAD_ID.exec(threadId) ?? [];
  if (!high) return undefined;
  for (const days of [0, -1, 1]) {
    const date = new Date(Number.parseInt(high + low, 16) + days * DAY_MS).toISOString().slice(0, 10);
    const day = join(folder, ...date.split('-'));
    const name = (await readdir(day).catch(() => [])).find((each) => each.endsWith(`-${threadId}.jsonl`));
    if (name) return join(day, name);
  }
  return undefined;
}

/** A thread's turns during the attempt, after waiting up to `waitMs` for the last to be over. Undefined with no file. */
async function readThread(folder: string, threadId: string, reported: ReportedTurn, waitMs: number) {
  const during = ({ turns }: CodexRollout): CodexTurn[] => turns.filter((turn) => isDuring(reported, turn));
  const file = await followed.read(join(folder, threadId), {
    find: () => findFile(folder, threadId),
    since: reported.startedAt,
    waitMs,
    isWhole: (rollout) => during(rollout).at(-1)?.isOver === true,
  });
  return file && { turns: during(file.reader), conversation: file.reader.conversation, isDamaged: file.isDamaged };
}

/** Their own sub-agents too. */
async function subagentsOf(folder: string, parents: CodexTurn[], reported: ReportedTurn): Promise<CodexTurn[]> {
  const ids = new Set(parents.flatMap(({ subagentIds }) => [...subagentIds]));
  const found: CodexTurn[] = [];
  for (const id of ids) {
    if (id === reported.transcript?.sessionId || found.length >= MAX_SUBAGENTS) continue;
    for (const [at, turn] of ((await readThread(folder, id, reported, 0))?.turns ?? []).entries()) {
      found.push({ ...turn, id: at === 0 ? id : `${id}-${at + 1}` });
      for (const inner of turn.subagentIds) ids.add(inner);
    }
  }
  return found.filter(({ steps }) => steps.length > 0);
}

/** The hooks give a patch as a `command`. */
const argsOf = ({ name, args }: HookedCall): unknown =>
  name === 'apply_patch' ? { input: (args as { command?: unknown }).command } : args;

/** The rollout has a script's calls only if they ran, and a patch only by what it changed. */
function addHookedCalls(turns: RuntimeTurn[], { calls, input }: ReportedTurn): void {
  const hooked = new Map(calls.map((call) => [call.id, call]));
  const results = turns.flatMap(({ steps }) => steps.flatMap((step) => step.results));
  const known = new Set(results.flatMap(({ nested = [] }) => nested.map(({ id }) => id)));
  const openClawsTools = new Set(input.tools?.map(toolNameOf));
  for (const call of calls.filter(({ id, args }) => args !== undefined && isOfScript(id) && !known.has(id))) {
    const bare = call.name.replace(/^openclaw(?:_direct)?/, '');
    const { result, error } = call.ending ?? { error: NEVER_ENDED };
    const inner = { id: call.id, name: openClawsTools.has(bare) ? bare : call.name, args: argsOf(call) };
    const script = results.find(({ nested, at = 0 }) => nested && at >= call.beganAt);
    script?.nested?.push({ ...inner, result: result ?? error, isError: error !== undefined });
  }
  const beganAt = ({ id }: NestedCall): number => hooked.get(id)?.beganAt ?? 0;
  for (const { nested = [] } of results) {
    nested.sort((a, b) => beganAt(a) - beganAt(b));
    for (const inner of nested) {
      const call = hooked.get(inner.id);
      if (call?.args !== undefined) inner.args = argsOf(call);
    }
  }
  for (const { output, results: own } of turns.flatMap(({ steps }) => steps)) {
    for (const { id, name, arguments: asked } of requestedCalls(output)) {
      const ran = openClawsTools.has(name) ? hooked.get(id)?.ending?.params : undefined;
      const result = own.find(({ message }) => message.toolCallId === id);
      if (result && ran && canonicalJson(ran) !== canonicalJson(asked)) result.executedArgs = ran;
    }
  }
}

/**
 * On OpenAI's own endpoints, OpenClaw adds the agent's persona and skills to each request behind Codex's back. The hook
 * has that text after the part that Codex was given.
 */
function unseenByCodex(conversation: Conversation, given = ''): string {
  const lines = given.split('\n');
  const start = lines.findIndex((line) => line.trim() !== '' && !conversation.wasTold(line));
  return start < 0 ? '' : lines.slice(start).join('\n');
}

/** The hook lists the tools that this sender has. The thread lists those of any sender, and says which are deferred. */
function toolsOfSender(hooked: unknown[] | undefined, ofThread: unknown[] = []): unknown[] | undefined {
  const deferred = new Set(ofThread.filter((tool) => recordOf(tool).deferLoading).map(toolNameOf));
  return hooked?.map((tool) => (deferred.has(toolNameOf(tool)) ? { ...recordOf(tool), deferLoading: true } : tool));
}

/** Codex reads `AGENTS.md` when it loads a thread, and not again while that stays loaded. */
async function hasStaleInstructions(
  { projectInstructions: seen }: Conversation,
  reported: ReportedTurn,
): Promise<boolean> {
  const { workspaceDir } = reported.context;
  if (!seen || seen.at >= reported.startedAt || workspaceDir === undefined) return false;
  const path = join(workspaceDir, 'AGENTS.md');
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile() || file.mtimeMs <= seen.at || file.mtimeMs >= reported.startedAt) return false;
  if (file.size > MAX_INSTRUCTIONS_BYTES) return true;
  const text = (await readFile(path, 'utf8')).trim();
  return text !== '' && !seen.text.replace(/\s+<\/INSTRUCTIONS>/, '</INSTRUCTIONS>').includes(`${text}</INSTRUCTIONS>`);
}

/** Opens only the thread's own file, those of its sub-agents, and the workspace's `AGENTS.md` if that has changed. */
export const readCodex: TurnReader = async (reported) => {
  const { input, succeeded, transcript: { folder, sessionId } = {} } = reported;
  if (folder === undefined || sessionId === undefined) return { missing: NO_THREAD };
  const thread = await readThread(folder, sessionId, reported, succeeded ? WAIT_MS.afterSuccess : WAIT_MS.afterFailure);
  if (!thread) return { missing: NO_FILE };
  const { turns, conversation, isDamaged } = thread;
  const [first] = turns;
  const read = turns.flatMap((turn) => turn.steps);
  const hasOutput = read.some(({ output }) => (output.content as unknown[]).length > 0);
  const wasAnswered = (reported.output?.assistantTexts.length ?? 0) + reported.calls.length > 0;
  if (!first || read.length === 0 || (wasAnswered && !hasOutput) || (succeeded && !turns.at(-1)?.isOver))
    return { missing: NOT_UNDERSTOOD };

  const own = read[0]?.systemPrompt;
  const systemPrompt = [own, unseenByCodex(conversation, input.systemPrompt)].filter(Boolean).join('\n\n');
  const tools = toolsOfSender(input.tools, read[0]?.tools);
  const steps = read.map((step): RuntimeStep => ({ ...step, systemPrompt, tools }));
  const notices = [
    ...turns.flatMap((turn) => turn.notices),
    own === undefined && NO_PROMPT,
    isDamaged && DAMAGED,
    (await hasStaleInstructions(conversation, reported)) && STALE,
  ].filter((notice) => notice !== false);
  const turn = { ...first, steps, notices };
  const subagents = await subagentsOf(folder, turns, reported);
  addHookedCalls([turn, ...subagents], reported);
  return { turn, subagents };
};
