import type { RunFacts } from '../model/run.ts';

/** The options that keep agents and sessions out of the store. */
export interface Exclusions {
  excludeAgents: readonly string[];
  /** Session keys, in which `*` stands for any text. */
  excludeSessions: readonly string[];
}

export type IsExcluded = (run: Pick<RunFacts, 'agentId' | 'sessionKey'>) => boolean;

/** Not `matchesPattern`, where `\*` is a star: a key can hold a backslash, and `DOMAIN\*` must exclude all under it. */
const globToRegExp = (glob: string): RegExp => new RegExp(`^${glob.split('*').map(RegExp.escape).join('.*')}$`, 's');

export function exclusionTest({ excludeAgents, excludeSessions }: Exclusions): IsExcluded {
  const patterns = excludeSessions.map(globToRegExp);
  return ({ agentId, sessionKey }) =>
    (agentId !== undefined && excludeAgents.includes(agentId)) ||
    (sessionKey !== undefined && patterns.some((pattern) => pattern.test(sessionKey)));
}
