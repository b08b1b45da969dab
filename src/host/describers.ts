/** The kinds of tool that every runtime has, under whatever name. */
import type { JsonObject } from '../model/json.ts';
import { wordsOfName } from '../util/words.ts';
import type { CallTraits } from './contract.ts';
import { ANYTHING, NOTHING, OUTSIDE, type Scope } from './effects.ts';
import { effectsOfCommand, onlySends } from './shell-effects.ts';

/** `filesAt` gives the scope of the paths among its arguments, and any file if there is none. */
export type Describer = (
  args: JsonObject,
  filesAt: (...paths: unknown[]) => Scope,
  workspaceDir: string | undefined,
) => CallTraits;

const TOPIC_REACH = 60;

/** Without a command, it is a Code Mode script, which may call any tool. */
export const shell: Describer = ({ command }) => {
  if (typeof command !== 'string') return { kind: 'shell', reads: ANYTHING, writes: ANYTHING };
  const effects = effectsOfCommand(command);
  const sends = effects.writes.outside && onlySends(command);
  // `gh issue close` is about what an MCP tool for issues reads.
  const topics = ['web', 'command', ...(effects.writes.outside ? wordsOfName(command.slice(0, TOPIC_REACH)) : [])];
  return { kind: 'shell', command, ...effects, topics, ...(sends && { dryRunWrites: OUTSIDE }) };
};

/** What it answers does not depend on anything that an agent does. */
export const independent: Describer = () => ({ kind: 'lookup', reads: NOTHING, writes: NOTHING, allowedBy: 'pattern' });

export const anyEffect: Describer = () => ({ kind: 'effect', reads: ANYTHING, writes: ANYTHING });

export const catalogue: Describer = (...call) => ({ ...independent(...call), readsCatalogue: true });

export const webPage: Describer = () => ({
  kind: 'lookup',
  reads: OUTSIDE,
  writes: NOTHING,
  topics: ['web'],
  allowedBy: 'pattern',
});
