import { isRecord } from '../../model/json.ts';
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

function toolsIn(text: string): Described[] {
  try {
    return describedIn(JSON.parse(withoutFence(text)));
  } catch {
    return [];
  }
}

/** A search may show only the start of a description. */
const isStartOf = (start: string, whole: string): boolean =>
  CUT_SHORT.test(start) &&
  whole.replaceAll(/\s+/g, ' ').startsWith(start.replace(CUT_SHORT, '').replaceAll(/\s+/g, ' '));

/**
 * The host answers a new question about tools with today's descriptions. A fork of the recorded agent gets those that its
 * recording shows, or the baseline of an experiment would have the very fix that is being tried.
 */
export function withRecordedDescriptions(fork: PreparedFork, result: Message): Message {
  if (fork.config.edits?.systemPrompt?.source === 'current') return result;
  const recorded = recordedResults(fork).flatMap(({ call, text }) => (call.readsCatalogue ? toolsIn(text) : []));
  let text = resultText(result);
  for (const [name, today] of toolsIn(text)) {
    const before = recorded.flatMap(([other, description]) => (other === name ? description : []));
    const isUnchanged = before.some((old) => old === today || isStartOf(old, today) || isStartOf(today, old));
    if (before.length === 0 || isUnchanged) continue;
    // Two tools may have one description, so it is looked for after the tool's name.
    const at = text.indexOf(JSON.stringify(name));
    text = text.slice(0, at) + text.slice(at).replace(JSON.stringify(today), () => JSON.stringify(before.at(-1)));
  }
  return saying(result, text, { isError: result.isError === true });
}

/** No hook reports how an MCP tool was described, so without Tool Search even the run as recorded gets today's words. */
export function unrecordedDescriptions({ forkPoint, config }: PreparedFork): string[] {
  if (config.edits?.systemPrompt?.source === 'current') return [];
  const direct = forkPoint.toolSteps.filter(({ first, after }) => !first.via && isFromMcpServer(after?.result));
  const names = [...new Set(direct.map(({ name }) => name))].join(', ');
  return names ? [`It had today's description of ${names}, since none is recorded with Tool Search off.`] : [];
}
