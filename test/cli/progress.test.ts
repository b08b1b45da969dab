import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { scratchDir } from '../support/scratch.ts';
import { cli, scratchFile, setUp } from './support.ts';

test.each([
  ['import', () => [scratchFile('a.jsonl', jsonl(transcript(TWO_TURNS)))], /[\d.]+ k?B {2}\S*a\.jsonl/],
  ['export', () => ['last', '--output', join(scratchDir(), 'run.jsonl')], /Exporting {2}[1-9]/],
  ['check', () => ['last'], / 0\/1 .* 1\/1 /s],
])('%s redraws its progress on a terminal, and nowhere else', async (command, argsOf, progress) => {
  const { env } = await setUp();
  const watched = await cli([command, ...argsOf()], { env: { ...env, NO_COLOR: '1' }, tty: 200 });
  expect(watched).toMatchObject({ code: 0, stderr: expect.stringMatching(progress) });
  expect(watched.stdout).not.toContain('\r');
  const piped = await cli([command, ...argsOf()], { env });
  expect(piped.code).toBe(0);
  expect(piped.stdout + piped.stderr).not.toContain('\r');
});
