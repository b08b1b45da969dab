import { expect, inject, onTestFinished, test } from 'vitest';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { sendByHttp } from '../../demo/harness/turns.ts';
import { run } from './sources.ts';
import { analyst, PROMPT, RIGHT_RESULT } from './story.ts';

async function expectWorkingInstall(install: string) {
  const model = await startScriptedModel(analyst);
  onTestFinished(() => model.close());
  const gateway = await Gateway.create({ modelUrl: model.url, plugin: { from: { install } } });
  onTestFinished(() => gateway.dispose());
  const client = new DebugClient(gateway);
  await gateway.start();
  await client.ready();

  const { runId } = await sendByHttp(gateway, PROMPT);
  await client.ended((recorded) => recorded.runId === runId);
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

export function openclawInstalls(sources) {
  test('after openclaw plugins install of a git URL, a turn is recorded, and openclaw ocdt forks and diffs it', () =>
    expectWorkingInstall(`git:file://${sources.repository}`));

  test('after openclaw plugins install of a built folder, the same holds', async () => {
    const folder = sources.folder('built');
    await run(folder, 'git', 'clone', sources.repository, '.');
    await run(folder, 'tar', '-xzf', inject('tarball'), '--strip-components=1', 'package/dist');
    // OpenClaw copies the folder, and refuses one of more than 50,000 files, as it is with the dev dependencies.
    await run(folder, 'npm', 'ci', '--omit=dev');
    await expectWorkingInstall(folder);
  });
}
