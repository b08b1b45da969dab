import { Option } from 'commander';
import type { FileEditInput, SystemPromptInput } from '../generated/graphql.ts';
import { repeatable, timeLimit, wholeNumber } from '../options.ts';
import { pairOf, textOf } from './values.ts';

export interface FileOptions {
  edit?: string[];
  append?: string[];
  currentFile?: string[];
}

export const fileOptions = (): Option[] => [
  repeatable('--edit <path=@file>', 'try another text for a file, which itself stays as it is'),
  repeatable('--append <path=text>', 'try a file with this added at its end'),
  repeatable('--current-file <path>', 'take this file as it is today, and not as it was'),
];

/** Whole texts come first, so that `--append` adds to them. */
export function fileEditsOf({ edit = [], append = [], currentFile = [] }: FileOptions): FileEditInput[] | undefined {
  const edits = [
    ...currentFile.map((path) => ({ path, current: true })),
    ...edit.map((given) => pairOf('--edit', 'path=@file', given)).map(([path, text]) => ({ path, text: textOf(text) })),
    ...append
      .map((given) => pairOf('--append', 'path=text', given))
      .map(([path, text]) => ({ path, append: textOf(text) })),
  ];
  return edits.length > 0 ? edits : undefined;
}

/** What `fork` and `check` both take. */
export interface ReplayOptions extends FileOptions {
  model?: string;
  systemPrompt?: string;
  currentPrompt?: boolean;
  recordedPrompt?: boolean;
  agent?: string;
  maxSteps?: number;
  timeout?: number;
  label?: string;
}

export const replayOptions = (): Option[] => [
  new Option('--model <provider/model>', "call this model in place of the run's"),
  new Option('--system-prompt <text|@file>', 'use this system prompt').conflicts(['currentPrompt', 'recordedPrompt']),
  new Option('--current-prompt', "use today's instruction files, skills, memory and tool descriptions").conflicts(
    'recordedPrompt',
  ),
  new Option('--recorded-prompt', 'use the recorded ones'),
  ...fileOptions(),
  new Option(
    '--agent <id>',
    'for an import, or to rerun a turn of Codex on the built-in runtime: the agent that lends its prompt and tools',
  ),
  new Option('--max-steps <count>', 'the most model calls').argParser(wholeNumber(1)),
  new Option('--timeout <time>', 'the time limit, such as 90s or 5m').argParser(timeLimit),
  new Option('--label <text>', 'a name to know the fork by'),
];

export function systemPromptOf(options: ReplayOptions): SystemPromptInput | undefined {
  if (options.systemPrompt !== undefined) return { source: 'GIVEN', text: textOf(options.systemPrompt) };
  if (options.currentPrompt) return { source: 'CURRENT' };
  return options.recordedPrompt ? { source: 'RECORDED' } : undefined;
}
