import type { CallSelector } from './call-selector.ts';
import type { Change, FileEdit, ForkEdits } from './fork-config.ts';
import { canonicalJson, toJson } from './json.ts';
import { previewOf, resultText } from './message.ts';

/** How one field of a change is laid over an earlier value, and put in words. */
interface Field<Value> {
  combine(earlier: Value, later: Value): Value;
  describe(value: Value): string[];
}

/** Exhaustive, so that a field cannot be added without saying both. */
type Fields<Whole> = { [Key in keyof Whole]-?: Field<NonNullable<Whole[Key]>> };

const QUOTED_LENGTH = 60;

/** The start of an edit's text. Its length tells apart most edits that start alike. */
export function quoted(text: string): string {
  const start = JSON.stringify(previewOf(text, QUOTED_LENGTH));
  return text.length > QUOTED_LENGTH ? `${start}… (${text.length} characters)` : start;
}

const named = ({ tool, args }: CallSelector): string => (args ? tool + previewOf(toJson(args), QUOTED_LENGTH) : tool);

const single = <Value>(describe: (value: Value) => string | undefined): Field<Value> => ({
  combine: (_, later) => later,
  describe: (value) => [describe(value) ?? []].flat(),
});

const byName = <Value>(describe: (name: string, value: Value) => string): Field<Record<string, Value>> => ({
  combine: (earlier, later) => ({ ...earlier, ...later }),
  describe: (entries) => Object.entries(entries).map(([name, value]) => describe(name, value)),
});

/** The later entries come first, since the first that fits a call counts. They replace those with the same target. */
const byTarget = <Entry>(targetOf: (entry: Entry) => unknown, describe: (entry: Entry) => string): Field<Entry[]> => ({
  combine(earlier, later) {
    const replaced = new Set(later.map((entry) => canonicalJson(targetOf(entry))));
    return [...later, ...earlier.filter((entry) => !replaced.has(canonicalJson(targetOf(entry))))];
  },
  describe: (entries) => entries.map(describe),
});

function group<Whole extends object>(fields: Fields<Whole>): Field<Whole> {
  const each = Object.entries(fields) as [keyof Whole, Field<unknown>][];
  return {
    combine(earlier, later) {
      const combined = { ...earlier };
      for (const [key, { combine }] of each) {
        if (later[key] === undefined) continue;
        Object.assign(combined, { [key]: earlier[key] === undefined ? later[key] : combine(earlier[key], later[key]) });
      }
      return combined;
    },
    describe: (whole) => each.flatMap(([key, { describe }]) => (whole[key] === undefined ? [] : describe(whole[key]))),
  };
}

const PROMPTS = { recorded: undefined, given: 'another system prompt', current: "today's agent" };

function describeFileEdit({ path, text, append }: FileEdit): string {
  if (text !== undefined) return `${path} reads ${quoted(text)}`;
  return append === undefined ? `today's ${path}` : `${path} gains ${quoted(append)}`;
}

const EDITS = group<ForkEdits>({
  systemPrompt: single(({ source }) => PROMPTS[source]),
  files: { combine: (earlier, later) => [...earlier, ...later], describe: (files) => files.map(describeFileEdit) },
  toolDescriptions: byTarget(
    ({ name }) => name,
    ({ name, description }) => `${name} is described as ${quoted(description)}`,
  ),
  resolved: single(() => undefined),
  messages: byTarget(
    ({ index }) => index,
    ({ index, text }) => `message ${index} reads ${quoted(text)}`,
  ),
  toolResults: byTarget(
    ({ toolCallId }) => toolCallId,
    ({ toolCallId, result }) => `the result of ${toolCallId} is ${quoted(resultText(result))}`,
  ),
  toolArgs: byTarget(
    ({ toolCallId }) => toolCallId,
    ({ toolCallId, args }) => `${toolCallId} has the arguments ${previewOf(toJson(args), QUOTED_LENGTH)}`,
  ),
  userMessage: single((text) => `the user adds ${quoted(text)}`),
});

const CHANGE = group<Change>({
  modelOverride: single(({ mode, ref }) =>
    ref ? `the model ${ref}` : mode === 'live' ? undefined : `${mode} outputs`,
  ),
  edits: EDITS,
  mockResults: byName((tool, result) => `${tool} answers ${quoted(resultText(result))}`),
  mocks: byTarget(
    ({ tool, args }) => [tool, args],
    (mock) => `${named(mock)} ${mock.isError ? 'fails with' : 'answers'} ${quoted(resultText(mock.result))}`,
  ),
  toolPolicyMap: {
    combine: (earlier, later) => ({ ...earlier, ...later }),
    // A mocked tool is described by its mock.
    describe: (map) =>
      Object.entries(map).flatMap(([tool, policy]) => (policy === 'mock_result' ? [] : `${tool} is under ${policy}`)),
  },
  rules: byTarget(
    ({ tool, args, policy, onMiss }) => [tool, args, policy !== undefined, onMiss !== undefined],
    (rule) => (rule.policy ? `${named(rule)} is under ${rule.policy}` : `on a miss of ${named(rule)}: ${rule.onMiss}`),
  ),
  lookups: {
    // An empty list allows none.
    combine: (earlier, later) => (later.length === 0 ? later : [...new Set([...earlier, ...later])]),
    describe: (tools) => [tools.length > 0 ? `look-ups with ${tools.join(', ')}` : 'no look-ups'],
  },
  onMiss: single((action) => `on a miss: ${action}`),
});

/** A tool's mock can stand in `mockResults` or in `mocks`, and a later one replaces it in either. */
function withoutReplacedMocks<Base extends Change>(base: Base, { mockResults = {} }: Change): Base {
  if (!base.mocks) return base;
  return { ...base, mocks: base.mocks.filter(({ tool, args }) => args || !Object.hasOwn(mockResults, tool)) };
}

/** Makes the changes on top of `base`, whose other fields stay. Where two alter the same thing, the later one wins. */
export function withChanges<Base extends Change>(base: Base, ...changes: Change[]): Base {
  return changes.reduce<Base>((sum, change) => CHANGE.combine(withoutReplacedMocks(sum, change), change) as Base, base);
}

/** A short phrase for each thing that it alters. They can quote recorded text. */
export const describeChange = (change: Change): string[] => CHANGE.describe(change);
