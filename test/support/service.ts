import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { createPlugin } from '../../plugin/create-plugin.ts';
import { memoryLogger, scratchDir } from './scratch.ts';

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** The whole service on a free port, with no gateway unless `host` stands in for one. `bind` is the option `host`. */
export async function startService({ host = {}, bind = undefined, storeDir = scratchDir(), ...options } = {}) {
  const logger = memoryLogger();
  const plugin = createPlugin({ port: 0, host: bind, storeDir, ...options }, { logger, ...host });
  onTestFinished(() => plugin.close());
  await plugin._ready;
  const url = plugin._server.url;
  const token = readFileSync(join(storeDir, '.token'), 'utf8').trim();
  const signed = { authorization: `Bearer ${token}` };

  const call = async (path: string, init = {}) => {
    const response = await fetch(url + path, init);
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  const post = (path: string, body, headers = {}) =>
    call(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  /** Gives the data, and fails the test on a GraphQL error. */
  const graphql = async (query: string, variables = {}, headers = {}) => {
    const { body } = await post('/graphql', { query, variables }, headers);
    expect(body.errors).toBeUndefined();
    return body.data;
  };
  const ended = (runId: string) =>
    eventually(async () => {
      const run = await plugin._store.getRun(runId);
      expect(run.status).not.toBe('running');
      return run;
    });
  return {
    plugin,
    hooks: plugin.hooks,
    store: plugin._store,
    storeDir,
    url,
    token,
    signed,
    logger,
    call,
    post,
    graphql,
    ended,
  };
}
