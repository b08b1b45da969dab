import { NOTHING, OUTSIDE } from '../../host/effects.ts';
import { matchesPattern } from '../../model/patterns.ts';
import type { Describe } from '../decide/known-call.ts';
import { type Answerer, runOf } from './answer.ts';

/** A tool whose name does not tell what it does is taken to read, once the user has allowed it by that very name. */
export function withLookups(describe: Describe, lookups: readonly string[] = []): Describe {
  return (toolName, args) => {
    const call = describe(toolName, args);
    if (call.allowedBy !== 'name' || !lookups.includes(toolName)) return call;
    return { ...call, kind: 'lookup', reads: OUTSIDE, writes: NOTHING, allowedBy: 'pattern' };
  };
}

/** The real tool is called, if the user has allowed that. No pattern and no name allows a known effect. */
export const lookUp: Answerer = (question) => {
  const { call, ledger, lookups = [] } = question;
  if (call.allowedBy !== 'pattern' || !lookups.some((pattern) => matchesPattern(pattern, call.toolName)))
    return undefined;
  const answer = runOf(question, 'looked_up', 'look_up');
  return answer.action === 'look_up' ? { ...answer, ...ledger.doubtsAboutToday(call) } : answer;
};
