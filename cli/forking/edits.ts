import { Option } from 'commander';
import { objectIn } from '../../src/client/selector-text.ts';
import { isToolCallId } from '../../src/client/short-id.ts';
import { invalid } from '../errors.ts';
import { type CallPlaceFragment, CallPlacesDocument, type ForkEditsInput } from '../generated/graphql.ts';
import { repeatable } from '../options.ts';
import { collect } from '../service/pages.ts';
import type { Service } from '../service/service.ts';
import { messageEditIn, pairOf, resultOf, textOf } from './values.ts';

export interface EditOptions {
  setResult?: string[];
  setArgs?: string[];
  setMessage?: string[];
  userMessage?: string;
}

export const editOptions = (): Option[] =>
  [
    repeatable(
      '--set-result <call=result>',
      "replace a result that stands at the fork point; an earlier turn's by its call's id",
    ),
    repeatable('--set-args <call=json>', 'replace the arguments of a call that is pending there'),
    repeatable('--set-message <index=text>', 'replace the text of a message'),
    new Option('--user-message <text>', 'add a user message'),
  ].map((option) => option.helpGroup("Edits (a call is a tool's name, or the index or id of the call):"));

const placeOf = (call: CallPlaceFragment): string => `${call.name} at ${(call.before ?? call.after)?.index}`;

/** `fits` tells apart the calls to one tool. A call that is named exactly is left for the service to judge. */
function findCall(
  flag: string,
  name: string,
  calls: CallPlaceFragment[],
  fits: (call: CallPlaceFragment) => boolean,
): CallPlaceFragment {
  const matches = calls.filter((call) =>
    [call.id, call.callId, call.name, call.before?.index.toString(), call.after?.index.toString()].includes(name),
  );
  const candidates = matches.some(fits) ? matches.filter(fits) : matches;
  const [call] = candidates;
  if (call && candidates.length === 1) return call;
  const listed = (call ? candidates : calls).slice(0, 10).map(placeOf).join(', ') || 'none';
  throw invalid(
    call
      ? `${flag}: "${name}" fits more than one call: ${listed}. Name one by its index.`
      : `${flag}: the run has no call "${name}". Its calls: ${listed}.`,
  );
}

/** Gives the edits, and the index of the checkpoint that they call for if `forkPoint` names none. */
export async function editsOf(
  service: Service,
  id: string,
  forkPoint: number | undefined,
  { setResult = [], setArgs = [], setMessage = [], userMessage }: EditOptions,
): Promise<{ edits: ForkEditsInput; impliedForkPoint: number | undefined }> {
  const { items: calls } = await collect(
    async (page) => (await service.request(CallPlacesDocument, { id, ...page })).run?.toolCalls,
    setResult.length + setArgs.length > 0 ? undefined : 0,
  );
  const isInherited = (point: { index: number } | null | undefined): boolean =>
    forkPoint !== undefined && point != null && point.index <= forkPoint;
  const places: (number | undefined)[] = [];

  const toolResults = setResult.map((given) => {
    const [name, value] = pairOf('--set-result', 'call=result', given);
    const isOfEarlierTurn = isToolCallId(name) && !calls.some((call) => call.id === name || call.callId === name);
    if (isOfEarlierTurn) return { toolCallId: name, result: resultOf(value) };
    const call = findCall('--set-result', name, calls, ({ after }) => isInherited(after));
    places.push(call.after?.index);
    return { toolCallId: call.id, result: resultOf(value) };
  });
  const toolArgs = setArgs.map((given) => {
    const [name, value] = pairOf('--set-args', 'call=json', given);
    const call = findCall(
      '--set-args',
      name,
      calls,
      ({ requestedBy, after }) => isInherited(requestedBy?.after) && !isInherited(after),
    );
    const args = objectIn(textOf(value));
    if (!args) throw invalid(`--set-args: the arguments for "${name}" are not a JSON object.`);
    places.push(call.before?.index);
    return { toolCallId: call.id, args };
  });
  const messages = setMessage.map((given) => messageEditIn('--set-message', given));

  const known = places.filter((place) => place !== undefined);
  const end = userMessage === undefined ? undefined : -1;
  return {
    edits: { toolResults, toolArgs, messages, userMessage: userMessage && textOf(userMessage) },
    impliedForkPoint: known.length > 0 ? Math.max(...known) : end,
  };
}
