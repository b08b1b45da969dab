/** The answers that the user chose: at a breakpoint, or by a policy. */
import { resultText } from '../../model/message.ts';
import { type Answer, type Answerer, type Question, refusal, reuseOf, runOf } from './answer.ts';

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

export const isolated: Answerer = (question) =>
  question.rule.policy === 'isolate' && question.canIsolate ? runOf(question, 'isolated', 'isolate') : undefined;

export const reused: Answerer = ({ recorded }) => {
  const match = recorded();
  return match && reuseOf(match);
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
