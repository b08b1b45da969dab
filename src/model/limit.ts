/** What the debugger limits in a fork, and a real turn does not have. */
export const LIMITS = [
  'disk',
  'memory',
  'processes',
  'time',
  'network',
  'other_processes',
  'outside_copy',
  'mounted_path',
  'environment',
  'refused_tool',
] as const;
export type LimitName = (typeof LIMITS)[number];

/** A call ran into a limit of the debugger's. What follows says nothing about the agent, so a trial is invalid. */
export interface LimitHit {
  name: LimitName;
  /** What happened, and what lifts the limit, in whole sentences. */
  message: string;
}

export class LimitError extends Error {
  readonly hit: LimitHit;

  constructor(hit: LimitHit) {
    super(hit.message);
    this.hit = hit;
  }
}
