import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pendingOptionsOf } from '../../src/app/status.ts';
import { SavedOptions } from '../../src/gateways/saved-options.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

function setUp(loaded = {}) {
  const stateDir = scratchDir();
  const configFile = join(stateDir, 'openclaw.json');
  const save = (config, entry = {}) => {
    writeFileSync(`${configFile}.new`, JSON.stringify({ plugins: { entries: { ours: { ...entry, config } } } }));
    renameSync(`${configFile}.new`, configFile);
  };
  save(loaded);
  return { options: new SavedOptions(loaded, { configFile, stateDir, pluginId: 'ours' }), save, configFile, stateDir };
}

test('an exclusion applies at once, and only lifting one waits', () => {
  const { options, save } = setUp({ excludeAgents: ['old'] });
  expect(options.exclusions).toBe(options.exclusions);
  expect(pendingOptionsOf(options)).toEqual([]);
  save({ excludeSessions: ['new'], workspace: { record: false, exclude: ['*.db'], maxFiles: 5 }, port: 7887 });
  expect(options.exclusions).toEqual({
    excludeAgents: ['old'],
    excludeSessions: ['new'],
    workspace: { record: false, exclude: ['*.db'] },
  });
  expect(pendingOptionsOf(options)).toEqual(['excludeAgents', 'workspace.maxFiles']);
});

test('it is found in an included file, with its variables, beside a mistake', () => {
  const { options, save, stateDir } = setUp();
  writeFileSync(join(stateDir, '.env'), 'WHO=sam');
  writeFileSync(join(stateDir, 'ours.json5'), '{}');
  save({ $include: './ours.json5' });
  expect(options.exclusions.excludeAgents).toEqual([]);
  writeFileSync(join(stateDir, 'ours.json5'), `\ufeff{ excludeAgents: ['\${WHO}',], prot: 1 } // mine`);
  expect([options.exclusions.excludeAgents, pendingOptionsOf(options)]).toEqual([['sam'], ['prot (not valid)']]);
});

test('it stays while the file is half written, and turning the plugin off is one too', () => {
  const { options, save, configFile } = setUp();
  save({}, { enabled: false });
  expect(options.exclusions.excludeSessions).toEqual(['*']);
  writeFileSync(configFile, '{"plugins": {');
  expect(options.exclusions.excludeSessions).toEqual(['*']);
});

test('no file is recorded once workspace.record is saved as false', async () => {
  const { options, save } = setUp();
  const { hooks, ended } = await startService({ host: { savedOptions: options } });
  const workspaceDir = scratchDir();
  const noWorkspaceOf = async (runId) => {
    hooks.beforeAgentRun({ runId, workspaceDir });
    recordTurn(hooks, { runId });
    return (await ended(runId)).noWorkspace;
  };
  expect(await noWorkspaceOf('before')).toBeUndefined();
  save({ workspace: { record: false } });
  expect(await noWorkspaceOf('after')).toContain('workspace.record');
});
