import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { showContext } from '../commands/context.ts';
import { diff } from '../commands/diff.ts';
import { files } from '../commands/files.ts';
import { problems } from '../commands/problems.ts';
import { runs, SORTS } from '../commands/runs.ts';
import { search } from '../commands/search.ts';
import { show } from '../commands/show.ts';
import { FindingKind, RunMode, RunStatus } from '../generated/graphql.ts';
import { choicesOf } from '../options.ts';
import { READS, register, type Serving } from './tool.ts';

export const run = z.string().min(1).describe('A run\'s id, the start of one, or "last".');
export const at = z.number().int().describe("A step's number, as show_run gives it; -1 is the last.");
const limit = z.number().int().min(1).max(200).default(20);

/** Each of these is a command of `ocdt`, so that a coding agent reads what a person would. */
export function registerReading(server: McpServer, context: Serving): void {
  register(server, context, {
    name: 'list_problems',
    description:
      "Ranks the agent's problems: findings, errors and marks, grouped by cause, each with what changed just before it began. Start here.",
    input: {
      problem: z.string().min(1).optional().describe("A problem's id, for all that is known of that one."),
      agent: z.string().optional(),
      all: z.boolean().optional().describe('With the fixed and the dismissed, too.'),
      limit: limit.default(10),
    },
    annotations: READS,
    isOutline: () => false,
    async run(quiet, { problem, ...options }) {
      await problems.run(quiet, problem === undefined ? [] : [problem], options);
      return "Each problem's Next line has the run and the expectation to give find_cause. show_run gives the outline of a run.";
    },
  });

  register(server, context, {
    name: 'list_runs',
    description: 'Lists recorded agent runs, newest first, each with its findings.',
    input: {
      status: z.enum(choicesOf(RunStatus)).optional(),
      mode: z.enum(choicesOf(RunMode)).optional(),
      finding: z.enum(FindingKind).optional(),
      sort: z.enum(SORTS).optional().describe('Puts the runs with the most of this first.'),
      anyToolFailed: z.boolean().optional(),
      agent: z.string().optional(),
      session: z.string().optional().describe("A session's key."),
      limit,
    },
    annotations: READS,
    async run(quiet, options) {
      await runs.run(quiet, [], options);
      return 'show_run gives the outline of one.';
    },
  });

  register(server, context, {
    name: 'show_run',
    description: "A run's outline: its findings, its prompt, a numbered line for each step, and its reply.",
    input: { run },
    annotations: READS,
    async run(quiet, input) {
      await show.run(quiet, [input.run], {});
      return 'read_step gives the content of a step.';
    },
  });

  register(server, context, {
    name: 'read_step',
    description:
      "One step, uncut and in pages: a tool's arguments and result, and then the system prompt and the messages there.",
    input: { run, at },
    annotations: READS,
    isOutline: () => false,
    async run(quiet, input) {
      await show.run(quiet, [input.run], { at: String(input.at), full: true });
      return undefined;
    },
  });

  register(server, context, {
    name: 'search_runs',
    description: 'Finds a text in prompts, replies, tool arguments and results, errors and system prompts.',
    input: { text: z.string().min(1), limit },
    annotations: READS,
    async run(quiet, input) {
      await search.run(quiet, [input.text], { limit: input.limit });
      return 'read_step takes the RUN and AT of a hit.';
    },
  });

  register(server, context, {
    name: 'diff_runs',
    description: 'Says where two runs part, their files included. Given one fork, compares it with its source.',
    input: { run, other: run.optional() },
    annotations: READS,
    async run(quiet, input) {
      await diff.run(quiet, input.other === undefined ? [input.run] : [input.run, input.other], {});
      return undefined;
    },
  });

  register(server, context, {
    name: 'read_files',
    description: "Lists a folder of the agent's workspace, or gives a text file of it, as it was at a step.",
    input: { run, path: z.string().default('.'), at: at.optional() },
    annotations: READS,
    isOutline: () => false,
    async run(quiet, input) {
      await files.run(quiet, [input.run, input.path], { at: input.at?.toString() });
      return undefined;
    },
  });

  register(server, context, {
    name: 'show_context',
    description:
      "What fills a model call's context: each part of the system prompt, the tools, the history and the largest results.",
    input: { run, at: at.optional() },
    annotations: READS,
    async run(quiet, input) {
      await showContext.run(quiet, [input.run], { at: input.at?.toString() });
      return undefined;
    },
  });
}
