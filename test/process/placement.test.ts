import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { runCli } from '../../cli/program.ts';
import { readHostConfig } from '../../cli/service/host-config.ts';
import { locate } from '../../cli/service/locate.ts';
import { registerCommand } from '../../plugin/openclaw/command.ts';
import { readServiceUrl } from '../../src/client/local/token.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { placeGateway } from '../../src/gateways/placement.ts';
import { spawnCli } from '../cli/support.ts';
import { memoryLogger, scratchDir } from '../support/scratch.ts';
import { patiently } from './support.ts';

vi.mock('../../cli/program.ts', () => ({ runCli: vi.fn(() => 0) }));

const pluginsWith = (config) => ({ entries: { [PLUGIN_ID]: { config } } });

/** A user's home, with helpers that name paths in it. */
function useHome() {
  const home = scratchDir();
  vi.stubEnv('HOME', home);
  vi.stubEnv('OPENCLAW_HOME', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  const logger = memoryLogger();
  const write = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
  };
  const install = (folder, config = {}) => write(`${folder}/openclaw.json`, { plugins: pluginsWith(config) });
  const start = (folder, options = {}) => placeGateway(options, join(home, folder), logger);
  return { home, logger, write, install, start, standard: join(home, '.ocdt/runs') };
}

describe('gateways of one user', () => {
  test('get a store and a port each, and keep them whichever starts first', async () => {
    const { install, start, standard } = useHome();
    for (const folder of ['.openclaw', '.openclaw-work']) install(folder);
    const first = await start('.openclaw');
    const second = await start('.openclaw-work');
    expect(first).toMatchObject({ storeDir: standard, port: 7887 });
    expect(second.storeDir).toMatch(/\.ocdt\/gateways\/openclaw-work-\w{8}$/);
    expect(second.port).toBeGreaterThan(7887);
    expect([await start('.openclaw-work'), await start('.openclaw')]).toEqual([second, first]);

    expect(locate({}, {}, {})).toMatchObject({ storeDir: standard, port: 7887 });
    const found = locate({}, { OPENCLAW_PROFILE: 'work' }, {});
    expect(found).toMatchObject({ storeDir: second.storeDir, port: second.port, wantsThisStore: true });
  });

  test('`openclaw ocdt` takes the default store for no choice, also once the host has expanded it', async () => {
    const { standard } = useHome();
    for (const storeDir of ['~/.ocdt/runs', standard, '/chosen']) {
      const program = new Command();
      const config = { plugins: pluginsWith({ storeDir }) };
      registerCommand({ id: PLUGIN_ID, registerCli: (register) => register({ program, config }) });
      await program.parseAsync(['ocdt', 'runs'], { from: 'user' });
    }
    expect(vi.mocked(runCli).mock.calls.map(([, defaults]) => defaults)).toEqual([{}, {}, { storeDir: '/chosen' }]);
  });

  test("an earlier store stays the default profile's, or else goes to the profile that asks", async () => {
    for (const usesDefault of [true, false]) {
      const { write, install, start, standard } = useHome();
      write('.ocdt/runs/.store/format.json', { version: 1 });
      install('.openclaw-work');
      if (usesDefault) install('.openclaw');
      expect((await start('.openclaw-work')).storeDir === standard).toBe(!usesDefault);
      expect(locate({}, {}, {}).storeDir).toBe(standard);
    }
  });

  test('with stores of their own choice still get different ports, and are warned if they share one', async () => {
    const { home, install, start, logger } = useHome();
    for (const folder of ['a', 'b']) install(folder);
    const options = { storeDir: join(home, 'shared') };
    const [a, b] = [await start('a', options), await start('b', options)];
    expect([a.storeDir, b.storeDir, a.port === b.port]).toEqual([options.storeDir, options.storeDir, false]);
    expect(logger.lines).toEqual([expect.stringContaining('Give each gateway a storeDir of its own')]);
  });

  test("the ocdt of a copied profile that never ran does not take the original's store", async () => {
    const { home, install, start, standard } = useHome();
    install('.openclaw');
    await start('.openclaw');
    cpSync(join(home, '.openclaw'), join(home, '.openclaw-copy'), { recursive: true });
    const found = locate({}, { OPENCLAW_PROFILE: 'copy' }, {});
    expect([found.storeDir === standard, found.wantsThisStore]).toEqual([false, true]);
  });
});

describe("ocdt reads a gateway's config", () => {
  test('through includes, which merge in order and give way to their siblings', () => {
    const { write } = useHome();
    write('.openclaw/openclaw.json', `{ plugins: { $include: ['./a/one.json5', 'two.json5'], enabled: true } }`);
    write('.openclaw/a/one.json5', {
      enabled: false,
      allow: [PLUGIN_ID],
      ...pluginsWith({ $include: './ours.json5' }),
    });
    write('.openclaw/a/ours.json5', `// Ours.\n{ storeDir: '/one', port: 1 }`);
    write('.openclaw/two.json5', { allow: ['other'], ...pluginsWith({ port: 2 }) });
    expect(readHostConfig({})).toMatchObject({ hasEntry: true, blockedBy: undefined, storeDir: '/one', port: 2 });
    write('.openclaw/two.json5', { $include: './openclaw.json' });
    expect(readHostConfig({})).toBeUndefined();
  });

  test("with variables, for which the service's note counts once there is one", async () => {
    const { home, write, start } = useHome();
    const plugins = pluginsWith({ storeDir: `\${A}/\${B}/\${C}/$\${D}` });
    write('.openclaw/openclaw.json', { env: { vars: { A: 'x', B: 'x', C: 'c' } }, plugins });
    write('.openclaw/.env', 'A=y\nB=b\n');
    expect(locate({}, { A: '/a' }, {}).storeDir).toBe(`/a/b/c/\${D}`);
    await start('.openclaw', { storeDir: join(home, 'real') });
    expect(locate({}, { A: '/a' }, {}).storeDir).toBe(join(home, 'real'));
  });
});

describe('ocdt serve keeps the guard of a gateway that listens beyond loopback', { timeout: 120_000 }, () => {
  test.each(['its config', "the store's note"])('as %s tells', async (source) => {
    const { home, install, start } = useHome();
    const options = { host: '0.0.0.0', port: 0, storeDir: join(home, 'guarded') };
    if (source === 'its config') install('.openclaw', options);
    else await start('elsewhere', options);
    const env = { HOME: home, OPENCLAW_CONFIG_PATH: join(home, '.openclaw/openclaw.json') };
    spawnCli(['serve', '--port', '0', '--store-dir', options.storeDir], env);
    const url = await patiently(() => readServiceUrl(options.storeDir) ?? expect.fail('not serving yet'));
    expect((await fetch(`${url}/runs`)).status).toBe(401);
  });
});
