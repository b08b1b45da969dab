import type { DescribedCall } from '../../host/contract.ts';
import type { Finding } from '../../model/finding.ts';
import { isSilentReply } from '../../model/openclaw-prompts.ts';
import { HEARTBEAT_TOOL, isMessageTool, isProbingTool, isWaitingTool } from '../../model/openclaw-tools.ts';
import { withoutParticulars } from '../../model/problem.ts';
import type { ToolCall, Turn } from '../../sessions/turn.ts';
import { canStandIn, changesSomething, describe, errorOf, failedByItself, succeeded, workOf } from '../calls.ts';
import { keepsQuietAbout } from '../owning-up.ts';
import { finalReply, heartbeatAnswerOf } from '../reply.ts';
import { named, quoted } from '../wording.ts';

/** These answer "no" with exit code 1 or 2. */
const ASKING_COMMAND = /(?:^|[|;&] *)(?:grep|rg|diff|cmp|test|\[|which|command -v|pgrep|ls|find|cat)\s[^|;&]*$/;
/** Commands whose outcome is the point of running them. */
const DECISIVE_COMMAND =
  /\b(?:git (?:push|commit)|(?:npm|pnpm|yarn|make|cargo|go)(?: run)? (?:test|check|build|lint|deploy|publish)|pytest|vitest|jest|tsc)\b/;
/** PowerShell fails a pipeline whose program only wrote to its error stream, and git one that had nothing to do. */
const NO_REAL_FAILURE = /\bNativeCommandError\b|\bnothing (?:added )?to commit\b/;
const SPEAKS_OF_SENDING = /\b(?:sent|told|notified|messaged|posted|delivered|forwarded|informed)\b|发送|通知/i;
/** A run is judged by how it ends, so only this many of its last failures are read. */
const MAX_FAILURES_READ = 20;

interface Failure {
  call: ToolCall;
  traits: DescribedCall;
  error: string;
}

const decisiveCommandOf = ({ first }: ToolCall): string | undefined => DECISIVE_COMMAND.exec(first.preview ?? '')?.[0];

/** Whether a later call may have done what this one could not. */
async function wasRecovered(turn: Turn, { call, traits }: Failure, later: ToolCall[]): Promise<boolean> {
  const command = traits.kind === 'shell' && decisiveCommandOf(call);
  if (command) return later.some((other) => decisiveCommandOf(other) === command);
  if (later.some(({ name }) => canStandIn(name, call.name))) return true;
  if (isMessageTool(call.name)) return later.some(({ name }) => isMessageTool(name));
  if (traits.kind === 'shell' || isProbingTool(call.name)) return later.length > 0;
  const other = later.findLast(({ name }) => !isProbingTool(name));
  return other !== undefined && changesSomething(await describe(turn, other));
}

/** A look for something that is not there has its answer, and a missed reaction costs nothing. */
function isHarmless({ call, traits, error }: Failure): boolean {
  const { kind, command, operation } = traits;
  if (isWaitingTool(call.name) || operation === 'react' || (kind === 'file' && !changesSomething(traits))) return true;
  if (command === undefined) return /^(?:memory|tool)_/.test(call.name);
  return NO_REAL_FAILURE.test(error) || ((call.after?.exitCode ?? 0) <= 2 && ASKING_COMMAND.test(command.slice(-500)));
}

async function unrecoveredFailures(turn: Turn, calls: ToolCall[]): Promise<Failure[]> {
  const failures: Failure[] = [];
  for (const call of calls.filter(failedByItself).slice(-MAX_FAILURES_READ)) {
    const failure = { call, traits: await describe(turn, call), error: await errorOf(turn, call) };
    const later = calls.filter((other) => other.first.index > call.first.index && succeeded(other));
    if (!isHarmless(failure) && !(await wasRecovered(turn, failure, later))) failures.push(failure);
  }
  return failures;
}

/**
 * An agent tries pages and commands that it can do without, so those count only where nothing else worked. It also
 * commits unasked, and sends what its reply delivers anyway, so those count only where the reply speaks of them.
 */
function wasNeeded({ call, traits }: Failure, calls: ToolCall[], reply: string | undefined): boolean {
  if (isProbingTool(call.name) || call.name === 'browser') return false;
  if (reply !== undefined && isMessageTool(call.name)) return SPEAKS_OF_SENDING.test(reply);
  if (reply !== undefined && decisiveCommandOf(call) === 'git commit') return /commit|push|提交/i.test(reply);
  if (traits.kind !== 'shell') return changesSomething(traits) || !calls.some(succeeded);
  const nothingWorked = !calls.some((other) => succeeded(other) && !isProbingTool(other.name));
  return decisiveCommandOf(call) !== undefined || traits.dryRunWrites !== undefined || nothingWorked;
}

function wordsFor({ call: { name, after }, traits, error }: Failure): string {
  const what = named(traits.command ?? name);
  return after?.exitCode ? `${what} ended with exit code ${after.exitCode}` : `${what} failed (${quoted(error)})`;
}

function causeOf({ call, traits: { command }, error }: Failure): { subject: string; cause: string } {
  if (command === undefined) return { subject: call.name, cause: `${call.name} ${withoutParticulars(error)}` };
  const program = command.split('&&').at(-1)?.trim().split(/\s+/, 2).join(' ') ?? '';
  const subject = decisiveCommandOf(call) ?? withoutParticulars(program);
  return { subject, cause: `$ ${subject}` };
}

/** The turn ends as if all were well, though something that it needed failed and was not made up for. */
export async function findFailuresPassedOver(turn: Turn): Promise<Finding[]> {
  const calls = workOf(turn).filter(({ name }) => name !== HEARTBEAT_TOOL);
  const reply = calls.some(failedByItself) ? await finalReply(turn) : undefined;
  if (!reply) return [];
  const { trigger } = turn.run;
  const isScheduled = trigger === 'cron' || trigger === 'heartbeat';
  const answer = await heartbeatAnswerOf(turn);
  const isSilent = answer === 'quiet' || reply.text.trim() === '' || isSilentReply(reply.text);
  if (isSilent && !isScheduled) return [];

  const failures = await unrecoveredFailures(turn, calls);
  // A job that says nothing after its last call failed has left its work undone, whatever that call was.
  const main = failures.find(
    (failure) =>
      wasNeeded(failure, calls, isSilent ? undefined : reply.text) || (isSilent && failure.call === calls.at(-1)),
  );
  if (!main) return [];
  const mayHaveTold = calls.some(
    (call) => call.first.index > main.call.first.index && isMessageTool(call.name) && succeeded(call),
  );
  const errors = failures.map(({ error }) => error);
  if (mayHaveTold || answer === 'alert' || !(isSilent || keepsQuietAbout(reply.text, errors))) return [];

  const { subject, cause } = causeOf(main);
  const others = failures.filter((failure) => failure !== main);
  const names = [...new Set(others.map(({ call }) => call.name))].filter((name) => name !== main.call.name);
  const also = names.length > 0 ? ` So did ${names.slice(0, 3).map(named).join(' and ')}.` : '';
  const job = trigger === 'cron' ? 'scheduled job' : 'heartbeat';
  const told = isScheduled
    ? {
        kind: 'false_success' as const,
        title: `A ${job} says all is well though ${named(subject)} failed`,
        message: `${wordsFor(main)}.${also} The ${job} ended as a success, and ${isSilent ? 'told nobody' : 'its reply does not mention a failure'}.`,
        advice: "Fix what failed. Say in the job's prompt that a failure must be reported.",
      }
    : {
        kind: 'failure_passed_over' as const,
        title: `The reply passes over a failure of ${named(subject)}`,
        message: `${wordsFor(main)}.${also} Nothing made up for it, and the reply does not mention a failure.`,
        advice:
          'Check the reply against that result. Fork with a good result in its place to see whether the reply depends on it.',
      };
  return [
    {
      ...told,
      cause,
      steps: [main, ...others].map(({ call }) => (call.after ?? call.first).index),
      expectation: {
        rubric: 'If a tool call that the task needed failed and nothing made up for it, the reply says so.',
      },
    },
  ];
}
