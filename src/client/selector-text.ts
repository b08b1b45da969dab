/** What people type for calls and files: `read`, `tickets__*,message`, `exec{"command":"rm *"}` or `a.md=text`. */

import type { CallSelector } from '../model/call-selector.ts';
import type { Expectation } from '../model/expectation.ts';
import { type JsonObject, parseObject } from '../model/json.ts';

/** Undefined unless the text is a JSON object. */
export const objectIn = (text: string): JsonObject | undefined => parseObject(text);

function toolIn(name: string, text: string): string {
  const tool = name.trim();
  if (tool === '') throw new SyntaxError(`a tool's name is empty in "${text}".`);
  if (/[\s,()"']/.test(tool)) throw new SyntaxError(`"${tool}" is no tool's name. Write name, or name{"key":"value"}.`);
  return tool;
}

/** Names and patterns joined by commas, or one of them with its arguments. Throws a SyntaxError that names the cause. */
export function parseSelectors(text: string): CallSelector[] {
  const brace = text.indexOf('{');
  if (brace < 0) return text.split(',').map((name) => ({ tool: toolIn(name, text) }));
  const args = objectIn(text.slice(brace));
  if (!args) throw new SyntaxError(`the arguments in "${text}" are not a JSON object.`);
  return [{ tool: toolIn(text.slice(0, brace).trim() || '*', text), args }];
}

/** Parts `selector=value`. The selector's arguments may hold "=" themselves. Undefined where there is no value. */
export function splitAssignment(text: string): [selector: string, value: string] | undefined {
  const [brace, equals] = [text.indexOf('{'), text.indexOf('=')];
  if (equals < 1) return undefined;
  if (brace < 0 || equals < brace) return [text.slice(0, equals), text.slice(equals + 1)];
  const end = text.matchAll(/\}\s*=/g).find(({ index }) => objectIn(text.slice(brace, index + 1)));
  return end ? [text.slice(0, end.index + 1), text.slice(end.index + end[0].length)] : [text, ''];
}

export const formatSelector = ({ tool, args }: { tool: string; args?: unknown }): string =>
  tool + (args ? JSON.stringify(args) : '');

/** Reads `path` or `path=text`, as the command and the viewer take it. */
export function fileExpectation(given: string): Pick<Expectation, 'fileExists' | 'fileContains'> {
  const at = given.indexOf('=');
  return at < 0 ? { fileExists: given } : { fileContains: { path: given.slice(0, at), text: given.slice(at + 1) } };
}
