import { readFileSync } from 'node:fs';
import { expandHome } from '../../src/client/local/addresses.ts';
import { objectIn } from '../../src/client/selector-text.ts';
import { fileError, invalid } from '../errors.ts';

/** `@path` is that file's text, and `@@` a plain `@`. */
export function textOf(value: string): string {
  if (!value.startsWith('@')) return value;
  if (value.startsWith('@@')) return value.slice(1);
  try {
    return new TextDecoder().decode(readFileSync(expandHome(value.slice(1))));
  } catch (error) {
    throw fileError('read', value.slice(1), error);
  }
}

/** The model sees the text as it was typed, unless it is a whole result with its `content`. */
export function resultOf(value: string): unknown {
  const text = textOf(value);
  const whole = objectIn(text);
  return Array.isArray(whole?.content) ? whole : text;
}

export function pairOf(flag: string, form: string, given: string): [key: string, value: string] {
  const at = given.indexOf('=');
  if (at < 1) throw invalid(`${flag} takes ${form}, and got "${given}".`);
  return [given.slice(0, at), given.slice(at + 1)];
}

export function messageEditIn(what: string, given: string): { index: number; text: string } {
  const [index, value] = pairOf(what, 'index=text', given);
  if (!/^\d{1,9}$/.test(index)) throw invalid(`${what}: "${index}" is not the index of a message.`);
  return { index: Number(index), text: textOf(value) };
}
