import { InvalidArgumentError, Option } from 'commander';
import type { SystemPromptInput } from '../generated/graphql.ts';
import { DAY_MS, timeSpan, wholeNumber } from '../options.ts';
import { textOf } from './values.ts';

/** What `fork` and `check` both take. */
export interface ReplayOptions {
  model?: string;
  systemPrompt?: string;
  currentPrompt?: boolean;
  recordedPrompt?: boolean;
  agent?: string;
  maxSteps?: number;
  timeout?: number;
  label?: string;
}

function timeLimit(text: string): number {
  const ms = timeSpan(text);
  if (ms < 1 || ms > DAY_MS) throw new InvalidArgumentError('Give more than nothing, and at most 24h.');
  return ms;
}

export const replayOptions = (): Option[] => [
  new Option('--model <provider/model>', "call this model in place of the run's"),
  new Option('--system-prompt <text|@file>', 'use this system prompt').conflicts(['currentPrompt', 'recordedPrompt']),
  new Option('--current-prompt', "use the one that the agent's workspace gives today").conflicts('recordedPrompt'),
  new Option('--recorded-prompt', 'use the recorded one'),
  new Option('--agent <id>', 'for an import: the agent that lends its prompt, tools and credentials'),
  new Option('--max-steps <count>', 'the most model calls').argParser(wholeNumber(1)),
  new Option('--timeout <time>', 'the time limit, such as 90s or 5m').argParser(timeLimit),
  new Option('--label <text>', 'a name to know the fork by'),
];

export function systemPromptOf(options: ReplayOptions): SystemPromptInput | undefined {
  if (options.systemPrompt !== undefined) return { source: 'GIVEN', text: textOf(options.systemPrompt) };
  if (options.currentPrompt) return { source: 'CURRENT' };
  return options.recordedPrompt ? { source: 'RECORDED' } : undefined;
}
