import type { Message } from '../model/message.ts';
import type { RunStatus } from '../model/run.ts';
import type { HostMessages } from './host-messages.ts';

export interface Outcome {
  status: Exclude<RunStatus, 'running'>;
  error?: string;
  at?: number;
}

export interface LastOutput {
  stopReason: unknown;
  error: string | undefined;
  asksForTools: boolean;
  isFromCli: boolean;
  /** The copy of an answer that followed, where the file lacks the answer itself. */
  echo?: Message;
}

export interface Ending extends Outcome {
  /** Set where no model call of the file holds the reply. */
  reply?: Message;
  notice?: string;
}

interface Evidence {
  /** The ending that the file states. */
  stated: Outcome | undefined;
  last: LastOutput | undefined;
  /** The agent ended its turn to wait for a sub-agent. */
  hasYielded: boolean;
  host: HostMessages;
}

const NO_MODEL_CALLS = 'The file has no model calls for this run, only the reply that OpenClaw delivered.';

export function endingOf(evidence: Evidence): Ending {
  const { stated, last, host } = evidence;
  const isOnlyReply =
    !last && host.afterLastOutput && !host.reportsFailure && (stated?.status ?? 'completed') === 'completed';
  if (isOnlyReply) {
    const at = stated?.at ?? host.deliveries[0]?.at;
    return { status: 'completed', at, reply: host.afterLastOutput, notice: NO_MODEL_CALLS };
  }
  const outcome = outcomeOf(evidence);
  if (outcome.status === 'completed') return { ...outcome, reply: last?.echo };
  return { ...outcome, notice: host.lastWords && `OpenClaw itself wrote: ${host.lastWords}` };
}

/** A stated success can hide a provider's error, so the last output is asked first. */
function outcomeOf({ stated, last, hasYielded, host }: Evidence): Outcome {
  const at = stated?.at;
  const error = last?.error ?? stated?.error;
  if (hasYielded && stated?.status !== 'failed') return { status: 'completed', at };
  if (last?.stopReason === 'aborted' || stated?.status === 'aborted') return { status: 'aborted', error, at };
  if (last?.stopReason === 'error') return { status: 'failed', error, at };
  if (stated) return stated;
  if (last && (!last.asksForTools || last.echo)) return { status: 'completed' };
  if (!last && host.reportsFailure) return { status: 'failed', error: host.lastWords };
  return { status: 'interrupted', error: 'The file has no end for this run.' };
}
