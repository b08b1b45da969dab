/** What a record of a turn on Codex has of its own. */

/** OpenClaw's id for the runtime. */
export const CODEX = 'codex';

/** The `customType` of the user message in which Codex gives the model `AGENTS.md` and its surroundings. */
export const CODEX_INSTRUCTIONS = 'codex.instructions';
/** That of its other messages in the user's name, such as the news that a sub-agent has finished. */
export const CODEX_NEWS = 'codex.news';

const COMMAND_HEADER =
  /^Chunk ID: \w+\nWall time: .*\nProcess exited with code -?\d+\n(?:Original token count: \d+\n)?Output:\n/;

/** What a command printed. Codex puts an id and a time before that, which would make any two results differ. */
export const withoutCommandHeader = (text: string): string => text.replace(COMMAND_HEADER, '');
