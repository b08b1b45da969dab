/** How every front end words a problem. */

export const shortProblemId = (id: string): string => id.replace(/^problem-/, '');

export const HARM_NAMES = { MISLEADS: 'Misleads', FAILS: 'Fails', DEGRADES: 'Degrades', WASTES: 'Wastes' } as const;

export const TREND_NAMES = {
  NEW: 'new this week',
  RISING: 'rising',
  STEADY: 'steady',
  FALLING: 'falling',
  QUIET: 'not seen this week',
} as const;

export const agentName = ({ agentId, gateway }: { agentId?: string | null; gateway?: string | null }): string =>
  [agentId, gateway].filter(Boolean).join(' on ');
