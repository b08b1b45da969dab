/** What the answers that trials got mean for an experiment's result. */
import { type Basis, describeStandIns, sumOfStandIns } from '../model/basis.ts';
import type { InvalidCause, Trial } from '../model/experiment.ts';
import { rateOf } from './statistics.ts';

/** These depend on what the agent did, so leaving such trials out biases the rate. A provider's failure does not. */
const BIASING_CAUSES: readonly (InvalidCause | undefined)[] = ['missed_result', 'stale_result', 'limit'];
const MAX_BIASING_SHARE = 1 / 3;
const MIN_TRIALS_TO_GIVE_UP = 5;

const biasing = (trials: readonly Trial[]): Trial[] =>
  trials.filter(({ invalidCause }) => BIASING_CAUSES.includes(invalidCause));

/** Whether the valid ones among these trials no longer stand for the agent. */
export const areBiased = (trials: readonly Trial[]): boolean =>
  biasing(trials).length > MAX_BIASING_SHARE * trials.length;

export interface UnansweredTool {
  toolName: string;
  trials: number;
  canLookUp: boolean;
}

/** The tools whose missed or stale results made trials invalid, the commonest first. */
export function unansweredTools(trials: readonly Trial[]): UnansweredTool[] {
  const calls = biasing(trials).flatMap(({ doubtfulCall }) => doubtfulCall ?? []);
  return [...Map.groupBy(calls, ({ toolName }) => toolName)]
    .map(([toolName, group]) => ({
      toolName,
      trials: group.length,
      canLookUp: group.some(({ canLookUp }) => canLookUp),
    }))
    .sort((a, b) => b.trials - a.trials);
}

function causeOfBias(trials: readonly Trial[]): string {
  const tools = unansweredTools(trials).map(({ toolName }) => toolName);
  return tools.length > 0 ? `for want of a true result of ${tools.join(', ')}` : "by a limit of the debugger's";
}

export const describeBias = (trials: readonly Trial[]): string =>
  `${biasing(trials).length} of ${trials.length} trials were invalid, ${causeOfBias(trials)}.`;

/** Why more such trials would be wasted, once that is beyond doubt. They are only some of an experiment's, so it gives no count. */
export function reasonToGiveUp(trials: readonly Trial[]): string | undefined {
  const count = biasing(trials).length;
  const share = rateOf({ passed: count, failed: trials.length - count });
  const isHopeless = count >= MIN_TRIALS_TO_GIVE_UP && share && share.low > MAX_BIASING_SHARE;
  return isHopeless ? `Too many trials were invalid, ${causeOfBias(trials)}.` : undefined;
}

export interface StandInTrials {
  basis: Basis;
  trials: number;
  tools: string[];
  caveat: string;
}

/** For each kind of answer that stood in for a recorded result: the valid trials that rest on one. */
export function standInsOf(trials: readonly Trial[]): StandInTrials[] {
  const valid = trials.filter(({ outcome }) => outcome !== 'invalid');
  const all = sumOfStandIns(valid.flatMap(({ standIns = [] }) => standIns));
  return [...Map.groupBy(all, ({ basis }) => basis)].map(([basis, alike]) => {
    const count = valid.filter(({ standIns }) => standIns?.some((each) => each.basis === basis)).length;
    const start = (kind: string): string =>
      `${count} of ${valid.length} valid trials ${count === 1 ? 'rests' : 'rest'} on ${kind} answers`;
    return {
      basis,
      trials: count,
      tools: alike.map(({ toolName }) => toolName),
      caveat: describeStandIns(alike, start).join(' '),
    };
  });
}
