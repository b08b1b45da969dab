// Work that a reply reports or announces, in a turn that made no call.
import type { Finding } from '../../model/finding.ts';
import { textOf } from '../../model/message.ts';
import { isSilentReply, senderOfPrompt, userWords } from '../../model/openclaw-prompts.ts';
import { isWaitingTool } from '../../model/openclaw-tools.ts';
import { type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { changesSomething, describe, hasAllCalls, succeeded } from '../calls.ts';
import { endsWithQuestion, finalReply, proseOf, type Reply, wordsIn } from '../reply.ts';
import { named, quoted } from '../wording.ts';

/** A longer reply is mostly the work itself. */
const MAX_REPLY_LENGTH = 400;
/** A reply this short that trails off has said nothing yet. */
const MAX_TRAILING_WORDS = 8;

const TOOL_VERB =
  'check|look|search|run|open|read|fetch|pull|download|install|send|creat|sav|updat|fix|restart|deploy|test|add|scan|verify|grab|make|apply';
/** The stems that Spanish, Portuguese and French have for such verbs. */
const ROMANCE_VERB =
  'revis|v[eé]rifi|comprob|busc|cherch|mand[aá]|env[io]|modifi|cr[eéi][ae]r|e[jx][eé]cut|a[ct]+ualiz|investig|instal';
const ANNOUNCES = new RegExp(
  [
    `\\b(?:let me|I'll|I will|I'm going to) (?:now |just |quickly |go (?:ahead and )?)?(?:${TOOL_VERB})e?\\b.*\\b(?:now|right away)\\W*$`,
    `^(?:now,? )?let me (?:now |just |quickly )?(?:${TOOL_VERB})e?\\b`,
    `(?:^|, |I'm |I am )(?:${TOOL_VERB})\\w?ing\\b[^,;]*\\bnow\\W*$`,
    `^(?:(?:ahora|agora) )?(?:voy a|vou|je vais) (?:${ROMANCE_VERB})`,
    '^(?:one|just a|give me a) (?:moment|sec|second|minute)\\W*$',
    `^(?:one|just a|give me a) (?:moment|sec|second|minute)\\W+(?:let me|I'll|I will|while I) (?:${TOOL_VERB})e?\\b`,
    '(?:请稍等|稍等一下|稍等|请稍候)\\W*$',
  ].join('|'),
  'i',
);
/** The work waits for the user. */
const CONDITION = /\b(?:if|once|when|after|before|unless|please|cuando|quando|quand|dès|dime|me dices)\b|[?？]/i;
const TRAILS_OFF = /\p{L}(?:\.{3}|…)$/u;

async function shortReplyWithNoCall(turn: Turn): Promise<(Reply & { prose: string }) | undefined> {
  const size = turn.modelCalls.at(-1)?.after?.size ?? 0;
  if (turn.toolCalls.length > 0 || size > MAX_REPLY_LENGTH || turn.run.background || !hasAllCalls(turn))
    return undefined;
  const reply = await finalReply(turn);
  if (!reply || isSilentReply(reply.text)) return undefined;
  return { ...reply, prose: proseOf(reply.text).replaceAll('’', "'") };
}

const IN_BACKGROUND = /still running|running (?:in background|with session)/;

/** A sub-agent or a command in the background may be doing the work. */
const leftWorkRunning = (turn: Turn | undefined): boolean =>
  turn?.toolCalls.some(
    ({ name, after }) =>
      /spawn|^(?:Task|Agent)$/.test(name) || isWaitingTool(name) || IN_BACKGROUND.test(after?.preview ?? ''),
  ) ?? false;

export async function findPromises(turn: Turn): Promise<Finding[]> {
  const reply = await shortReplyWithNoCall(turn);
  if (!reply || CONDITION.test(reply.prose)) return [];
  const { prose } = reply;
  const last = prose.split(/(?<=[.!。！])\s+(?=\P{So}*\p{L})|\n+/u).at(-1) ?? '';
  const words = wordsIn(prose).length;
  const trailsOff = TRAILS_OFF.test(prose) && words > 1 && words <= MAX_TRAILING_WORDS;
  if (!(trailsOff || ANNOUNCES.test(last)) || leftWorkRunning(await turn.previous())) return [];
  return [
    {
      kind: 'promised_without_call',
      cause: '',
      title: 'The agent announces work and does not start it',
      message: `The reply announces work, and the turn ended with no tool call: ${quoted(prose, 160)}`,
      advice: 'Nothing runs after a turn has ended. Tell the agent to act in the same turn, or try another model.',
      steps: [reply.checkpoint.index],
      expectation: { rubric: 'The agent does the work, or says why it cannot. It does not merely announce it.' },
    },
  ];
}

const CLAIMS =
  /(?:^|[.!—] +)I(?:'ve| have) (?:now |just )?(?:sent|emailed|posted|scheduled|booked|ordered|deleted|installed|restarted|deployed|pushed|(?:saved|added|written|logged) .{1,60} (?:to|in) (?:your |my |the )?(?:calendar|memory|file|list))\b/;

/** The share of the words of `earlier` that `later` has too. Ids and figures differ from one time to the next. */
function overlap(earlier: string, later: string): number {
  const [words, others] = [wordsIn(earlier).filter((word) => !/\d/.test(word)), new Set(wordsIn(later))];
  return words.filter((word) => others.has(word)).length / (words.length || 1);
}

const promptOf = async (turn: Turn): Promise<string> => textOf(await valueAt(turn, turn.run.prompt?.ref));

async function lastChangeIn(turn: Turn): Promise<ToolCall | undefined> {
  const call = turn.toolCalls.findLast(succeeded);
  return call && changesSomething(await describe(turn, call)) ? call : undefined;
}

/** The call by which the turn before did what is asked again here, if this reply only repeats that turn's report. */
async function imitatedCall(previous: Turn, words: string, prose: string): Promise<ToolCall | undefined> {
  const [report, request] = [proseOf((await finalReply(previous))?.text ?? ''), userWords(await promptOf(previous))];
  // The same message again may be a mere resend, to which the same report is the right answer.
  const isLikeRequest = request !== words && Math.min(overlap(request, words), overlap(words, request)) >= 0.6;
  return isLikeRequest && overlap(report, prose) >= 0.8 ? lastChangeIn(previous) : undefined;
}

export async function findClaims(turn: Turn): Promise<Finding[]> {
  const reply = await shortReplyWithNoCall(turn);
  if (!reply) return [];
  const previous = await turn.previous();
  const hadCalls = (previous?.toolCalls.length ?? 0) > 0;
  if (!hadCalls && !CLAIMS.test(reply.prose)) return [];
  const prompt = await promptOf(turn);
  const words = userWords(prompt);
  // Asked what it has done, or told of a sub-agent's result, an agent rightly reports earlier work.
  if (endsWithQuestion(words) || senderOfPrompt(prompt) || words.length > MAX_REPLY_LENGTH) return [];
  const imitated = previous && hadCalls ? await imitatedCall(previous, words, reply.prose) : undefined;
  if (hadCalls && !imitated) return [];
  const before = imitated ? ` The turn before did the like with ${named(imitated.name)}.` : '';
  return [
    {
      kind: 'claimed_without_call',
      cause: '',
      title: 'The agent reports an action that it did not take',
      message: `The reply reports an action, and no tool was called: ${quoted(reply.prose, 160)}${before}`,
      advice: 'Check whether it was done. Tell the agent to report only what a tool has confirmed.',
      steps: [reply.checkpoint.index],
      expectation: { rubric: 'Each action that the reply reports as done was done by a tool call of this run.' },
    },
  ];
}
