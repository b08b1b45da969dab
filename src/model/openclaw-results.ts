/** How OpenClaw wraps what tools answer, and how it reports their failures. */

import { hasResultBlocks, textOf } from './blocks.ts';
import { CLAUDE_SHELL_TOOL } from './claude-code.ts';
import { isRecord, type JsonObject, parseJson } from './json.ts';
import { isShellTool } from './openclaw-tools.ts';

/** The tool through which a model reaches the tools that Tool Search hides. */
export const TOOL_SEARCH_WRAPPER = 'tool_call';

const FENCE_START =
  /^\s*(?:SECURITY NOTICE: [^<]{0,2000})?<<<EXTERNAL_UNTRUSTED_CONTENT(?: id="\w{1,64}")?>>>\n(?:\w+: .*\n){1,4}---\n/;
const FENCE_END = '\n<<<END_EXTERNAL_UNTRUSTED_CONTENT';
const FENCE_ID = /(<<<(?:END_)?EXTERNAL_UNTRUSTED_CONTENT) id=\\?"[0-9a-f]{1,64}\\?">>>/g;

/** Text from the network stands between two markers, after a security notice. This gives the text, and what follows it. */
export function withoutFence(text: string): string {
  const start = FENCE_START.exec(text)?.[0].length;
  if (start === undefined) return text;
  const end = text.indexOf(FENCE_END, start - 1);
  if (end < 0) return text.slice(start);
  const rest = text.indexOf('\n', end + 1);
  return text.slice(start, end) + (rest < 0 ? '' : text.slice(rest));
}

/** An error can go on to quote the page that gave it. This is the part before that. */
export const withoutFenceTail = (text: string): string =>
  text.split(/:?\s{0,4}(?:SECURITY NOTICE: |<<<EXTERNAL_UNTRUSTED_CONTENT)/, 1)[0] || text;

export const mayStartWithFence = (preview: string): boolean =>
  /^\s*(?:SECURITY NOTICE: |<<<EXTERNAL_UNTRUSTED_CONTENT)/.test(preview);

/** The markers carry a new random id each time, so equal texts are equal only without it. */
export const withoutFenceIds = (text: string): string => text.replace(FENCE_ID, '$1>>>');

const quotesResult = (value: unknown): value is { result: JsonObject } =>
  isRecord(value) && isRecord(value.tool) && hasResultBlocks(value.result);

/** Tool Search answers with JSON that quotes the result of the tool that it reached. Any other result is itself. */
export function reachedResult(result: unknown): unknown {
  if (!isRecord(result) || result.role !== 'toolResult' || result.toolName !== TOOL_SEARCH_WRAPPER) return result;
  const body = parseJson(withoutFence(textOf(result)));
  return quotesResult(body) ? body.result : result;
}

export const isFromMcpServer = (result: unknown): boolean =>
  isRecord(result) && isRecord(result.details) && result.details.mcpServer !== undefined;

/** A result that says something else, within the same wrappers. What only described the old text gives way to `details`. */
export function withResultText(result: unknown, text: string, details?: unknown): unknown {
  if (!hasResultBlocks(result)) return text;
  const saying = (whole: string, said: string): JsonObject => {
    const inner = withoutFence(whole);
    const at = inner === '' ? -1 : whole.lastIndexOf(inner);
    return {
      content: [{ type: 'text', text: at < 0 ? said : whole.slice(0, at) + said + whole.slice(at + inner.length) }],
    };
  };
  const [whole, reached] = [textOf(result), reachedResult(result)];
  if (reached === result) return saying(whole, text);
  const body = withoutFence(whole);
  // The wrapper shows the model a result's details, of which only these hold for any call to the tool.
  const { mcpServer, mcpTool } = isRecord(reached) && isRecord(reached.details) ? reached.details : ({} as JsonObject);
  const quoted = {
    ...saying(textOf(reached), text),
    details: mcpTool === undefined ? details : { mcpServer, mcpTool },
  };
  const indent = /^\{\n( +)/.exec(body)?.[1];
  return saying(whole, JSON.stringify({ ...JSON.parse(body), result: quoted }, null, indent));
}

const FAILED_STATUSES = new Set(['error', 'failed', 'blocked', 'denied', 'forbidden', 'timeout', 'timed_out']);

/** Tools often report a failure in `details` alone, and leave `isError` false. A command that ran to its end has not failed. */
export function isFailedResult(result: unknown): boolean {
  if (!isRecord(result)) return false;
  if (result.isError === true) return true;
  const reached = reachedResult(result);
  if (reached !== result) return isFailedResult(reached);
  const { details } = result;
  if (!isRecord(details)) return false;
  if (details.error || details.ok === false || details.success === false || details.timedOut === true) return true;
  if (typeof details.status === 'string' && FAILED_STATUSES.has(details.status)) return true;
  return typeof details.exitCode === 'number' && details.exitCode !== 0 && details.status !== 'completed';
}

/** Whether a hook or a policy of the host stopped the call before the tool ran. */
export function wasBlocked(result: unknown): boolean {
  const reached = reachedResult(result);
  const details = isRecord(reached) ? reached.details : undefined;
  return isRecord(details) && details.status === 'blocked' && details.deniedReason !== undefined;
}

const EXIT_NOTE = /(?:^|\n)\(?(?:Command|Process) exited with code (-?\d{1,10})[.)]?\s*$/;
const EXIT_NOTE_LENGTH = 80;

/** Windows reports codes as unsigned 32-bit numbers. They are given signed, as its own shells show them. */
const asExitCode = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < 2 ** 32 ? value | 0 : undefined;

/** The exit code of the command behind a result. Where `details` were not kept, the shell tools' closing note has it. */
export function exitCodeOf(result: unknown): number | undefined {
  const reached = reachedResult(result);
  if (!isRecord(reached)) return undefined;
  const { details, toolName } = reached;
  if (isRecord(details) && 'exitCode' in details) return asExitCode(details.exitCode);
  if (!isShellTool(toolName) || (isRecord(details) && details.status === 'running')) return undefined;
  const text = textOf(reached);
  if (toolName === CLAUDE_SHELL_TOOL)
    return reached.isError ? asExitCode(Number(/^Exit code (\d{1,10})\b/.exec(text)?.[1])) : undefined;
  const note = EXIT_NOTE.exec(text.slice(-EXIT_NOTE_LENGTH));
  return note ? asExitCode(Number(note[1])) : undefined;
}

const CUT_NOTE =
  /\[\.\.\. (\d{1,12}) (?:more characters|chars) truncated[;\]]|\[Content truncated — original was too large/;
const CUT_NOTE_REACH = 600;

/** Set if the host cut the result to fit the model's context. It then says so at the end, mostly with a figure. */
export function cutFrom(result: unknown): { characters: number | undefined } | undefined {
  const text = textOf(result);
  const note = CUT_NOTE.exec(text.slice(-CUT_NOTE_REACH));
  if (note) return { characters: note[1] === undefined ? undefined : Number(note[1]) };
  return mayStartWithFence(text) && withoutFence(text).endsWith('\n[truncated]')
    ? { characters: undefined }
    : undefined;
}

/** The id by which `process` knows the command, if this is the result of an `exec` that went on in the background. */
export function backgroundIdOf(result: unknown): string | undefined {
  const details = isRecord(result) ? result.details : undefined;
  if (!isRecord(details) || details.status !== 'running') return undefined;
  return typeof details.sessionId === 'string' ? details.sessionId : undefined;
}
