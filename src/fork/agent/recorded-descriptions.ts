import type { ResolvedAgent, ToolDescription } from '../../model/fork-config.ts';
import { isRecord, parseJson } from '../../model/json.ts';
import { type Message, resultText } from '../../model/message.ts';
import { isFromMcpServer, withoutFence } from '../../model/openclaw-results.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { recordedResults } from './agent-files.ts';
import { saying } from './rewrite.ts';

const CUT_SHORT = /(?:…|\.\.\.)$/;

type Described = [name: string, description: string];

function describedIn(value: unknown): Described[] {
  if (Array.isArray(value)) return value.flatMap(describedIn);
  if (!isRecord(value)) return [];
  const { name, description } = value;
  if (typeof name === 'string' && typeof description === 'string') return [[name, description]];
  return Object.values(value).flatMap(describedIn);
}

/** The tools that a result of Tool Search describes. */
export const toolsIn = (text: string): Described[] => describedIn(parseJson(withoutFence(text)));

/** A search may show only the start of a description. */
const isStartOf = (start: string, whole: string): boolean =>
  CUT_SHORT.test(start) &&
  whole.replaceAll(/\s+/g, ' ').startsWith(start.replace(CUT_SHORT, '').replaceAll(/\s+/g, ' '));

/** `text` with another description for each tool of which `otherFor` gives one. */
function redescribed(text: string, otherFor: (name: string, shown: string) => string | undefined): string {
  let changed = text;
  for (const [name, shown] of toolsIn(text)) {
    const other = otherFor(name, shown);
    if (other === undefined) continue;
    // Two tools may have one description, so it is looked for after the tool's name.
    const at = changed.indexOf(JSON.stringify(name));
    changed = changed.slice(0, at) + changed.slice(at).replace(JSON.stringify(shown), () => JSON.stringify(other));
  }
  return changed;
}

const asEdited = (text: string, edits: readonly ToolDescription[] = []): string =>
  redescribed(text, (tool) => edits.find(({ name }) => name === tool)?.description);

/** What the recorded results about tools become with the fork's own descriptions, on top of `todays`. */
export function redescribedResults(fork: PreparedFork, todays: ResolvedAgent['results']): ResolvedAgent['results'] {
  const edits = fork.config.edits?.toolDescriptions;
  if (!edits?.length) return todays;
  return recordedResults(fork).flatMap(({ call, text: before }) => {
    if (!call.readsCatalogue) return [];
    const after = asEdited(todays?.find((result) => result.before === before)?.after ?? before, edits);
    return after === before ? [] : { before, after };
  });
}

/**
 * The host answers a new question about tools with today's descriptions. A fork of the recorded agent gets those that its
 * recording shows, or the baseline of an experiment would have the very fix that is being tried.
 */
export function withRecordedDescriptions(fork: PreparedFork, result: Message): Message {
  const { systemPrompt, toolDescriptions } = fork.config.edits ?? {};
  const results = systemPrompt?.source === 'current' ? [] : recordedResults(fork);
  const recorded = results.flatMap(({ call, text }) => (call.readsCatalogue ? toolsIn(text) : []));
  const text = redescribed(resultText(result), (name, today) => {
    const before = recorded.flatMap(([other, description]) => (other === name ? description : []));
    const isUnchanged = before.some((old) => old === today || isStartOf(old, today) || isStartOf(today, old));
    return isUnchanged ? undefined : before.at(-1);
  });
  return saying(result, asEdited(text, toolDescriptions), { isError: result.isError === true });
}

/** No hook reports how an MCP tool was described, so without Tool Search even the run as recorded gets today's words. */
export function unrecordedDescriptions({ forkPoint, config }: PreparedFork): string[] {
  if (config.edits?.systemPrompt?.source === 'current') return [];
  const direct = forkPoint.toolSteps.filter(({ first, after }) => !first.via && isFromMcpServer(after?.result));
  const names = [...new Set(direct.map(({ name }) => name))].join(', ');
  return names ? [`It had today's description of ${names}, since none is recorded with Tool Search off.`] : [];
}
