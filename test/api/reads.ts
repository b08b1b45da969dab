import { vi } from 'vitest';

/**
 * Passes one kind of read that the front ends make through `around(read, ...args)`. The service's own background
 * work took its reader at the start, and goes on as before.
 */
export function interceptReads(store, method: string, around) {
  const { reader } = store;
  const intercepted = new Proxy(reader, {
    get(_, key) {
      const member = typeof reader[key] === 'function' ? reader[key].bind(reader) : reader[key];
      return key === method ? (...args) => around(() => member(...args), ...args) : member;
    },
  });
  const current = Object.getPrototypeOf(store).current.bind(store);
  vi.spyOn(store, 'reader', 'get').mockReturnValue(intercepted);
  vi.spyOn(store, 'current').mockImplementation(() => current().then(() => intercepted));
}
