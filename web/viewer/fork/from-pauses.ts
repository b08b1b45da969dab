import { type MomentFragment as Moment, ToolCallDetailDocument } from '../../generated/graphql.ts';
import { nodeOf, request } from '../api.ts';
import type { RuleDraft } from './draft.ts';

const doneHere = (moments: readonly Moment[]): Moment[] =>
  moments.filter(({ pause, origin }) => pause && !pause.unattended && origin !== 'INHERITED');

/** In a rule's arguments a string is a pattern, so a star that was sent has to be escaped. */
const asPattern = (args: unknown): string =>
  JSON.stringify(args ?? {}, (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('*', '\\*') : value,
  );

/** A mock for each call that the user answered or blocked at a pause, which gives the model the same words again. */
export function rulesFromPauses(moments: readonly Moment[]): Promise<RuleDraft[]> {
  const calls = doneHere(moments).flatMap(({ pause, toolCall }) =>
    toolCall && (pause?.action === 'ANSWERED' || pause?.action === 'BLOCKED') ? toolCall : [],
  );
  return Promise.all(
    calls.map(async ({ id, name, isError }): Promise<RuleDraft> => {
      const { args, resultText } = nodeOf(await request(ToolCallDetailDocument, { id, withArgs: true }), 'ToolCall');
      return { tool: name, args: asPattern(args), policy: 'MOCK_RESULT', onMiss: '', text: resultText ?? '', isError };
    }),
  );
}

/** Where the user last changed arguments or the conversation at a pause. No setting of a fork does that again. */
export const lastChangeAtPause = (moments: readonly Moment[]): Moment | undefined =>
  doneHere(moments).findLast(({ pause }) => pause?.action === 'CHANGED');
