import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { waitFor } from '../../demo/harness/waiting.ts';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { run, shellEnv, useSources } from './sources.ts';

const USE_LIBRARY = `
  import { createPlugin } from '@ocdb/plugin';
  import { createClient } from '@ocdb/plugin/client';
  const plugin = createPlugin({ port: 0, storeDir: 'runs' });
  await plugin._ready;
  console.log(JSON.stringify(await createClient({ url: plugin._server.url }).request('{ runs { totalCount } }')));
  await plugin.close();
`;

/** The libraries' types come with the package. Without them these would be `any`, and raise no error. */
const USE_TYPES = `
  import type { Options } from '@ocdb/plugin';
  import { createClient, ListRunsDocument } from '@ocdb/plugin/client';
  // @ts-expect-error
  export const options: Options = { port: 'text' };
  // @ts-expect-error
  export const count: string = (await createClient({ url: '' }).request(ListRunsDocument, {})).runs.totalCount;
`;

async function expectWorkingInstall(project: string, spec: string) {
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  writeFileSync(join(project, 'session.jsonl'), jsonl(transcript(TWO_TURNS)));
  await run(project, 'npm', 'install', spec);
  expect(existsSync(join(project, 'node_modules', 'openclaw'))).toBe(false);

  const bin = join(project, 'node_modules', '.bin', 'ocdt');
  const ocdt = (...args) => run(project, bin, '--store-dir', 'runs', ...args);
  const server = spawn(bin, ['serve', '--port', '0', '--store-dir', 'runs', '--json'], {
    cwd: project,
    env: shellEnv(project),
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let printed = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (text) => {
      printed += text;
    });
  }
  const { url } = JSON.parse(await waitFor('ocdt serve', () => printed.includes('\n') && printed));

  const [{ runIds }] = JSON.parse(await ocdt('import', 'session.jsonl', '--json'));
  const fork = JSON.parse(await ocdt('fork', runIds[0], '--captured', '--mock', 'execute_sql=Station', '--json')).run;
  await expect(ocdt('diff', fork.id)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('+ "Station"'),
  });
  expect(await ocdt('export', fork.id)).toContain('Station');
  expect(await (await fetch(url, { headers: { accept: 'text/html' } })).text()).toContain('<script');
  server.kill('SIGINT');
  expect(await once(server, 'exit')).toEqual([0, null]);

  expect(await run(project, 'node', '--input-type=module', '--eval', USE_LIBRARY)).toContain(
    '{"runs":{"totalCount":3}}',
  );
  writeFileSync(join(project, 'typed.mts'), USE_TYPES);
  const modules = join(PROJECT_ROOT, 'node_modules');
  const flags = ['--noEmit', '--module', 'nodenext', '--typeRoots', join(modules, '@types'), '--types', 'node'];
  await run(project, join(modules, '.bin', 'tsc'), ...flags, 'typed.mts');
}

const sources = useSources();

test('the tarball holds the command, the library and the manifest, and no tests or benchmarks', async () => {
  const paths = (await run(sources.root, 'tar', '-tzf', inject('tarball'))).trim().split('\n');
  const needed = ['dist/cli/main.js', 'dist/plugin/index.d.ts', 'openclaw.plugin.json', 'schema/schema.graphql'];
  expect(paths).toEqual(expect.arrayContaining(needed.map((path) => `package/${path}`)));
  expect(paths.filter((path) => /\/(tests?|bench|demo|fixtures)\/|\.(test|bench)\./.test(path))).toEqual([]);
});

test('the tarball gives OpenClaw few files to copy at each load', async () => {
  const paths = (await run(sources.root, 'tar', '-tzf', inject('tarball'))).trim().split('\n');
  const manifest = JSON.parse(await run(sources.root, 'tar', '-xzOf', inject('tarball'), 'package/package.json'));
  expect([manifest.dependencies, manifest.optionalDependencies]).toEqual([undefined, undefined]);
  expect(paths.filter((path) => !path.includes('/node_modules/')).length).toBeLessThan(300);
});

test('after npm install of the tarball, ocdt serves, imports, forks and diffs, and the library loads', () =>
  expectWorkingInstall(sources.folder('from-tarball'), inject('tarball')));

test('after npm install of a git URL, the same holds', () =>
  expectWorkingInstall(sources.folder('from-git'), `git+file://${sources.repository}`));
