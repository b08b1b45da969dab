import { count } from '../../client/count.ts';
import type { Finding } from '../../model/finding.ts';
import { isSilentReply } from '../../model/openclaw-prompts.ts';
import type { Turn } from '../../sessions/turn.ts';
import { spentBy } from '../../store/totals.ts';
import { finalReply } from '../reply.ts';

export async function findIdleHeartbeat(turn: Turn): Promise<Finding[]> {
  const { run, toolCalls } = turn;
  if (run.trigger !== 'heartbeat' || run.fork || toolCalls.length > 0) return [];
  const reply = await finalReply(turn);
  if (!reply || !isSilentReply(reply.text)) return [];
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
      steps: [reply.checkpoint.index],
    },
  ];
}
