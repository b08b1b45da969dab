/** Claude Code's `ToolSearch`, with which a model loads the tools that it was only told the names of. */
import { type JsonObject, recordOf } from '../../../../src/model/json.ts';
import type { Message } from '../../../../src/model/message.ts';
import { wordsOfName } from '../../../../src/util/words.ts';
import { attachmentsOf } from '../../model/claude-code/transcript.ts';
import { type NativeResult, notPossible } from './native-call.ts';

const USUAL_MAX_RESULTS = 5;

function deferredNames(conversation: Message[]): string[] {
  const names = new Set<string>();
  for (const { addedNames, removedNames } of attachmentsOf(conversation, 'deferred_tools_delta')) {
    for (const name of Array.isArray(addedNames) ? addedNames : []) names.add(name);
    for (const name of Array.isArray(removedNames) ? removedNames : []) names.delete(name);
  }
  return [...names];
}

/** A search by keywords goes by the tools' names alone. */
export async function searchTools(
  args: unknown,
  known: { conversation: Message[]; offered: string[]; definitions(): Promise<JsonObject[]> },
): Promise<NativeResult> {
  const { query = '', max_results = USUAL_MAX_RESULTS } = recordOf(args);
  const deferred = deferredNames(known.conversation);
  const [, selected] = /^select:(.*)$/is.exec(String(query)) ?? [];
  const keywords = wordsOfName(String(query));
  const likeness = (name: string): number => wordsOfName(name).filter((word) => keywords.includes(word)).length;
  const names =
    selected
      ?.split(',')
      .flatMap((name) => ([...deferred, ...known.offered].includes(name.trim()) ? name.trim() : [])) ??
    deferred
      .filter(likeness)
      .sort((a, b) => likeness(b) - likeness(a))
      .slice(0, Number(max_results));
  if (names.length === 0 && selected === undefined) throw notPossible("search the descriptions of the program's tools");
  if (names.length === 0) return { content: 'No matching deferred tools found' };

  const missing = names.filter((name) => !known.offered.includes(name));
  const definitions = missing.length > 0 ? await known.definitions() : [];
  const tools = missing.map((name) => {
    const definition = definitions.find((tool) => tool.name === name);
    if (!definition) throw notPossible(`load ${name}, whose definition neither the recording nor the program gives`);
    return { ...definition, defer_loading: true };
  });
  return { content: names.map((name) => ({ type: 'tool_reference', tool_name: name })), details: { tools } };
}
