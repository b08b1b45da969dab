import { isScalar, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { CONDITIONS } from '../../src/experiments/expectations/conditions.ts';
import { CONDITION_NAMES } from '../../src/experiments/expectations/schema.ts';
import { messageOf } from '../../src/model/errors.ts';
import { invalid } from '../errors.ts';

/** These always hold text, so that `1.50` stays as it was typed, and an id such as `12e45678` is no number. */
const TEXT_KEYS = new Set([
  ...CONDITION_NAMES.filter((name) => CONDITIONS[name].schema instanceof z.ZodString),
  ...['path', 'text', 'name', 'run', 'file', 'agent'],
]);

/** `origin` names the text in an error. */
export function parseYaml(text: string, origin: string): unknown {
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
