/** What a call to each of Claude Code's own tools does. */

import { posix } from 'node:path';
import { stringOf } from '../model/json.ts';
import { usualSkillFiles } from '../model/openclaw-workspace.ts';
import { wordSet } from '../util/words.ts';
import { afterEdit, launchedSkill, MAX_WHOLE_READ, numberedLines, skillNameOf } from './claude-code-files.ts';
import { anyEffect, catalogue, type Describer, independent, shell, webPage } from './describers.ts';
import { ANYTHING, NOTHING, OUTSIDE } from './effects.ts';

/** Stands for the shell's folder among the files that calls change and depend on. No snapshot shows it. */
const SHELL_FOLDER = '.cwd';
const CHANGES_FOLDER = /(?:^|[;&|\n])\s*cd\s+["']?([^\s;&|"']+)/g;

/** A `cd` lasts, so what a later command printed holds only after the same one. */
const lastingShell: Describer = (args, filesAt, workspaceDir) => {
  const call = shell(args, filesAt, workspaceDir);
  const moves = (call.command ?? '').matchAll(CHANGES_FOLDER).some(([, folder]) => folder !== workspaceDir);
  return moves ? { ...call, writes: { ...call.writes, files: [...call.writes.files, SHELL_FOLDER] } } : call;
};

const search: Describer = ({ path }, filesAt) => ({ kind: 'file', reads: filesAt(path), writes: NOTHING });

const subAgent: Describer = () => ({
  kind: 'effect',
  reads: ANYTHING,
  writes: ANYTHING,
  topics: ['agent', 'subagent'],
  delegates: true,
  captions: ['description'],
});

/** It only keeps or shows a note of the agent's. */
const note: Describer = () => ({ kind: 'effect', reads: NOTHING, writes: NOTHING, dryRunWrites: NOTHING });

/** It reads what only the program knows, so it cannot be allowed as a look-up. */
const programState =
  (topic: string): Describer =>
  () => ({ kind: 'lookup', reads: OUTSIDE, writes: NOTHING, topics: [topic] });

const acknowledged =
  (topic: string): Describer =>
  () => ({ kind: 'effect', reads: OUTSIDE, writes: OUTSIDE, dryRunWrites: OUTSIDE, topics: [topic] });

const each = (names: string, describer: Describer): Record<string, Describer> =>
  Object.fromEntries([...wordSet(names)].map((name) => [name, describer]));

export const CLAUDE_CODE_TOOLS: Record<string, Describer> = {
  Bash: lastingShell,
  Read: ({ path, offset = 1, limit }, filesAt) => ({
    kind: 'file',
    reads: filesAt(path),
    writes: NOTHING,
    resultFor: (text) =>
      text.length > MAX_WHOLE_READ || String(path).endsWith('.ipynb')
        ? undefined
        : numberedLines(text, Number(offset), limit === undefined ? undefined : Number(limit)),
  }),
  Write: ({ path, content }, filesAt) => ({
    kind: 'file',
    reads: NOTHING,
    writes: filesAt(path),
    textAfter: () => stringOf(content),
  }),
  Edit: (args, filesAt) => ({
    kind: 'file',
    reads: filesAt(args.path),
    writes: filesAt(args.path),
    textAfter(before) {
      const edited = before === undefined ? undefined : afterEdit(before, args);
      return edited && 'text' in edited ? edited.text : undefined;
    },
  }),
  NotebookEdit: ({ path }, filesAt) => ({ kind: 'file', reads: filesAt(path), writes: filesAt(path) }),
  Glob: search,
  Grep: search,
  Skill: (args, filesAt, workspaceDir = '/') => ({
    kind: 'file',
    reads: filesAt(...usualSkillFiles(skillNameOf(args.skill))),
    writes: NOTHING,
    resultFor: (text, path) => launchedSkill(args, posix.dirname(posix.resolve(workspaceDir, path)), text),
  }),
  ToolSearch: catalogue,
  WebSearch: independent,
  WebFetch: webPage,
  ...each('Agent Task', subAgent),
  ...each('TodoWrite ReportFindings', note),
  ...each('TaskCreate TaskUpdate TaskStop', acknowledged('task')),
  ...each('TaskGet TaskList TaskOutput', programState('task')),
  ...each('CronCreate CronDelete ScheduleWakeup', acknowledged('job')),
  CronList: programState('job'),
  ListAgents: programState('agent'),
  // Their results are a person's or another agent's answer, or they change how the program itself goes on.
  ...each('AskUserQuestion SendMessage Workflow Monitor', anyEffect),
  ...each('EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree', anyEffect),
};
