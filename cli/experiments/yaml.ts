import { isScalar, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../src/client/errors.ts';
import { CONDITION_NAMES, CONDITION_SYNTAX } from '../../src/client/experiments.ts';
import { invalid } from '../errors.ts';

/** These always hold text, so that `1.50` stays as it was typed, and an id such as `12e45678` is no number. */
const TEXT_KEYS = new Set([
  ...CONDITION_NAMES.filter((name) => CONDITION_SYNTAX[name].schema instanceof z.ZodString),
  ...['path', 'text', 'name', 'run', 'file', 'agent'],
]);

/** `origin` names the text in an error. */
export function parseYaml(text: string, origin: string): unknown {
  // The parser would take such a text for one line, and all of it for a comment if it starts with one.
  if (/\r(?!\n)/.test(text)) throw invalid(`${origin}: its lines end in CR alone. Save it with LF or CRLF.`);
  const document = parseDocument(text, { merge: true });
  const [problem] = document.errors;
  if (problem) throw invalid(`${origin}: ${problem.message.trim()}`);
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key)) return undefined;
      // A tool's arguments are JSON values of any type.
      if (key.value === 'args') return visit.SKIP;
      if (TEXT_KEYS.has(String(key.value)) && isScalar(value) && value.source) value.value = value.source;
      return undefined;
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw invalid(`${origin}: ${messageOf(error)}`);
  }
}

/** Its error names the place, and then the first field at fault or else `what`. */
export function checked<Value>(schema: z.ZodType<Value>, input: unknown, origin: string, what: string): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  throw invalid(`${origin}: ${path.join('.') || what}: ${issue?.message}`);
}
