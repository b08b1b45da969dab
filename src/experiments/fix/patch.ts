import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { EditedFile } from '../../model/fix.ts';
import { filledLines } from '../../util/words.ts';

/** What an edit says anew, and what it no longer says. A line that only moves is in neither. */
export function changedLines({ before = '', after }: EditedFile): { added: string[]; removed: string[] } {
  const [old, now] = [new Set(filledLines(before)), new Set(filledLines(after))];
  return { added: [...now.difference(old)], removed: [...old.difference(now)] };
}

/** In characters. */
export const sizeOfEdit = (files: readonly EditedFile[]): number =>
  files.flatMap((file) => Object.values(changedLines(file)).flat()).join('').length;

/** A unified diff, as `git apply` and `patch -p1` take it. */
export const patchOf = (files: readonly EditedFile[]): string =>
  files
    .map(({ path, before, after }) =>
      createTwoFilesPatch(
        before === undefined ? '/dev/null' : `a/${path}`,
        `b/${path}`,
        before ?? '',
        after,
        undefined,
        undefined,
        {
          context: 3,
          headerOptions: FILE_HEADERS_ONLY,
        },
      ),
    )
    .join('');
