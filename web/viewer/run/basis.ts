import { type Basis, basisOfOrigin, basisOfToolCall, type ToolCallFacts } from '../../../src/client/basis.ts';
import type { Origin } from '../../generated/graphql.ts';

interface Calls {
  toolCall: (ToolCallFacts & { isError: boolean; exitCode: number | null }) | null;
  modelCall: { executed: boolean; origin: Origin } | null;
}

/** What a step rests on. An edit never hides whether the call was made: `last` is the origin of its answer. */
export function basesOf({ toolCall, modelCall }: Calls, last: Origin, isEdited: boolean): Basis[] {
  const ofModel = modelCall?.executed ? 'live' : basisOfOrigin(last);
  const answer = toolCall ? basisOfToolCall({ ...toolCall, origin: last }) : ofModel;
  return isEdited && answer !== 'edited' ? ['edited', answer] : [answer];
}

/** The error that a miss gives the model is the debugger's, and no failure of the tool. */
export const toolFailed = ({ toolCall }: Calls): boolean =>
  Boolean(toolCall && (toolCall.isError || toolCall.exitCode) && (!toolCall.miss || toolCall.executed));
