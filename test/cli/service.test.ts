import { describe, expect, test } from 'vitest';
import { locate } from '../../cli/service/locate.ts';
import { noteServiceUrl } from '../../src/client/local/token.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { cli, deadUrl, impostor, scratchFile, setUp, spawnCli, startCli } from './support.ts';

describe('finding the service', () => {
  const configFor = (config) =>
    scratchFile(
      'openclaw.json',
      `// A comment.\n{ plugins: { entries: { '${PLUGIN_ID}': { config: ${JSON.stringify(config)}, }}}}`,
    );

  test("the store is the flag's, the environment's, the caller's or the config's, in that order", () => {
    const env = { OPENCLAW_CONFIG_PATH: configFor({ storeDir: '/d' }) };
    const full = { ...env, OCDT_STORE_DIR: '/b' };
    const found = [
      locate({ storeDir: '/a' }, full, { storeDir: '/c' }),
      locate({}, full, { storeDir: '/c' }),
      locate({}, env, { storeDir: '/c' }),
      locate({}, env, {}),
    ];
    expect(found.map(({ storeDir }) => storeDir)).toEqual(['/a', '/b', '/c', '/d']);
  });

  test("the address is the flag's, the environment's, the store's note, or the store's port", () => {
    const storeDir = scratchDir();
    const env = { OPENCLAW_CONFIG_PATH: configFor({ storeDir, port: 4 }) };
    expect(locate({ storeDir: scratchDir() }, env, {}).url).toBe('http://127.0.0.1:7887');
    expect(locate({}, env, {}).url).toBe('http://127.0.0.1:4');
    noteServiceUrl(storeDir, 'http://127.0.0.1:3');
    expect(locate({}, env, {}).url).toBe('http://127.0.0.1:3');
    expect(locate({}, { ...env, OCDT_URL: 'localhost:2' }, {}).url).toBe('http://localhost:2');
    expect(locate({ url: 'http://[::1]:1/graphql' }, { ...env, OCDT_URL: 'localhost:2' }, {}).url).toBe(
      'http://[::1]:1',
    );
    expect(() => locate({ url: 'ftp://localhost' }, env, {})).toThrow('not the address');
  });

  test('with none running, each command says so and how to start one', async () => {
    const env = { OCDT_URL: await deadUrl() };
    for (const argv of [['runs'], ['tail'], ['open', '--print'], ['check', 'last'], ['import', '-']]) {
      const { code, stderr } = await cli(argv, { env });
      expect([code, stderr]).toEqual([2, expect.stringMatching(/No Debug Service answers.*ocdt serve/s)]);
    }
    expect(JSON.parse((await cli(['runs', '--json'], { env })).stderr).error.code).toBe('UNREACHABLE');
  });

  test("another store's service is not taken for that of the named store", async () => {
    const [{ url }, storeDir] = [await setUp(), scratchDir()];
    noteServiceUrl(storeDir, url);
    expect((await cli(['runs', '--store-dir', storeDir])).stderr).toContain('is not the service of the store');
  });

  test('serve says where the service of a store in use is', async () => {
    const { env, url } = await setUp();
    const { code, stderr } = await spawnCli(['serve', '--port', '0'], env).ended;
    expect([code, stderr]).toEqual([2, expect.stringContaining(`Its service is at ${url}`)]);
  });
});

describe('the token', () => {
  test('is found by itself, for GraphQL, subscriptions and REST', async () => {
    const { ocdt } = await setUp({ auth: 'all' });
    for (const argv of [['runs'], ['fork', 'last'], ['export', 'last']]) expect((await ocdt(...argv)).code).toBe(0);
  });

  test('can be given as OCDT_TOKEN, and without it the refusal says how', async () => {
    const { url, token, host } = await setUp();
    const refused = await cli(['fork', 'last', '--url', url]);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/live model.*OCDT_TOKEN/s)]);
    expect(host.requests).toEqual([]);
    expect((await cli(['fork', 'last', '--captured', '--url', url])).code).toBe(0);
    expect((await cli(['fork', 'last'], { env: { OCDT_URL: url, OCDT_TOKEN: token } })).code).toBe(0);
  });

  test("is not sent to a server that only passes on the real service's proof", async () => {
    const { env, url, token } = await setUp();
    const relay = await impostor(async (request, response) => {
      response.end(request.url.startsWith('/auth/proof') ? await (await fetch(url + request.url)).text() : '{}');
    });
    for (const argv of [['runs'], ['open', '--print']]) await cli([...argv, '--url', relay.url], { env });
    expect(relay.seen.join()).toMatch(/auth\/proof.*graphql.*auth\/tickets/);
    expect(relay.seen.join()).not.toContain(token);
  });

  test('is not sent to what takes over the port while tail waits to reconnect', async () => {
    const { env, url, plugin, token } = await setUp();
    const tail = startCli(['tail'], { env });
    await eventually(() => expect(tail.printed.stderr).toContain('Following'));
    await plugin.close();
    const { seen } = await impostor(
      (_request, response) => response.end('{"proof":"guess"}'),
      Number(new URL(url).port),
    );
    await eventually(() => expect(seen.length).toBeGreaterThan(1));
    expect(seen.filter((request) => !request.includes('/auth/proof') || request.includes(token))).toEqual([]);
  });
});
