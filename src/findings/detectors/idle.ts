import { count } from '../../client/amounts.ts';
import type { Finding } from '../../model/finding.ts';
import { isSilentReply } from '../../model/openclaw-prompts.ts';
import { HEARTBEAT_TOOL, isProbingTool } from '../../model/openclaw-tools.ts';
import type { ToolCall, Turn } from '../../sessions/turn.ts';
import { spentBy } from '../../store/totals.ts';
import { hasAllCalls } from '../calls.ts';
import { finalReply, heartbeatAnswerOf } from '../reply.ts';

/** Every heartbeat may read its list, and answer. */
const isRoutine = ({ name, first }: ToolCall): boolean =>
  name === HEARTBEAT_TOOL || (isProbingTool(name) && /\bHEARTBEAT\.md"/.test(first.preview ?? ''));

export async function findIdleHeartbeat(turn: Turn): Promise<Finding[]> {
  const { run, toolCalls } = turn;
  if (run.trigger !== 'heartbeat' || run.fork || run.status !== 'completed') return [];
  if (!hasAllCalls(turn) || !toolCalls.every(isRoutine)) return [];
  const answer = await heartbeatAnswerOf(turn);
  if (answer ? answer === 'alert' : !isSilentReply((await finalReply(turn))?.text ?? '')) return [];
  const { total: tokens, cost } = spentBy(run);
  return [
    {
      kind: 'idle_heartbeat',
      cause: '',
      title: 'Heartbeats call the model and find nothing to do',
      wasted: { tokens, ...(cost && { cost }) },
      message: `The heartbeat found nothing to do${tokens > 0 ? `, and used ${count(tokens, 'token')}` : ''}.`,
      advice:
        'Under `heartbeat`, lengthen `every`, name a cheaper `model`, or set `isolatedSession` and `lightContext`.',
      steps: turn.modelCalls.slice(-1).map(({ after, first }) => (after ?? first).index),
    },
  ];
}
