import type { RunStatus } from './checkpoint.ts';
import type { JsonObject } from './json.ts';
import type { LimitName } from './limit.ts';

/** The ways to say what ought to happen. An expectation uses exactly one. */
export interface Conditions {
  status: RunStatus;
  replyContains: string;
  /** Space around either text is ignored. */
  replyEquals: string;
  /** A JavaScript regular expression. */
  replyMatches: string;
  replyIsJson: true;
  /** The call's arguments must include `args`, and may have others. */
  toolUsed: { name: string; args?: JsonObject };
  /** These tools are called in this order. Other calls may come between. */
  toolOrder: string[];
  /** A path in the final workspace. */
  fileExists: string;
  fileContains: { path: string; text: string };
  /** A shell command that exits with 0 in a confined copy of the final workspace. */
  command: string;
  /** Bounds on the whole run, with the steps that a fork inherited. A step is a model call. */
  maxSteps: number;
  maxTokens: number;
  maxCost: number;
  /** Plain words, judged by a model. */
  rubric: string;
}

export interface Expectation extends Partial<Conditions> {
  /** The condition must not hold. */
  not?: boolean;
  /** For conditions on text. */
  ignoreCase?: boolean;
  /** The `provider/model` that judges a rubric. The default is the model of the source run. */
  judge?: string;
}

export interface ExpectationResult {
  /** Left out where it could not be decided. */
  met?: boolean;
  /** What was found, or why nothing could be decided. */
  reason: string;
  /** The limit of the debugger's that kept it from being decided. */
  limit?: LimitName;
}
