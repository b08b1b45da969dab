import { NOTHING, OUTSIDE } from '../../host/effects.ts';
import { recordsIn } from '../../model/json.ts';
import type { Describe, KnownCall } from '../decide/known-call.ts';
import type { ForkPoint } from '../prepare/fork-point.ts';
import { type Answerer, reuseOf } from './answer.ts';
import { mostAlike } from './similar.ts';

export interface SavedAnswer extends KnownCall {
  result: unknown;
}

/** The answers that a case was saved with. They come from a file, so they may have any shape. */
export function savedAnswersOf({ checkpoints }: ForkPoint, describe: Describe): SavedAnswer[] {
  const saved = checkpoints.at(-1)?.lookups;
  return recordsIn(saved).flatMap(({ toolName, args, result }) =>
    typeof toolName === 'string' ? { ...describe(toolName, args), result } : [],
  );
}

/** A look-up gets the answer that the real tool gave before the case was saved. Nothing is called. */
export const savedLookUp: Answerer = ({ call, rule, ledger, saved = [] }) => {
  if (!call.allowedBy || rule.onMiss !== 'approximate') return undefined;
  const ofTool = saved.filter(({ toolName }) => toolName === call.toolName);
  const same = ofTool.find(({ key }) => key === call.key);
  const found = same ?? mostAlike(ofTool, call);
  if (!found) return undefined;
  const lookup: KnownCall = {
    ...call,
    kind: 'lookup',
    reads: call.kind === 'lookup' ? call.reads : OUTSIDE,
    writes: NOTHING,
  };
  const { stale } = ledger.doubtsAboutToday(lookup);
  const note = `${call.toolName} was not called: its answer was saved with the case.`;
  return { ...reuseOf({ result: found.result, stale }, same ? 'looked_up' : 'similar'), call: lookup, note };
};
