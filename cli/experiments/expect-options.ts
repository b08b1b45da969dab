import { Option } from 'commander';
import type { z } from 'zod';
import { expectationSchema } from '../../src/client/experiments.ts';
import { fileExpectation } from '../../src/client/selector-text.ts';
import { toolsIn } from '../forking/policies.ts';
import { textOf } from '../forking/values.ts';
import { type ExpectationInput, RunStatus } from '../generated/graphql.ts';
import { choicesOf, repeatable, upper } from '../options.ts';
import { checked, parseYaml } from './yaml.ts';

type Expectation = z.output<typeof expectationSchema>;

export interface ExpectOptions {
  expectReply?: string[];
  expectNotReply?: string[];
  expectMatch?: string[];
  expectTool?: string[];
  expectNotTool?: string[];
  expectFile?: string[];
  expectCommand?: string[];
  expectRubric?: string[];
  expectStatus?: Lowercase<RunStatus>;
  expect?: string[];
  judge?: string;
}

export const expectOptions = (): Option[] =>
  [
    repeatable('--expect-reply <text>', 'the reply contains this'),
    repeatable('--expect-not-reply <text>', 'it does not'),
    repeatable('--expect-match <regex>', 'the reply matches this'),
    repeatable('--expect-tool <tool>', 'this tool is called; takes patterns, and arguments as exec{"command":"rm *"}'),
    repeatable('--expect-not-tool <tool>', 'it is not'),
    repeatable('--expect-file <path[=text]>', 'the final workspace has this file, with this text in it'),
    repeatable('--expect-command <command>', 'it exits with 0 in a confined copy of the final workspace'),
    repeatable('--expect-rubric <words>', 'a model finds these words true of the run'),
    new Option('--expect-status <status>', 'the run ends so').choices(choicesOf(RunStatus)),
    repeatable('--expect <yaml|@file>', "any expectation or list of them, such as '{maxSteps: 5}'"),
    new Option('--judge <provider/model>', "the model that judges rubrics, in place of the run's"),
  ].map((option) => option.helpGroup('What ought to happen (all must hold):'));

const toolsUsed = (flag: string, given: string, not?: true): Expectation[] =>
  toolsIn(flag, given).map(({ tool, args }) => ({ toolUsed: { name: tool, args }, not }));

export function inputOf({ status, ...rest }: Expectation, judge: string | undefined): ExpectationInput {
  return { ...(rest.rubric !== undefined && { judge }), ...rest, status: upper(status) };
}

/** They are checked here too, so that an error names the flag. */
export function expectationsOf(options: ExpectOptions): ExpectationInput[] {
  const read = (
    flag: string,
    values: string[] | undefined,
    toExpectations: (value: string) => unknown,
  ): Expectation[] =>
    (values ?? [])
      .flatMap(toExpectations)
      .map((expectation) => checked(expectationSchema, expectation, flag, 'the expectation'));
  return [
    ...read('--expect-status', options.expectStatus && [options.expectStatus], (status) => ({ status })),
    ...read('--expect-reply', options.expectReply, (replyContains) => ({ replyContains })),
    ...read('--expect-not-reply', options.expectNotReply, (replyContains) => ({ replyContains, not: true })),
    ...read('--expect-match', options.expectMatch, (replyMatches) => ({ replyMatches })),
    ...read('--expect-tool', options.expectTool, (given) => toolsUsed('--expect-tool', given)),
    ...read('--expect-not-tool', options.expectNotTool, (given) => toolsUsed('--expect-not-tool', given, true)),
    ...read('--expect-file', options.expectFile, fileExpectation),
    ...read('--expect-command', options.expectCommand, (command) => ({ command })),
    ...read('--expect-rubric', options.expectRubric, (rubric) => ({ rubric: textOf(rubric) })),
    ...read('--expect', options.expect, (yaml) => parseYaml(textOf(yaml), '--expect')),
  ].map((expectation) => inputOf(expectation, options.judge));
}
