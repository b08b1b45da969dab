import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { axisOf } from '../../web/viewer/run/axis.ts';
import { layOut } from '../../web/viewer/run/steps.ts';
import { nestForks } from '../../web/viewer/runs/families.ts';
import { jsonTokens } from '../../web/viewer/ui/json-tokens.ts';

const time = (ms) => new Date(ms).toISOString();
const run = { mode: 'LIVE', coarse: false, status: 'COMPLETED', startedAt: time(0) };

const pair = (kind, id, at, call) =>
  ['BEFORE', 'AFTER'].map((side) => ({
    id: side + id,
    boundary: `${side}_${kind}_CALL`,
    createdAt: time(at),
    origin: 'LIVE',
    edits: [],
    toolCall: null,
    modelCall: null,
    ...call,
  }));
const model = (id, at, durationMs) =>
  pair('MODEL', id, at, { modelCall: { before: { id: `BEFORE${id}` }, model: id, durationMs } });
const tool = (id, at, durationMs, parent) =>
  pair('TOOL', id, at, { toolCall: { id, name: id, basis: 'EXECUTED', durationMs, parent } });

const moments = [
  model('first', 5, 100),
  tool('slow', 6, 50),
  tool('inner1', 7, 10, { id: 'slow' }),
  tool('inner2', 8, 10, { id: 'slow' }),
  tool('quick', 9, 20),
  model('second', 10, 100),
].flat();
const starts = (facts) => layOut({ ...run, ...facts }, moments, 0).map((step) => step.start);

test('a recorded run is laid out by its times', () => {
  expect(starts({})).toEqual([5, 6, 7, 8, 9, 10]);
});

test.each([{ mode: 'FORK' }, { mode: 'IMPORT' }, { coarse: true }])(
  'a run with %o is laid out by durations, with parallel calls side by side',
  (facts) => {
    expect(starts(facts)).toEqual([0, 100, 100, 110, 100, 150]);
  },
);

test('an axis holds its steps, and has a few ticks with different labels', async () => {
  const steps = fc.array(fc.record({ start: fc.nat(1e8), length: fc.nat(1e6) }), { maxLength: 3 });
  const holds = (given) => {
    const { from, span, ticks } = axisOf(given);
    expect(given.every(({ start, length }) => start >= from && start + length <= from + span)).toBe(true);
    expect(new Set(ticks.map((tick) => tick.label)).size).toBe(ticks.length);
    expect(ticks.length).toBeLessThan(6);
  };
  await fc.assert(fc.property(steps, holds), { seed: 1 });
});

test('JSON is indented as JSON.stringify would, but long numbers and repeated keys stay as recorded', async () => {
  const indent = (text) =>
    jsonTokens(text)
      ?.map((token) => token.text)
      .join('');
  await fc.assert(
    fc.property(
      fc.array(fc.jsonValue({ maxDepth: 4 })),
      (value) => indent(JSON.stringify(value)) === JSON.stringify(value, null, 2),
    ),
    { seed: 1 },
  );
  expect(indent('{"id":12345678901234567890,"id":1.0}')).toBe('{\n  "id": 12345678901234567890,\n  "id": 1.0\n}');
  expect(indent('{"cut": "sho')).toBeUndefined();
});

test('a fork whose parent is not listed stands by itself', () => {
  const member = (id, parent) => ({ id, startedAt: time(0), parent: parent && { id: parent } });
  const rows = nestForks([
    member('grandchild', 'child'),
    member('orphan', 'gone'),
    member('child', 'root'),
    member('root'),
  ]);
  expect(rows.map(({ run, depth }) => `${run.id} ${depth}`)).toEqual(['root 0', 'child 1', 'grandchild 2', 'orphan 0']);
});
