import { expect, test } from 'vitest';
import { chipsIn, filterOf, filtersIn } from '../../web/viewer/runs/filter.ts';

const params = (query) => new URLSearchParams(query);

test.each([
  ['pinned=true', { pinned: true }],
  ['pinned=yes', { pinned: true }],
  ['pinned=False', { pinned: false }],
  ['pinned=perhaps', {}],
  ['status=failed', { status: 'FAILED' }],
  ['finding=ANY', { anyFinding: true }],
  ['finding=LOOP', { finding: 'LOOP' }],
])('?%s asks for %j', (query, filter) => {
  expect(filterOf(params(query))).toEqual(filter);
});

test('a period and a From date both hold', () => {
  const startOf = (query) => Date.parse(filterOf(params(query)).startedAfter);
  expect(startOf('hours=168&startedAfter=2999-01-01')).toBe(startOf('startedAfter=2999-01-01'));
  expect(startOf('hours=168&startedAfter=2001-01-01')).toBeGreaterThan(startOf('startedAfter=2001-01-01'));
});

test('a filter that cannot be read shows no chip, and another page takes over the filters alone', () => {
  expect(chipsIn(params('pinned=perhaps&startedAfter=soon&agentId=main'))).toEqual([['agentId', 'Agent: main']]);
  expect(String(filtersIn(params('q=x&status=FAILED&agentId=main&by=DAY')))).toBe('status=FAILED&agentId=main');
});
