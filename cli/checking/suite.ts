import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { expectationsSchema, MAX_TRIALS } from '../../src/client/experiments.ts';
import { fileError, invalid } from '../errors.ts';
import { checked, parseYaml } from '../experiments/yaml.ts';

const name = z.string().min(1);

const caseSchema = z
  .strictObject({
    name: name.optional(),
    run: name.optional(),
    file: name.optional(),
    expect: expectationsSchema.default([]),
    ignoreCalls: z.boolean().optional(),
  })
  .refine(({ run, file }) => (run === undefined) !== (file === undefined), 'give either "run" or "file"');

const suiteSchema = z.strictObject({
  agent: name.optional(),
  model: name.optional(),
  judge: name.optional(),
  systemPrompt: z
    .union([z.enum(['current', 'recorded']), z.strictObject({ file: name })], 'give "current", "recorded" or a "file"')
    .optional(),
  repeat: z.number().int().positive().max(MAX_TRIALS).optional(),
  minPassRate: z.number().positive().max(1).optional(),
  ignoreCalls: z.boolean().optional(),
  lookups: z.array(name).optional(),
  expect: expectationsSchema.default([]),
  cases: z.array(caseSchema).min(1, 'a suite needs at least one case'),
});

/** A suite that has yet to get its first case. */
export const unfinishedSuiteSchema = suiteSchema.extend({ cases: z.array(caseSchema).nullish() });

export type Suite = z.output<typeof suiteSchema>;

export const isSuiteFile = (path: string): boolean => /\.ya?ml$/i.test(path);

export function readSuiteText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    throw error instanceof TypeError
      ? invalid(`${path} is not UTF-8 text. Save it as that.`)
      : fileError('read', path, error);
  }
}

/** The files that a suite names lie beside it, wherever the command is run. */
export function readSuite(path: string): Suite {
  const suite = checked(suiteSchema, parseYaml(readSuiteText(path), path), path, 'the suite');
  const beside = (file: string): string => resolve(dirname(path), file);
  const { systemPrompt, cases } = suite;
  return {
    ...suite,
    systemPrompt: typeof systemPrompt === 'object' ? { file: beside(systemPrompt.file) } : systemPrompt,
    cases: cases.map((item) => ({ ...item, file: item.file && beside(item.file) })),
  };
}
