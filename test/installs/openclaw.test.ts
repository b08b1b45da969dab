// The tarball is installed in test/gateway/lifecycle.test.ts. These two gateways take the other two ways, and share a home.

import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { sendByHttp } from '../../demo/harness/turns.ts';
import { waitFor } from '../../demo/harness/waiting.ts';
import { writeFiles } from '../workspace/support.ts';
import { run, useSources } from './sources.ts';
import { analyst, PROMPT, RIGHT_RESULT } from './story.ts';

const sources = useSources();

async function builtFolder() {
  const folder = sources.folder('built');
  await run(folder, 'git', 'clone', sources.repository, '.');
  await run(folder, 'tar', '-xzf', inject('tarball'), '--strip-components=1', 'package/dist');
  // OpenClaw copies the folder, and refuses one of more than 50,000 files, as it is with the dev dependencies.
  await run(folder, 'npm', 'ci', '--omit=dev');
  return folder;
}

async function installAndRecord(install: string, home: string) {
  const model = await startScriptedModel(analyst);
  onTestFinished(() => model.close());
  const plugin = { from: { install }, options: { port: undefined, storeDir: undefined } };
  const gateway = await Gateway.create({ modelUrl: model.url, plugin, home });
  onTestFinished(() => gateway.dispose());
  await gateway.start();
  const [, debugUrl, storeDir] = await waitFor('the service', () =>
    /is at (\S+), and records to (\S+)/.exec(gateway.log()),
  );
  const { runId } = await sendByHttp(gateway, PROMPT);
  const client = new DebugClient({ debugUrl, storeDir });
  await client.ended((recorded) => recorded.runId === runId);
  expect(await client.graphql('{ recorderStatus { pendingOptions } }')).toEqual({
    recorderStatus: { pendingOptions: [] },
  });
  return { gateway, debugUrl, storeDir, runId };
}

async function expectWorkingCommand({ gateway, runId }) {
  expect(JSON.parse(await gateway.openclaw('ocdt', 'runs', '--json'))).toMatchObject([
    { id: runId, status: 'COMPLETED', toolCallCount: 2 },
  ]);
  const mocks = ['--mock', `execute_sql=${JSON.stringify(RIGHT_RESULT)}`, '--mock', 'save_report=saved'];
  const forked = await gateway.openclaw('ocdt', 'fork', 'last', '--auto', ...mocks);
  expect(forked).toContain('Q3 revenue was $1,284,000.');
  expect(gateway.marks().map(({ tool }) => tool)).toEqual(['execute_sql', 'save_report']);
  await expect(gateway.openclaw('ocdt', 'diff', /fork-\w+/.exec(forked)[0])).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The reply changed.'),
  });
}

test('installed from git and from a folder, with no options, each gateway records to a store that its own ocdt forks', async () => {
  const home = sources.folder('home');
  // The default port stays free for whoever runs the tests.
  writeFiles(home, { '.ocdt/ports/7887': home });
  const fromGit = await installAndRecord(`git:file://${sources.repository}`, home);
  const fromFolder = await installAndRecord(await builtFolder(), home);

  expect(fromGit.storeDir).toBe(join(home, '.ocdt', 'runs'));
  expect(fromFolder.storeDir).toContain(join(home, '.ocdt', 'gateways'));
  expect(fromFolder.debugUrl).not.toBe(fromGit.debugUrl);
  await expectWorkingCommand(fromGit);
  await expectWorkingCommand(fromFolder);
});
