import { count } from '../../client/amounts.ts';
import { modelRefOf } from '../../model/checkpoint.ts';
import type { Finding } from '../../model/finding.ts';
import { isBrokenOff, type Message, requestedCalls } from '../../model/message.ts';
import { withoutParticulars } from '../../model/problem.ts';
import type { ModelCall, Turn } from '../../sessions/turn.ts';
import { readMessages } from '../../store/reading.ts';
import { named, quoted } from '../wording.ts';

/** Errors that come and go whatever was sent. */
const PASSING_ERROR =
  /\b(?:429|5\d\d)\b|rate.?limit|overloaded|timed? ?out|network|connection|socket|terminated|aborted/i;
/** A provider's complaint about ids and their order. One about a call's name or arguments has none of these words. */
const PAIRING_ERROR =
  /(?:tool[_ ]?(?:use|call)|call)[_ .]?id|tool[_ ]?result|tool (?:messages?|output)|role '?tool|function[_ ]response/i;

const failed = ({ after }: ModelCall): boolean => after?.finishReason === 'error';
const answered = ({ after }: ModelCall): boolean => after !== undefined && !isBrokenOff(after.finishReason);
const modelOf = (call: ModelCall | undefined): string | undefined => call?.first.model && modelRefOf(call.first.model);

/** The run's first call failed, and was the session's first to that model. */
export async function findErrorAfterModelChange(turn: Turn): Promise<Finding[]> {
  const [call] = turn.modelCalls;
  const model = modelOf(call);
  if (!call?.after || !failed(call) || !model || PASSING_ERROR.test(call.after.error ?? '')) return [];
  if (turn.modelCalls.some((later) => answered(later) && modelOf(later) === model)) return [];
  const earlier = (await turn.previous())?.modelCalls ?? [];
  const earlierModel = modelOf(earlier.findLast(answered));
  if (!earlierModel || earlier.some((other) => modelOf(other) === model)) return [];
  const error = call.after.error ? `: ${quoted(call.after.error, 160)}` : '';
  return [
    {
      kind: 'broken_by_change',
      cause: `model ${model}`,
      title: `A session fails after a change to ${named(model)}`,
      expectation: { status: 'completed' },
      message: `The session's model changed from ${named(earlierModel)} to ${named(model)}, and its first call failed${error}.`,
      advice:
        "Fork this call with the earlier model. If that answers, check the new one's settings, or start a new session for it.",
      steps: [call.after.index],
    },
  ];
}

/** Providers wrap their sentence in JSON, some of them twice. This gives that sentence, after the status. */
function gistOf(error: string): string {
  const plain = error.slice(0, 2000).replace(/\\+n/g, ' ').replaceAll('\\', '');
  const sentence = /"(?:message|error)": ?"([^"{]{8,})/.exec(plain)?.[1];
  return sentence === undefined ? error : `${/\b[45]\d\d\b/.exec(plain)?.[0] ?? ''} ${sentence}`.trim();
}

/** The user sees the last error of a chain, or none, and it is the first that needs fixing. */
export async function findFallback({ run, modelCalls }: Turn): Promise<Finding[]> {
  const call = modelCalls.find(failed);
  const model = modelOf(call);
  const others = modelCalls.filter((later) => call && later.first.index > call.first.index && modelOf(later) !== model);
  const last = others.at(-1);
  const other = modelOf(last);
  if (!call?.after || !model || !last || !other) return [];
  const error = gistOf(call.after.error ?? 'no reason given');
  const outcome = answered(last) ? `${named(other)} answered in its place` : `${named(other)} was asked next, in vain`;
  return [
    {
      kind: 'model_fallback',
      cause: `${model} ${withoutParticulars(error)}`,
      title: `${named(model)} fails and another model is asked: ${quoted(withoutParticulars(error), 70)}`,
      message: `${named(model)} failed first (${quoted(error, 160)}), and ${outcome}.`,
      advice: 'Fix that first error. Until then each turn waits for it, and gets a model that you did not prefer.',
      steps: [call.after.index, (last.after ?? last.first).index],
      ...(run.status === 'failed' && { expectation: { status: 'completed' } }),
    },
  ];
}

/** What is wrong with the calls and results of a conversation, in words. */
function pairingFaults(messages: Message[]): string[] {
  let waiting: string[] = [];
  let [empty, unanswered, unasked] = [0, 0, 0];
  for (const message of messages) {
    if (message.role === 'toolResult') {
      const at = waiting.indexOf(String(message.toolCallId ?? ''));
      if (at < 0) unasked += 1;
      else waiting.splice(at, 1);
    } else if (message.role === 'assistant' || message.role === 'user') {
      unanswered += waiting.length;
      waiting = isBrokenOff(message.stopReason) ? [] : requestedCalls(message).map(({ id }) => id);
      empty += waiting.filter((id) => id.trim() === '').length;
    }
  }
  unanswered += waiting.length;
  return [
    ...(empty > 0 ? [`${count(empty, 'tool call')} with an empty id`] : []),
    ...(unanswered > 0 ? [`${count(unanswered, 'tool call')} with no result`] : []),
    ...(unasked > 0 ? [`${count(unasked, 'result')} with no call`] : []),
  ];
}

/** The host repairs most such faults before it sends a request, so they count only where a provider complained. */
export async function findUnpairedCalls({ modelCalls, content }: Turn): Promise<Finding[]> {
  const refused = modelCalls.find((call) => failed(call) && PAIRING_ERROR.test(call.after?.error ?? ''));
  if (!refused?.after) return [];
  const faults = pairingFaults((await readMessages(content, refused.before?.context)).map(({ message }) => message));
  if (faults.length === 0) return [];
  return [
    {
      kind: 'broken_by_change',
      cause: 'pairing',
      title: "The provider refuses a session's earlier tool calls",
      expectation: { status: 'completed' },
      message: `The provider refused a conversation that has ${faults.join(' and ')}: ${quoted(refused.after.error ?? '', 160)}.`,
      advice: 'Every later turn of this session sends the same conversation. Start a new session, or compact this one.',
      steps: [refused.after.index],
    },
  ];
}
