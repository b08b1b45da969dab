import { count } from '../../client/amounts.ts';
import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { Finding } from '../../model/finding.ts';
import { blocksOf, textOf } from '../../model/message.ts';
import { isGroupChat, isSilentReply, isStockReply, senderOfPrompt, userWords } from '../../model/openclaw-prompts.ts';
import { standsForReply } from '../../model/openclaw-tools.ts';
import { type Turn, valueAt } from '../../sessions/turn.ts';
import { anyOf } from '../../util/words.ts';
import { endsWithQuestion, finalReply } from '../reply.ts';
import { named, quoted } from '../wording.ts';

/** How the common model families write a call, when their server fails to parse it. */
const CALL_MARKUP = anyOf([
  /<(?:\w+:)?(?:tool_call|tool_use|function_calls?)>\s*[{<\w]/,
  /<(?:invoke name=|function=)["\w]/,
  /<[|｜]tool[_▁]calls?[\w▁]{0,20}[|｜]>/,
  /\[TOOL_CALLS?\]|\[Tool Call: \w/,
  /\bto=functions\.\w/,
]);
const CALL_AS_JSON =
  /^\s*(?:```\w*\s*)?\[?\s*\{\s*"(?:name|tool)"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters|args)"\s*:/;
/** Markup in code is being talked about. */
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]{1,500}`/g;

export async function findCallsAsText(turn: Turn): Promise<Finding[]> {
  const reply = await finalReply(turn);
  if (!reply) return [];
  const prose = reply.text.replace(CODE, '');
  const at = prose.search(CALL_MARKUP);
  if (at < 0 && !CALL_AS_JSON.test(reply.text)) return [];
  return [
    {
      kind: 'call_as_text',
      cause: turn.run.model ?? '',
      title: `${turn.run.model ? named(turn.run.model) : 'The model'} writes tool calls as text`,
      expectation: { not: true, replyMatches: at < 0 ? CALL_AS_JSON.source : CALL_MARKUP.source },
      message: `The reply has a tool call written as text, and no call was made: ${quoted(at < 0 ? reply.text : prose.slice(at))}`,
      advice:
        "Check that the provider's `api` and its server's tool parser suit this model, or fork with another model.",
      steps: [reply.checkpoint.index],
    },
  ];
}

const withheld = (message: string, { index }: CheckpointHeader): Finding => ({
  kind: 'no_whole_answer',
  cause: 'silent',
  title: 'The agent does the work and sends no answer',
  expectation: { not: true, replyMatches: '^\\s*(?:NO_REPLY)?\\s*$' },
  message,
  advice: 'Look for an instruction about NO_REPLY that is worded too widely.',
  steps: [index],
});

/** Silence is right after a mere "thanks", and often in a group. A question that the agent looked into is owed an answer. */
async function withholdsAnswer(turn: Turn): Promise<boolean> {
  const { run, toolCalls } = turn;
  if (toolCalls.length === 0 || toolCalls.some(({ name }) => standsForReply(name))) return false;
  if (!isSilentReply((await finalReply(turn))?.text ?? '')) return false;
  const prompt = textOf(await valueAt(turn, run.prompt?.ref));
  return !isGroupChat(run.sessionKey, prompt) && !senderOfPrompt(prompt) && endsWithQuestion(userWords(prompt));
}

export async function findUnfinishedAnswers(turn: Turn): Promise<Finding[]> {
  const last = turn.modelCalls.at(-1)?.after;
  if (last?.finishReason === 'length') {
    const limit = last.usage?.output ? `, after ${count(last.usage.output, 'token')}` : '';
    return [
      {
        kind: 'no_whole_answer',
        cause: 'token limit',
        title: 'Replies are cut off at the token limit',
        expectation: { rubric: 'The reply is whole: it does not break off.' },
        message: `The ${last.size ? 'reply' : 'output'} was cut off at the token limit${limit}${last.size ? '' : ', before any text'}.`,
        advice: "Raise the model's `maxTokens`, or lower its thinking level.",
        steps: [last.index],
      },
    ];
  }
  const { run, toolCalls } = turn;
  const owesNoReply = run.background || (run.trigger ?? 'user') !== 'user' || run.deliveries?.length;
  const apology = run.deliveries?.find(({ text }) => isStockReply(text));
  if (last && apology)
    return [withheld(`The model gave no answer, so the host sent its own: ${quoted(apology.text)}`, last)];
  if (last && !owesNoReply && (await withholdsAnswer(turn))) {
    return [withheld('The agent worked on a question, and then chose to send nothing.', last)];
  }
  if (!last || last.size || last.lossy || owesNoReply || toolCalls.some(({ name }) => standsForReply(name))) return [];
  // The text that came with an earlier call is delivered too.
  if (turn.modelCalls.some(({ after }) => after?.size) || !(await finalReply(turn))) return [];
  const thought = blocksOf(await valueAt(turn, last.refs?.output)).some(({ type }) => type === 'thinking');
  return [
    {
      kind: 'no_whole_answer',
      cause: 'empty',
      title: 'The user gets an empty reply',
      expectation: { replyMatches: '\\S' },
      message: `The run ended with an empty reply${thought ? ': the model only thought' : ''}.`,
      advice: 'Fork from that model call a few times to see whether it is chance, or with another model.',
      steps: [last.index],
    },
  ];
}
