import { isIdKey, isProseKey, type Leaf, leavesOf } from './arguments.ts';
import type { KnownCall } from './known-call.ts';

const DAY = /^\d{4}-\d\d-\d\d/;

const textOf = ({ value }: Leaf): string => String(value).toLowerCase();

function daysOf(leaves: readonly Leaf[]): string[] {
  return leaves.flatMap((leaf) => DAY.exec(textOf(leaf))?.[0] ?? []).sort();
}

/** One day, or a span between two, that holds none of the days of the change. */
function isAboutOtherDays(asked: readonly Leaf[], changed: readonly Leaf[]): boolean {
  const [days, changedDays] = [daysOf(asked), daysOf(changed)];
  const isOneDay = days.length === 1 && asked.some(({ key }) => /^(?:date|day)$/i.test(key));
  // A change to something that exists may have moved it away from the day that is asked about.
  const mayMove = changed.some(({ key }) => isIdKey(key));
  if (mayMove || changedDays.length === 0 || (!isOneDay && days.length < 2)) return false;
  return (changedDays.at(-1) ?? '') < (days[0] ?? '') || (changedDays[0] ?? '') > (days.at(-1) ?? '');
}

/**
 * Whether `reader` asks about the very thing outside the workspace that `writer` changed. One that names ids does if
 * the change names one of them. Any other does if the two tools share a topic. `result` is what the writer answered.
 */
export function isAboutSameThing(writer: KnownCall, reader: KnownCall, result = ''): boolean {
  const changed = leavesOf(writer.args);
  const asked = leavesOf(reader.args);
  const ids = asked.filter(({ key, value }) => isIdKey(key) && value !== null && value !== '');
  const isNamed = (id: Leaf): boolean =>
    changed.some((leaf) => (isProseKey(leaf.key) ? false : textOf(leaf) === textOf(id))) ||
    (writer.command?.includes(String(id.value)) ?? false) ||
    result.split(/[^\w-]+/).includes(String(id.value));
  if (ids.some(isNamed)) return true;
  if (!writer.topics?.length || !reader.topics?.length) return true;
  if (!writer.topics.some((topic) => reader.topics?.includes(topic))) return false;
  // An id may be that of a container, such as a calendar, which the change leaves to its default.
  const isOfTopic = ({ key }: Leaf): boolean =>
    key.toLowerCase() === 'id' || (reader.topics ?? []).some((topic) => key.toLowerCase().startsWith(topic));
  const isOfOther = (id: Leaf): boolean => isOfTopic(id) || changed.some(({ key }) => key === id.key);
  return !ids.some(isOfOther) && !isAboutOtherDays(asked, changed);
}
