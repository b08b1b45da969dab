import { objectIn } from '../../src/client/selector-text.ts';
import { invalid } from '../errors.ts';
import { messageEditIn, resultOf, textOf } from '../forking/values.ts';
import type { PauseDetailsFragment, ResumeInput } from '../generated/graphql.ts';

export type Choice = Omit<ResumeInput, 'pauseId'>;

export function argsIn(what: string, given: string): Record<string, unknown> {
  const args = objectIn(textOf(given));
  if (!args) throw invalid(`${what}: the arguments are not a JSON object.`);
  return args;
}

export function choicesAt({ inFork, toolName, argsAreFixed }: PauseDetailsFragment): string {
  const changes =
    toolName === null
      ? ['say TEXT', 'edit INDEX=TEXT', 'system TEXT']
      : [!argsAreFixed && 'args JSON', 'block [REASON]', inFork && 'result TEXT'];
  return ['continue', inFork && 'step', ...changes, 'context', 'quit'].filter(Boolean).join(' · ');
}

/** What a typed line asks for. An empty one is no answer, so that a stray Enter lets nothing run. */
export function answerIn(line: string): Choice | 'context' | 'quit' {
  const [, word = '', rest = ''] = /^\s*(\S*)\s*(.*)$/s.exec(line) ?? [];
  switch (word.toLowerCase()) {
    case 'c':
    case 'continue':
      return {};
    case 's':
    case 'step':
      return { step: true };
    case 'args':
      return { args: argsIn('args', rest) };
    case 'b':
    case 'block':
      return { block: textOf(rest) || 'The user blocked this call.' };
    case 'result':
      return { result: resultOf(rest) };
    case 'say':
      return { userMessage: textOf(rest) };
    case 'edit':
      return { messages: [messageEditIn('edit', rest)] };
    case 'system':
      return { systemPrompt: textOf(rest) };
    case 'context':
      return 'context';
    case 'q':
    case 'quit':
      return 'quit';
    default:
      throw invalid(word === '' ? 'Type one of the choices.' : `"${word}" is none of the choices.`);
  }
}
