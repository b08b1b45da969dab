import { type BasisFacts, factsOfBasis, factsOfOrigin } from '../../../src/client/wording.ts';
import type { Basis, Origin } from '../../generated/graphql.ts';

interface Calls {
  toolCall: { basis: Basis } | null;
  modelCall: { executed: boolean; origin: Origin } | null;
}

/** What a step rests on. An edit never hides whether the call was made: `last` is the origin of its answer. */
export function basesOf({ toolCall, modelCall }: Calls, last: Origin, isEdited: boolean): BasisFacts[] {
  const edited = factsOfOrigin('EDITED');
  const answer = toolCall ? factsOfBasis(toolCall.basis) : factsOfOrigin(modelCall?.executed ? 'LIVE' : last);
  return isEdited && answer.label !== edited.label ? [edited, answer] : [answer];
}
