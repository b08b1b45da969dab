import { createHash } from 'node:crypto';
import type { JsonObject } from '../model/json.ts';
import type { Work } from './work.ts';

const CHUNK = 32 * 1024;

class Closing {
  readonly container: object;

  constructor(container: object) {
    this.container = container;
  }
}

/** Equal for equal JSON values, whatever the order of their keys. Keeps its own stack: recorded JSON can be of any depth. */
export function* digest(root: unknown): Work<string> {
  const hash = createHash('sha256');
  const stack = [root];
  const open = new Set<object>();
  let pending = '';
  while (stack.length > 0) {
    const value = stack.pop();
    if (value instanceof Closing) {
      open.delete(value.container);
      pending += ')';
    } else if (typeof value === 'string') {
      pending += `"${value.length}:`;
      for (let at = 0; at < value.length; at += CHUNK) {
        pending += value.slice(at, at + CHUNK);
        if (pending.length >= CHUNK) yield* flush();
      }
    } else if (value instanceof Date) {
      stack.push(value.toJSON());
    } else if (typeof value !== 'object' || value === null) {
      pending += `${String(value ?? null)},`;
    } else if (!open.has(value)) {
      open.add(value);
      stack.push(new Closing(value));
      pending += Array.isArray(value) ? '[' : '{';
      pushMembers(stack, value);
    }
    if (pending.length >= CHUNK) yield* flush();
  }
  return hash.update(pending, 'utf16le').digest('base64url');

  function* flush(): Work<void> {
    hash.update(pending, 'utf16le');
    pending = '';
    yield;
  }
}

function pushMembers(stack: unknown[], container: object): void {
  if (Array.isArray(container)) {
    for (const item of container) stack.push(item);
    return;
  }
  for (const key of Object.keys(container).sort()) {
    const member = (container as JsonObject)[key];
    if (member !== undefined) stack.push(member, key);
  }
}
