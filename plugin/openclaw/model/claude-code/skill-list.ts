/** On Claude Code, the agent's skills are listed in a reminder of the program's, and not in the system prompt. */
import { posix } from 'node:path';
import type { TextFile } from '../../../../src/host/contract.ts';
import { type Message, textOf, withText } from '../../../../src/model/message.ts';
import { listedSkill } from '../system-prompt.ts';
import { attachmentsOf } from './transcript.ts';

const ENTRY = '- openclaw-skills:';

/** The conversation as it would list the skills if their files had this text. */
export function withSkills(messages: Message[], files: TextFile[]): Message[] {
  const at = messages.findIndex((message) => attachmentsOf([message], 'skill_listing').length > 0);
  const listing = messages[at];
  if (!listing || files.length === 0) return messages;
  // A description may have several lines.
  const entries = textOf(listing).split(/\n(?=- |<\/system-reminder>)/);
  for (const file of files) {
    const names = [posix.basename(posix.dirname(file.path)), listedSkill(file, true)?.name];
    const old = entries.findIndex((entry) => names.some((name) => `${entry}:`.startsWith(`${ENTRY}${name}:`)));
    const skill = listedSkill(file, old >= 0);
    const entry = skill ? [`${ENTRY}${skill.name}: ${skill.description}`] : [];
    if (old >= 0) entries.splice(old, 1, ...entry);
    else entries.splice(1, 0, ...entry);
  }
  return messages.with(at, withText(listing, entries.join('\n')));
}
