import { homedir } from 'node:os';
import { isRecord } from '../model/json.ts';

/** The ways in which a recording may spell a folder of this machine. */
export function spellingsOfFolder(dir: string): string[] {
  return dir.startsWith(`${homedir()}/`) ? [dir, `~${dir.slice(homedir().length)}`] : [dir];
}

/** Gives the function that puts `to` wherever a value's texts name one of these folders. */
export function pathMover(folders: readonly string[], to: string): <T>(value: T) => T {
  if (folders.length === 0) return (value) => value;
  const names = folders.toSorted((a, b) => b.length - a.length).map((dir) => dir.replace(/[^\w/]/g, '\\$&'));
  // Within JSON text, a path at the start of a line follows the letter of `\n`.
  const pattern = new RegExp(String.raw`(?<=^|[^\w.~-]|\\[nt])(?:${names.join('|')})(?![\w-]|\.\w)`, 'g');
  const move = (value: unknown): unknown => {
    if (typeof value === 'string') return value.replace(pattern, () => to);
    // Providers refuse thinking that was altered after they signed it.
    const isSealed = isRecord(value) && (value.type === 'thinking' || value.type === 'image');
    if (typeof value !== 'object' || value === null || isSealed) return value;
    const entries = Object.entries(value).map(([key, item]) => [key, move(item), item] as const);
    if (entries.every(([, moved, item]) => moved === item)) return value;
    return Array.isArray(value) ? entries.map(([, moved]) => moved) : Object.fromEntries(entries);
  };
  return <T>(value: T) => move(value) as T;
}
