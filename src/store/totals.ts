import { type CheckpointFields, hasFailed } from '../model/checkpoint.ts';
import type { DebugRun, RunTotals } from '../model/run.ts';
import { addUsage, NO_USAGE, readUsage, type Usage } from '../model/usage.ts';

const NO_TOTALS: RunTotals = Object.freeze({
  checkpoints: 0,
  modelCalls: 0,
  toolCalls: 0,
  failedToolCalls: 0,
  usage: NO_USAGE,
});

export function tally(totals: RunTotals | undefined, checkpoint: CheckpointFields): RunTotals {
  const next = { ...(totals ?? NO_TOTALS) };
  next.checkpoints += 1;
  if (checkpoint.boundary === 'before_model_call') next.modelCalls += 1;
  if (checkpoint.boundary === 'before_tool_call') next.toolCalls += 1;
  if (checkpoint.boundary === 'after_tool_call' && hasFailed(checkpoint)) next.failedToolCalls += 1;
  if (checkpoint.boundary === 'after_model_call') {
    const usage = readUsage(checkpoint.usage);
    if (checkpoint.origin !== 'LIVE') next.spent ??= next.usage;
    else if (next.spent) next.spent = addUsage(next.spent, usage);
    next.usage = addUsage(next.usage, usage);
  }
  return next;
}

export const spentBy = (run: DebugRun): Usage => run.totals?.spent ?? run.totals?.usage ?? NO_USAGE;
