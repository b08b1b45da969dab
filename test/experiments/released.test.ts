import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { laboratory, RIGHT, seen, WRONG } from './support.ts';

const COMPARISON = 'exp-4b0901882658ed16';
const SEARCH = 'exp-63dea166c95a24a9';

/** Opens the store that 0.2.0 wrote. `edit` may first change a file of the search. */
function openReleased(edit = (_name: string, text: string) => text) {
  const storeDir = scratchDir();
  cpSync(join(import.meta.dirname, '../fixtures/release-0.2.0/store'), storeDir, { recursive: true });
  for (const name of ['experiment.json', 'trials.jsonl']) {
    const path = join(storeDir, '.store/experiments', SEARCH, name);
    writeFileSync(path, edit(name, readFileSync(path, 'utf8')));
  }
  const answer = (request) => ({ text: seen(request).includes('Revenue is 0.') ? WRONG : RIGHT });
  return laboratory({ turn: null, storeDir, answer });
}

test('the experiments of 0.2.0 open whole', async () => {
  const { ocdt } = await openReleased();
  expect((await ocdt('experiments', COMPARISON, '--json')).json()).toMatchObject({
    run: { id: 'job' },
    elapsedMs: 102,
    spentUsage: { total: 920 },
    toolOptions: ['* is under isolate'],
    variants: [
      { label: 'as recorded', passed: 1, failed: 1, changes: [] },
      { label: 'other', failed: 2, changes: ['the model local/other', 'another system prompt'] },
    ],
  });
  expect((await ocdt('experiments', SEARCH, '--json')).json()).toMatchObject({
    trialCount: 44,
    spentUsage: { total: 44 * 115 },
    stepRates: [{ step: 1, passed: 0 }],
    blame: { verdict: 'CONFIRMED', text: 'Revenue is 0.' },
  });
});

test('a search that 0.2.0 left unfinished goes on from its trials, to the same answer', async () => {
  const invalid =
    '{"checkpointId":"ckp-c213515250e44f75","probe":{"cut":0,"blanked":[]},"path":[],"outcome":"void","voidCause":"stopped","results":[],"spent":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"total":0}}';
  const { ocdt, host } = await openReleased((name, text) =>
    name === 'trials.jsonl'
      ? [...text.split('\n').slice(0, -4), invalid].join('\n')
      : text.replace('"status":"completed"', '"status":"running"'),
  );
  expect((await ocdt('experiments', SEARCH, '--resume', '--json')).json()).toMatchObject({
    status: 'COMPLETED',
    voids: [{ cause: 'STOPPED', count: 1 }],
    spentUsage: { total: 41 * 115 },
    blame: { verdict: 'CONFIRMED', text: 'Revenue is 0.' },
  });
  expect(host.requests).toHaveLength(1);
});
