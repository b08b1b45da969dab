// Walks a recorded value, and tells each text whether its place marks it as a secret.

import { isRecord, type JsonObject } from '../../model/json.ts';
import { type Secrecy, secrecyOf } from './names.ts';
import { couldBeSecret, isPath, looksRandom } from './values.ts';

/** Providers refuse a conversation in which these were altered. */
const PROTECTED_KEY = /^(?:id|toolCallId|responseId|signature|\w+Signature)$/;
const BLOCK_TYPES = new Set<unknown>(['text', 'thinking', 'toolCall', 'image']);
const CREDENTIAL_TYPE = /^(?:api[_-]?key|oauth2?|token)$/i;

function isProtected(owner: JsonObject, key: string): boolean {
  if (owner.type === 'image' && key === 'data') return true;
  return (typeof owner.role === 'string' || BLOCK_TYPES.has(owner.type)) && PROTECTED_KEY.test(key);
}

/** A tool's parameter may be called `password`; its schema is no secret. */
const isSchema = (value: JsonObject): boolean => ['type', 'anyOf', 'description', '$ref'].some((key) => key in value);

function secrecyIn(owner: JsonObject, key: string): Secrecy | undefined {
  if (key === 'value') {
    const name = owner.name ?? owner.key ?? owner.path;
    return typeof name === 'string' ? secrecyOf(name) : undefined;
  }
  const secrecy = secrecyOf(key);
  if (/^(?:pwd|\w*credentials)$/i.test(key) && typeof owner[key] === 'string' && isPath(owner[key])) return undefined;
  const isCredential = typeof owner.type === 'string' && CREDENTIAL_TYPE.test(owner.type);
  return secrecy === 'maybe' && isCredential ? 'secret' : secrecy;
}

function isSecret(text: string, secrecy: Secrecy | undefined): boolean {
  if (secrecy === 'maybe') return !/\s/.test(text) && looksRandom(text);
  return secrecy !== undefined && couldBeSecret(text);
}

/** In a command's list of arguments, `--token` names the item after it. */
const secrecyAfter = (item: unknown): Secrecy | undefined =>
  typeof item === 'string' && /^--[\w-]+$/.test(item) ? secrecyOf(item) : undefined;

type Change = (text: string, isSecret: boolean) => string;

/** A copy of the value with each text changed, keys included. */
export function mapTexts(value: unknown, change: Change, secrecy?: Secrecy): unknown {
  if (typeof value === 'string') return change(value, isSecret(value, secrecy));
  if (Array.isArray(value))
    return value.map((item, at) => mapTexts(item, change, secrecy ?? secrecyAfter(value[at - 1])));
  if (!isRecord(value)) return value;
  const inherited = secrecy === 'maybe' || isSchema(value) ? undefined : secrecy;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      if (typeof item === 'string' && isProtected(value, key)) return [key, item];
      const own = secrecyIn(value, key);
      // A number under `pass` counts passed checks.
      if (typeof item === 'number' && own === 'password' && key !== 'pass') return [key, change(String(item), true)];
      return [change(key, false), mapTexts(item, change, inherited ?? own)];
    }),
  );
}
