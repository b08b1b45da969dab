/** The answers that the user chose: at a breakpoint, or by a policy. */

import { resultText } from '../../model/message.ts';
import { backgroundIdOf } from '../../model/openclaw-results.ts';
import { changedFiles } from '../decide/known-call.ts';
import { type Answer, type Answerer, type Question, refusal, reuseOf, runOf } from './answer.ts';
import { canDryRun } from './dry-run.ts';

const mockOf = ({ result, isError }: { result?: unknown; isError?: boolean }): Answer => ({
  basis: 'mocked',
  action: 'mock',
  ...(isError ? { result: resultText(result), isError } : { result }),
});

export const atBreakpoint: Answerer = ({ atPause = {} }) => {
  if (atPause.block !== undefined) return refusal('blocked', atPause.block);
  return atPause.result === undefined ? undefined : mockOf(atPause);
};

export const forbidden: Answerer = ({ rule, call }) =>
  rule.policy === 'forbid_replay'
    ? refusal('forbidden', `The tool "${call.toolName}" is forbidden in this replay (forbid_replay), and did not run.`)
    : undefined;

export const mocked: Answerer = ({ rule, recorded }) => rule.mock && { ...mockOf(rule.mock), match: recorded() };

export const executed: Answerer = (question) =>
  question.rule.policy === 're_execute' ? runOf(question, 'executed', 'execute') : undefined;

/** A private copy has no network, so a command that only talks to a service is better answered in any other way. */
function needsNoCopy(question: Question): boolean {
  const { call, recorded } = question;
  if (call.command === undefined || !call.reads.outside) return false;
  const { record, result, stale } = recorded() ?? {};
  const leftFiles = call.writes.files.length === 0 || (record?.batch !== undefined && !changedFiles(record.batch));
  return canDryRun(question) || (record !== undefined && leftFiles && !stale && backgroundIdOf(result) === undefined);
}

export const isolated: Answerer = (question) =>
  question.rule.policy === 'isolate' && question.canIsolate && !needsNoCopy(question)
    ? runOf(question, 'isolated', 'isolate')
    : undefined;

/** An effect whose recorded result is stale is left to a dry run, which claims no more than that the call was made. */
export const reused: Answerer = (question) => {
  const match = question.recorded();
  return match && !(match.stale && canDryRun(question)) ? reuseOf(match) : undefined;
};

/** For a call that no answerer takes. */
export function missed(question: Question): Answer {
  const { call, rule, ledger } = question;
  const nearest = ledger.nearestTo(call);
  // What was meant for the private copy never falls back to the real workspace.
  const staysOut = rule.policy === 'isolate' && (call.kind === 'file' || call.kind === 'shell');
  if (rule.onMiss === 'execute' && !staysOut) {
    return { ...runOf(question, 'executed', 'execute'), miss: { ...nearest, action: 'execute' } };
  }
  const reason = `No recorded result matches this call to "${call.toolName}", so it did not run: ${nearest.difference}.`;
  return { ...refusal('missed', reason), miss: { ...nearest, action: rule.onMiss === 'stop' ? 'stop' : 'error' } };
}
