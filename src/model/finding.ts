export const FINDING_KINDS = [
  'loop',
  'failure_passed_over',
  'call_as_text',
  'sent_twice',
  'no_whole_answer',
  'broken_by_change',
  'context_lost',
  'cache_rewritten',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** A hint that something went wrong in a run, worked out from its recording with no model. */
export interface Finding {
  kind: FindingKind;
  /** One plain sentence or two. It can quote recorded text. */
  message: string;
  /** What to try. */
  advice: string;
  /** The indexes of the checkpoints that show it. The first is the one to look at. */
  steps: number[];
}
