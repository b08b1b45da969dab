import type { ChangedFileFragment, FileShapeFragment as Shape } from '../../generated/graphql.ts';

function nameOf({ kind, target }: Shape): string {
  if (kind === 'SYMLINK') return `symlink to ${target}`;
  return kind === 'LEFT_OUT' ? 'not recorded' : kind.toLowerCase();
}

const octal = (mode: number | null): string => (mode ?? 0).toString(8).padStart(4, '0');

/** What a diff of the text would not show: a symlink's target, another kind, or another mode. */
export function shapeChange({ before, after }: Pick<ChangedFileFragment, 'before' | 'after'>): string | undefined {
  if (!before || !after) {
    const only = before ?? after;
    return only && only.kind !== 'FILE' ? nameOf(only) : undefined;
  }
  if (nameOf(before) !== nameOf(after)) return `${nameOf(before)} → ${nameOf(after)}`;
  return before.mode === after.mode ? undefined : `mode ${octal(before.mode)} → ${octal(after.mode)}`;
}
