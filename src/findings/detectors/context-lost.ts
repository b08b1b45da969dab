import { count } from '../../client/amounts.ts';
import type { Finding } from '../../model/finding.ts';
import { textOf } from '../../model/message.ts';
import { userWords } from '../../model/openclaw-prompts.ts';
import { cutFrom } from '../../model/openclaw-results.ts';
import { compactionsOf, droppedBy } from '../../sessions/compactions.ts';
import { type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { named, quoted } from '../wording.ts';

/** The host cuts a result down to 16,000 characters or more, unless the model's window is tiny. Shorter ones are not read. */
const MIN_CUT_RESULT_LENGTH = 7000;

export async function findCompactions(turn: Turn): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const compaction of await compactionsOf(turn)) {
    const { checkpoint, summary, tokensBefore } = compaction;
    const dropped = await droppedBy(turn, compaction);
    if (dropped.length === 0) continue;
    const words = userWords(textOf(dropped.find(({ role }) => role === 'user')));
    const size = tokensBefore ? ` at ${count(tokensBefore, 'token')}` : '';
    const among = words ? `, from ${quoted(words, 80)} on,` : '';
    findings.push({
      kind: 'context_lost',
      cause: 'compaction',
      title: 'Conversations outgrow the context and are compacted',
      message: `The conversation was compacted${size}: ${count(dropped.length, 'message')}${among} became this summary: ${quoted(summary, 160)}`,
      advice:
        'Check that the summary keeps what the user had asked for. Lasting instructions belong in a workspace file.',
      steps: [checkpoint.index],
    });
  }
  return findings;
}

export async function findCutResults(turn: Turn): Promise<Finding[]> {
  const cuts: { call: ToolCall; characters: number | undefined }[] = [];
  for (const call of turn.toolCalls) {
    if (call.parent || (call.after?.size ?? 0) < MIN_CUT_RESULT_LENGTH) continue;
    const cut = cutFrom(await valueAt(turn, call.after?.refs?.result));
    if (cut) cuts.push({ call, ...cut });
  }
  return [...Map.groupBy(cuts, ({ call }) => call.name)].map(([name, same]) => {
    const lost = same.reduce((sum, { characters = 0 }) => sum + characters, 0);
    const subject =
      same.length === 1 ? `A result of ${named(name)} was` : `${count(same.length, 'result')} of ${named(name)} were`;
    return {
      kind: 'context_lost',
      cause: `result ${name}`,
      title: `Results of ${named(name)} are cut before the model sees them`,
      message: `${subject} cut before reaching the model${lost > 0 ? `, by about ${count(lost, 'character')}` : ''}.`,
      advice: 'Have the tool give less at a time, or write its output to a file that the agent can search.',
      steps: same.map(({ call }) => (call.after ?? call.first).index),
    };
  });
}
