/** What Claude Code's file tools make of a file's text, in the program's own words. */
import type { JsonObject } from '../model/json.ts';

/** The program gives 25,000 tokens a call. This much text is within that in any language. */
export const MAX_WHOLE_READ = 24_000;

const FRONT_MATTER = /^\uFEFF?---\r?\n[\s\S]*?\n---\s*/;
const withStraightQuotes = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The lines from `offset` on, each after its number. */
export function numberedLines(text: string, offset = 1, limit = Number.POSITIVE_INFINITY): string {
  const warning = (what: string): string => `<system-reminder>Warning: the file exists but ${what}.</system-reminder>`;
  if (text === '') return warning('the contents are empty');
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  const first = Math.max(1, offset);
  if (first > lines.length) {
    return warning(`is shorter than the provided offset (${offset}). The file has ${lines.length} lines`);
  }
  return lines
    .slice(first - 1, first - 1 + limit)
    .map((line, at) => `${first + at}\t${line}`)
    .join('\n');
}

/** The text that `Edit` leaves, or why it refuses. `before` is undefined for a file that does not exist. */
export function afterEdit(before: string | undefined, args: JsonObject): { text: string } | { problem: string } {
  const [asked, replacement] = [String(args.old_string), String(args.new_string)];
  if (asked === replacement) return { problem: 'No changes to make: old_string and new_string are exactly the same.' };
  if (asked === '') {
    return before?.trim() ? { problem: 'Cannot create new file - file already exists.' } : { text: replacement };
  }
  const text = (before ?? '').replaceAll('\r\n', '\n');
  const at = text.includes(asked) ? text.indexOf(asked) : withStraightQuotes(text).indexOf(withStraightQuotes(asked));
  if (at < 0) return { problem: `String to replace not found in file.\nString: ${asked}` };
  const found = text.slice(at, at + asked.length);
  const matches = text.split(found).length - 1;
  if (matches > 1 && args.replace_all !== true) {
    const problem =
      `Found ${matches} matches of the string to replace, but replace_all is false. To replace all occurrences, set ` +
      'replace_all to true. To replace only one occurrence, please provide more context to uniquely identify the ' +
      `instance.\nString: ${asked}`;
    return { problem };
  }
  const takesLineEnd = replacement === '' && !found.endsWith('\n') && text.includes(`${found}\n`);
  const written = found === asked ? replacement : quotedLike(found, replacement);
  const edited = text.replaceAll(takesLineEnd ? `${found}\n` : found, () => written);
  return { text: before?.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited };
}

/** Where a file's curly quotes were matched by straight ones, the new text gets curly ones too. */
function quotedLike(found: string, text: string): string {
  const curled = (plain: string, mark: string, opening: string, closing: string): string =>
    found.includes(opening) || found.includes(closing)
      ? plain.replace(new RegExp(`(?<=^|[\\s([{])${mark}`, 'g'), opening).replaceAll(mark, closing)
      : plain;
  return curled(curled(text, '"', '“', '”'), "'", '‘', '’');
}

/** OpenClaw's skills reach the program as a plugin, whose name may stand before theirs. */
export const skillNameOf = (asked: unknown): string => String(asked).replace(/^\/?(?:openclaw-skills:)?/, '');

/** What the model is given for a call to `Skill`, where the skill in `folder` has this `SKILL.md`. */
export function launchedSkill({ skill, args }: JsonObject, folder: string, file: string): string {
  const body = file.replace(FRONT_MATTER, '');
  const given = typeof args === 'string' ? args : '';
  const filled = body.includes('$ARGUMENTS')
    ? body.replaceAll('$ARGUMENTS', () => given)
    : body + (given && `\n\nARGUMENTS: ${given}`);
  return `Launching skill: ${skill}\nBase directory for this skill: ${folder}\n\n${filled}`;
}
