import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { resultText } from '../../src/model/message.ts';

const call = (name, args) => ({ name, args });
const read = (path) => call('read', { path });
const write = (path, content) => call('write', { path, content });
const bump = (path) => call('exec', { command: `./bump ${path}` });
const SAVE = call('save_report', { title: 'Q3', body: 'Fine.' });
const FILES = { 'kept.txt': 'kept', 'count.txt': '', bump: '#!/bin/sh\nprintf + >> "$1"\n' };

/**
 * What every host must do (`src/host/contract.ts`), as seen through the service on top of it. `open` gives:
 *
 * - `workspaceDir` and `describeCall`
 * - `doing(...calls)`: a prompt on which the model makes these calls one by one, and then answers
 * - `failing`: a prompt on which the provider fails for good
 * - `record(prompt)` and `fork(checkpoint, config)`, which give `{ run, start, results, requests }`
 * - `effects()`: how often `save_report` has really run
 */
export function hostConformance(open) {
  let host = {};
  let source = {};
  const textIn = (name) => readFileSync(join(host.workspaceDir, name), 'utf8');
  const fork = (policy, ...calls) =>
    host.fork(source.start, { toolPolicyMap: { '*': policy }, edits: { userMessage: host.doing(...calls) } });
  const textsOf = ({ results }) => results.map(({ result }) => resultText(result));

  beforeEach(async () => {
    host = await open();
    for (const [name, text] of Object.entries(FILES))
      writeFileSync(join(host.workspaceDir, name), text, { mode: 0o755 });
    source = await host.record(host.doing(read('kept.txt')));
    return () => {
      for (const name of [...Object.keys(FILES), 'new.txt']) rmSync(join(host.workspaceDir, name), { force: true });
    };
  });

  it('sends a live model what it was sent in the turn, and knows which model that was', async () => {
    const { run, requests } = await host.fork(source.start, { debugContext: false });
    const wordsOf = ({ system, systemPrompt = system, messages }) => [systemPrompt, messages.map(({ role }) => role)];
    expect(requests.map(wordsOf)).toEqual(source.requests.map(wordsOf));
    expect([run.status, run.model]).toEqual(['completed', source.run.model]);
  });

  it("refuses an unknown model before a fork starts, and ends a fork on its provider's error", async () => {
    await expect(host.fork(source.start, { modelOverride: { mode: 'live', ref: 'no/such' } })).rejects.toThrow(
      'UNKNOWN_MODEL',
    );
    const { run } = await host.fork(source.start, { edits: { userMessage: host.failing } });
    expect([run.status, run.fork.endReason]).toEqual(['failed', 'model_error']);
  });

  it('runs an effect exactly once where it is to be executed, and never otherwise', async () => {
    const before = host.effects();
    for (const policy of ['reuse_result', 'forbid_replay', 'isolate']) await fork(policy, SAVE);
    expect(host.effects()).toBe(before);
    const { results } = await fork('re_execute', SAVE);
    expect([host.effects(), results[0].isError]).toEqual([before + 1, false]);
  });

  it('refuses a tool that the source did not have', async () => {
    const { results } = await fork('re_execute', call('format_disk', {}));
    expect(results).toMatchObject([{ isError: true }]);
    expect(resultText(results[0].result)).toContain('format_disk');
  });

  it('keeps the file tools and the shell in the private copy, where they share their files', async () => {
    const outside = join(host.workspaceDir, '../conformance-escape.txt');
    const isolated = await fork(
      'isolate',
      write(join(host.workspaceDir, 'new.txt'), 'new'),
      bump('new.txt'),
      read('./new.txt'),
      write('../conformance-escape.txt', 'out'),
    );
    expect(textsOf(isolated)[2]).toBe('new+');
    expect([existsSync(join(host.workspaceDir, 'new.txt')), existsSync(outside)]).toEqual([false, false]);
  });

  it('says truly what its tools do', async () => {
    const calls = [
      write('new.txt', 'one two'),
      call('edit', { path: 'new.txt', edits: [{ oldText: 'two', newText: 'three' }] }),
      read('new.txt'),
      bump('count.txt'),
      SAVE,
    ];
    const described = calls.map(({ name, args }) => host.describeCall(name, args, host.workspaceDir));
    expect(described.map(({ kind, writes }) => [kind, writes.files])).toEqual([
      ['file', ['new.txt']],
      ['file', ['new.txt']],
      ['file', []],
      ['shell', ['.']],
      ['effect', ['.']],
    ]);

    const [written, edited, readBack] = described;
    const foretold = edited.textAfter(written.textAfter(undefined));
    const real = await fork('re_execute', ...calls.slice(0, 4));
    expect(['new.txt', 'count.txt', 'kept.txt'].map(textIn)).toEqual([foretold, '+', 'kept']);
    expect(textsOf(real)[2]).toBe(readBack.resultFor(foretold));
  });
}
