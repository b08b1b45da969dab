import { NOTHING, OUTSIDE } from '../../host/effects.ts';
import { matchesPattern } from '../../model/patterns.ts';
import type { Describe } from '../decide/known-call.ts';
import { type Answerer, type Question, reuseOf, runOf } from './answer.ts';

/** A tool whose name does not tell what it does is taken to read, once the user has allowed it by that very name. */
export function withLookups(describe: Describe, lookups: readonly string[] = []): Describe {
  return (toolName, args) => {
    const call = describe(toolName, args);
    if (call.allowedBy !== 'name' || !lookups.includes(toolName)) return call;
    return { ...call, kind: 'lookup', reads: OUTSIDE, writes: NOTHING, allowedBy: 'pattern' };
  };
}

/** For a tool that only reads the workspace, but cannot be pointed at a private copy. */
export const fromFiles: Answerer = async ({ call, files }) =>
  files && call.resultFrom ? reuseOf({ result: await call.resultFrom(files) }, 'from_files') : undefined;

/** The host answers a question about its tools by itself, so an isolated fork may ask one unless it is to look up nothing. */
function isAllowed({ call, rule, lookups }: Question): boolean {
  if (call.allowedBy !== 'pattern') return false;
  if (lookups?.some((pattern) => matchesPattern(pattern, call.toolName))) return true;
  return (
    call.readsCatalogue === true && rule.policy === 'isolate' && rule.onMiss === 'approximate' && lookups?.length !== 0
  );
}

/** The real tool is called, if the user has allowed that. No pattern and no name allows a known effect. */
export const lookUp: Answerer = (question) => {
  const { call, ledger } = question;
  if (!isAllowed(question)) return undefined;
  const answer = runOf(question, 'looked_up', 'look_up');
  return answer.action === 'look_up' ? { ...answer, ...ledger.doubtsAboutToday(call) } : answer;
};
