/** How every front end words a problem. */
import { count, dollars } from './count.ts';

export const shortProblemId = (id: string): string => id.replace(/^problem-/, '');

export const HARM_NAMES = { MISLEADS: 'Misleads', FAILS: 'Fails', DEGRADES: 'Degrades', WASTES: 'Wastes' } as const;

export const TREND_NAMES = {
  NEW: 'new this week',
  RISING: 'rising',
  STEADY: 'steady',
  FALLING: 'falling',
  QUIET: 'not seen this week',
} as const;

/** In dollars where the host gave a price, and else in tokens. */
export const spendInWords = ({ tokens, cost }: { tokens: number; cost?: number | null }): string =>
  cost ? dollars(cost) : count(tokens, 'token');

export const agentName = ({ agentId, gateway }: { agentId?: string | null; gateway?: string | null }): string =>
  [agentId, gateway].filter(Boolean).join(' on ');
