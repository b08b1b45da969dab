import { type CheckpointHeader, hasFailed } from '../model/checkpoint.ts';
import { recordOf } from '../model/json.ts';
import { textOf } from '../model/message.ts';
import { isSilentReply } from '../model/openclaw-prompts.ts';
import { isMessageTool } from '../model/openclaw-tools.ts';
import { compactionsOf } from './compactions.ts';
import { type ModelCall, type ToolCall, type Turn, valueAt } from './turn.ts';

/** Calls that followed each other, for one tool. */
export interface ToolUse {
  name: string;
  count: number;
  failed: number;
  /** The first that failed, or else the first. */
  checkpoint: CheckpointHeader;
}

/** One thing that the agent did in answer to a message. */
export interface Response {
  kind: 'said' | 'silent' | 'sent' | 'called';
  checkpoint: CheckpointHeader;
  size: number;
  /** Read only when it is asked for. */
  text(): Promise<string>;
  tools: ToolUse[];
}

const withText = (kind: Response['kind'], checkpoint: CheckpointHeader, text: string): Response => ({
  kind,
  checkpoint,
  size: text.length,
  text: async () => text,
  tools: [],
});

function saidIn(turn: Turn, { after }: ModelCall): Response | undefined {
  const { preview = '', size = 0, refs } = after ?? {};
  if (!after || preview.trim() === '') return undefined;
  const kind = isSilentReply(preview) ? 'silent' : 'said';
  return { kind, checkpoint: after, size, text: async () => textOf(await valueAt(turn, refs?.output)), tools: [] };
}

async function sentBy(turn: Turn, { name, first, after }: ToolCall): Promise<Response | undefined> {
  if (!isMessageTool(name) || !after || hasFailed(after)) return undefined;
  const args = await valueAt(turn, first.refs?.args);
  const { action = 'send', message } = recordOf(args);
  return action === 'send' && typeof message === 'string' ? withText('sent', first, message) : undefined;
}

function addCall({ tools }: Response, { name, first, after }: ToolCall): void {
  let use = tools.find((known) => known.name === name);
  if (!use) {
    use = { name, count: 0, failed: 0, checkpoint: first };
    tools.push(use);
  }
  use.count += 1;
  if (!hasFailed(after)) return;
  if (use.failed === 0) use.checkpoint = first;
  use.failed += 1;
}

/** What the host sent by itself, such as an apology. Its other deliveries repeat what the agent said. */
async function ownDeliveries({ run, checkpoints }: Turn, responses: readonly Response[]): Promise<Response[]> {
  if (!run.deliveries?.length) return [];
  const known = (await Promise.all(responses.map(({ text }) => text()))).join('\n');
  return run.deliveries.flatMap(({ text, afterIndex }) => {
    const checkpoint = checkpoints[Math.max(0, afterIndex)];
    return checkpoint && !known.includes(text.trim().replace(/…$/, '')) ? withText('sent', checkpoint, text) : [];
  });
}

/** The agent's side of a turn, in order. Calls with no words or compaction between them are one response. */
export async function responsesOf(turn: Turn): Promise<Response[]> {
  const compactedAt = new Set((await compactionsOf(turn)).map(({ checkpoint }) => checkpoint.index));
  const responses: Response[] = [];
  let calls: Response | undefined;
  for (const modelCall of turn.modelCalls) {
    const said = saidIn(turn, modelCall);
    if (said) responses.push(said);
    if (said || compactedAt.has(modelCall.first.index)) calls = undefined;
    for (const call of modelCall.calls) {
      const sent = await sentBy(turn, call);
      if (sent) {
        responses.push(sent);
        calls = undefined;
        continue;
      }
      if (!calls) {
        calls = withText('called', call.first, '');
        responses.push(calls);
      }
      addCall(calls, call);
    }
  }
  const all = [...responses, ...(await ownDeliveries(turn, responses))];
  return all.sort((a, b) => a.checkpoint.index - b.checkpoint.index);
}
