import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

const FENCED = /^( *)```(.*)\n([\s\S]*?)^\1```$/gm;

function readPage(path: string) {
  const text = readFileSync(join(ROOT, path), 'utf8');
  const blocks = [...text.matchAll(FENCED)].map(({ 1: indent, 2: kind, 3: code, index }) => ({
    /** What follows the fence, such as `sh` or `json config`. */
    kind,
    code: code.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
    page: path,
    place: `${path}:${text.slice(0, index).split('\n').length}`,
  }));
  return { path, blocks, prose: text.replaceAll(FENCED, '') };
}

export const PAGES = globSync(['*.md', 'docs/**/*.md'], { cwd: ROOT }).sort().map(readPage);

export const blocksOf = (kind: string) => PAGES.flatMap(({ blocks }) => blocks.filter((block) => block.kind === kind));
