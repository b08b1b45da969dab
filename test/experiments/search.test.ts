import { expect, test, vi } from 'vitest';
import {
  geometricDecline,
  gradualDecline,
  noCause,
  plantedSection,
  plantedStep,
  sectionSearch,
  simulate,
  stepSearch,
} from '../../bench/work/blame-simulation.ts';
import { differencesOf } from '../../src/experiments/results.ts';
import { searchBlindly } from '../../src/experiments/search/cause.ts';
import { contextSections, textOfSection, withoutSections } from '../../src/experiments/search/context.ts';
import { binomialTest, fisherTest, rateOf } from '../../src/experiments/statistics.ts';

vi.setConfig({ testTimeout: 120_000 });

const tally = (passed: number, failed: number) => ({ passed, failed });

test('the statistics give the textbook values', () => {
  expect(rateOf(tally(8, 2))).toEqual({ value: 0.8, low: expect.closeTo(0.4902, 4), high: expect.closeTo(0.9433, 4) });
  expect(rateOf(tally(0, 10))).toEqual({ value: 0, low: 0, high: expect.closeTo(0.2775, 4) });
  expect(rateOf(tally(0, 0))).toBeUndefined();
  // The lady who tasted tea.
  expect(fisherTest(tally(4, 0), tally(0, 4))).toBeCloseTo(1 / 70);
  expect(fisherTest(tally(3, 1), tally(1, 3))).toBeCloseTo(17 / 70);
  expect(binomialTest(tally(9, 1), 0.5)).toBeCloseTo(11 / 1024);
});

test('a lead that would do for one pair of variants does not do for many', () => {
  const variant = (passed: number) => ({ checkpointId: 'start', ...tally(passed, 10 - passed) });
  const toldApart = (passes) => differencesOf(passes.map(variant)).map(({ distinguishable }) => distinguishable);
  expect(toldApart([2, 8])).toEqual([true]);
  expect(toldApart([2, 8, 2, 3])).toEqual([false, false, false]);
});

test.each([
  ['a step among 12', stepSearch, plantedStep(12, 0.9, 0.05), 0, 45],
  ['a step among 12, with a fifth of the trials invalid', stepSearch, plantedStep(12, 0.9, 0.05), 0.2, 60],
  ['a step among 50 that passes only from a window', stepSearch, plantedStep(50, 0.9, 0.05, 10), 0, 65],
  ['a section among 40', sectionSearch, plantedSection(40, 0.9, 0.05), 0, 50],
])('%s is found in seeded simulations', (_, method, planting, invalid, trials) => {
  const score = simulate(method, { planting, agents: 40, invalid });
  expect(score.confirmedRight).toBeGreaterThanOrEqual(0.97);
  expect(score.confirmedWrong).toBe(0);
  expect(score.meanTrials).toBeLessThan(trials);
});

test('a step among 1,000 is found', () => {
  expect(simulate(stepSearch, { planting: plantedStep(1000, 0.9, 0.05), agents: 2 }).confirmedRight).toBe(1);
});

test.each([
  ['no cause', noCause(12, 0.05)],
  ['a gradual decline', gradualDecline(20, 0.9, 0.05)],
  ['a gradual decline in a short run', gradualDecline(8, 0.9, 0.05)],
  ['a gradual decline over three steps', gradualDecline(3, 0.9, 0.05)],
  ['a decline by the same fraction at each step', geometricDecline(8, 0.9, 0.05)],
])('at most one search in fifty confirms a step for %s', (_, planting) => {
  expect(simulate(stepSearch, { planting, agents: 200 }).confirmedWrong).toBeLessThanOrEqual(0.02);
});

test('a plain decline ends the search before its budget, and is not taken for a failure from everywhere', () => {
  const history = [];
  const search = () => searchBlindly(6, [], history, 1000 - history.length);
  while (search().next.length > 0 && history.length < 1000) {
    for (const probe of search().next) {
      const tries = history.filter((trial) => trial.probe.forkPoint === probe.forkPoint).length;
      const rate = 0.9 - 0.17 * probe.forkPoint;
      history.push({ probe, outcome: Math.round((tries + 1) * rate) > Math.round(tries * rate) ? 'pass' : 'fail' });
    }
  }
  expect(search()).toMatchObject({ verdict: 'inconclusive', failsFromEverywhere: false, next: [] });
  expect(history.length).toBeLessThan(200);
});

test('fork points whose trials are always invalid are left for those that tell', () => {
  const history = [];
  const next = () => searchBlindly(12, [], history, 200).next;
  while (next().length > 0) {
    for (const probe of next()) {
      history.push({ probe, outcome: probe.forkPoint < 7 ? 'invalid' : probe.forkPoint <= 9 ? 'pass' : 'fail' });
    }
  }
  expect(searchBlindly(12, [], history, 200)).toMatchObject({ verdict: 'confirmed', step: 9 });
  expect(history.filter(({ outcome }) => outcome === 'invalid').length).toBeLessThan(10);
});

test('a long file is searched by its headings and then its lines, and blanking touches nothing else', () => {
  const section = (name: string) => [`## ${name}`, ...Array.from({ length: 30 }, (_, at) => `${name} ${at}`)];
  const lines = [
    'Intro',
    '# Project Context',
    '## /w/my notes/AGENTS.md',
    ...section('One'),
    ...section('MEMORY.md'),
    '## /w/SOUL.md',
    'Kind.',
  ];
  const sections = contextSections([
    {
      source: { opening: { systemPrompt: lines.join('\n'), messages: [] }, steps: [] },
      tools: [],
      files: [],
      quotingCalls: [],
      offset: 0,
    },
  ]);
  expect(sections.map(({ location }) => location)).toEqual([
    'the system prompt',
    `the system prompt's section "Project Context"`,
    'AGENTS.md',
    'SOUL.md',
  ]);
  const [one, two] = sections[2].parts();
  expect(textOfSection(one)).toBe(section('One').join('\n'));
  const line = two.parts()[5];
  expect([textOfSection(line), line.parts()]).toEqual(['MEMORY.md 4', []]);
  expect(withoutSections([line, sections[3]], 0).edits.systemPrompt.text).toBe(
    lines.map((text) => (['MEMORY.md 4', 'Kind.'].includes(text) ? '[omitted]' : text)).join('\n'),
  );
});
