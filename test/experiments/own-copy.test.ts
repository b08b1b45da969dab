import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { resultMessage } from '../../src/model/message.ts';
import { writeLauncher } from '../../src/workspace/confinement/launcher.ts';
import { launch } from '../../src/workspace/confinement/spawn.ts';
import { viewOf } from '../../src/workspace/confinement/view.ts';
import { isLinux, MODULES, read, write } from '../confinement/support.ts';
import { exec, recordJob } from '../forks/file-world.ts';
import { workspaceWith } from '../workspace/support.ts';
import { laboratory, stepOf } from './support.ts';

const BAD_BUILD = './bump dist/out.js';

/** The source made a bad build, and the user has since made a good one. Commands in a copy really run. */
async function project(options = {}) {
  const lab = await laboratory({ turn: false, ...options });
  const dir = workspaceWith({ '.gitignore': 'dist\n', 'dist/out.js': 'good', ...MODULES });
  write(join(dir, 'bump'), '#!/bin/sh\necho bad > $1', 0o755);
  const checkpoints = await recordJob(lab, 'source', dir, [[exec(BAD_BUILD)]]);
  write(join(dir, 'dist/out.js'), 'good');
  lab.host.tools.execute = async ({ calls: [call], copy, signal }) => {
    const launcher = await writeLauncher(await viewOf(copy), call.arguments);
    return [{ result: resultMessage(call, (await launch(launcher, { timeoutMs: 60_000, signal })).output) }];
  };
  const trialOf = async (agentsCommand, command) => {
    lab.host.answer = (request) => (stepOf(request) === 0 ? { calls: [exec(agentsCommand)] } : { text: 'Done.' });
    const { checkpointId } = checkpoints.find(({ boundary }) => boundary === 'before_model_call');
    const id = await lab.start('startExperiment', { checkpointId, repeat: 1, expect: [{ command }] });
    const { variants, voids } = await lab.finished(id);
    const copies = join(lab.storeDir, '.store', 'copies');
    await vi.waitFor(() => expect(existsSync(copies) ? readdirSync(copies) : []).toEqual([]));
    expect(read(dir, 'dist/out.js')).toBe('good');
    return voids[0] ?? (variants[0].passed > 0 ? 'pass' : 'fail');
  };
  return { trialOf };
}

describe.runIf(isLinux)("a command expectation runs in the trial's own copy", () => {
  test.each([
    ['a bad build', 'echo worse > dist/out.js', 'grep -q good dist/out.js', 'fail'],
    ["the recording's bad build, whose result is reused", BAD_BUILD, 'grep -q good dist/out.js', 'fail'],
    [
      'an installed package',
      'mkdir node_modules/tax && echo > node_modules/tax/index.js',
      'test -s node_modules/tax/index.js',
      'pass',
    ],
  ])('and sees %s', async (_, agentsCommand, command, outcome) => {
    expect(await (await project()).trialOf(agentsCommand, command)).toBe(outcome);
  });

  test('and a trial is invalid if it, or its expectation, passes a limit', async () => {
    const { trialOf } = await project({ copyLimits: { diskMb: 2 } });
    const filling = 'head -c 4M /dev/zero > big';
    const invalid = { cause: 'LIMIT', reason: expect.stringContaining('copyLimits.diskMb') };
    expect(await trialOf(filling, 'true')).toMatchObject(invalid);
    expect(await trialOf('touch small', filling)).toMatchObject(invalid);
  });
});
