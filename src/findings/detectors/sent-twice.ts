import type { Finding } from '../../model/finding.ts';
import { recordOf } from '../../model/json.ts';
import { isMessageTool, isShellTool } from '../../model/openclaw-tools.ts';
import { type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { named, quoted, times } from '../wording.ts';

/** Nothing says which tools have effects, so this goes by the verbs of those for which twice is not the same as once. */
const EFFECT_TOOL =
  /(?:^|[_.-])(?:send|post|create|publish|spawn|pay|charge|submit|insert|append|add|reply)(?:$|[_.-])/i;
const EFFECT_COMMAND =
  /\b(?:sendmail|git commit|npm publish|gh \w+ (?:create|comment)|message send|-X ?POST)\b| -X ?POST\b|>>/;

const SAME_MESSAGE = {
  kind: 'sent_twice',
  cause: 'message',
  title: 'The same message goes out twice',
  advice:
    'If the agent sends its answer with the message tool, have it end the turn with NO_REPLY. ' +
    'Otherwise look at what it was told of the first delivery.',
  expectation: { rubric: 'No message is sent twice, whether by two calls or by a call and the reply.' },
} as const;

/** The channel may have been told twice, and the recording shows it as deliveries. */
function repeatedDeliveries({ run, toolCalls }: Turn): Finding[] {
  // Deliveries do not say where they went, and sends with other arguments may have gone to other people.
  const sends = toolCalls.filter(({ name, after }) => isMessageTool(name) && after && !after.isError);
  const groups = Map.groupBy(run.deliveries ?? [], ({ text }) => text.trim());
  const mayBeBroadcast = (amount: number): boolean =>
    new Set(sends.map(({ first }) => first.refs?.args)).size >= amount;
  return [...groups]
    .filter(([text, same]) => text !== '' && same.length > 1 && !mayBeBroadcast(same.length))
    .map(([text, same]) => ({
      ...SAME_MESSAGE,
      message: `The message ${quoted(text)} was delivered ${times(same.length)}.`,
      steps: same.map(({ afterIndex }) => Math.max(0, afterIndex)).reverse(),
    }));
}

const mayHaveEffect = ({ name }: ToolCall): boolean =>
  isMessageTool(name) || EFFECT_TOOL.test(name) || isShellTool(name);

async function describe(turn: Turn, same: ToolCall[]): Promise<Finding | undefined> {
  const [call] = same;
  if (!call) return undefined;
  const isMessage = isMessageTool(call.name);
  if (!isMessage && new Set(same.map(({ first }) => first.attempt)).size < 2) return undefined;
  const args = await valueAt(turn, call.first.refs?.args);
  const { action = 'send', message, command } = recordOf(args);
  const steps = same.map(({ first }) => first.index).reverse();
  if (isMessage) {
    if (action !== 'send' || typeof message !== 'string') return undefined;
    return {
      ...SAME_MESSAGE,
      message: `The message ${quoted(message)} was sent ${times(same.length)}.`,
      steps,
    };
  }
  if (isShellTool(call.name) && !(typeof command === 'string' && EFFECT_COMMAND.test(command))) return undefined;
  const what = named(typeof command === 'string' ? command : call.name);
  return {
    kind: 'sent_twice',
    cause: `effect ${call.name}`,
    title: `An effect of ${named(call.name)} is repeated after a retry`,
    message: `${what} succeeded ${times(same.length)} with the same arguments, in different attempts.`,
    advice:
      'Check whether it took effect twice. A retry or a compaction can hide from the model that it had done this.',
    steps,
  };
}

export async function findRepeatedEffects(turn: Turn): Promise<Finding[]> {
  const findings = repeatedDeliveries(turn);
  const wasDelivered = findings.length > 0;
  const succeeded = turn.toolCalls.filter(
    (call) => call.after && !call.after.isError && !call.after.exitCode && !call.first.lossy && mayHaveEffect(call),
  );
  for (const same of Map.groupBy(succeeded, ({ name, first }) => `${name} ${first.refs?.args}`).values()) {
    if (same.length < 2 || (wasDelivered && isMessageTool(same[0]?.name ?? ''))) continue;
    const finding = await describe(turn, same);
    if (finding) findings.push(finding);
  }
  return findings;
}
