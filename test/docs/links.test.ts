import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { PAGES, ROOT } from './pages.ts';

const links = PAGES.flatMap(({ path, prose }) =>
  [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    from: path,
    to: file ? join(dirname(path), file) : path,
    anchor,
  })),
);

const anchorsOf = (path) =>
  [...(PAGES.find((page) => page.path === path)?.prose ?? '').matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every page, and every file that one links to, is in the installed package', { timeout: 120_000 }, async () => {
  const { stdout } = await promisify(execFile)('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: ROOT,
  });
  const packed = JSON.parse(stdout)[0].files.map(({ path }) => path);
  expect(packed).toEqual(expect.arrayContaining(PAGES.map(({ path }) => path)));
  expect(links.filter(({ to }) => !packed.includes(to))).toEqual([]);
});

test('every link to a heading finds it', () => {
  expect(links.filter(({ to, anchor }) => anchor && !anchorsOf(to).includes(anchor))).toEqual([]);
});

test("the README lists every user's page, and CONTRIBUTING.md every contributor's", () => {
  const indexOf = (path) => (path.startsWith('docs/contributing/') ? 'CONTRIBUTING.md' : 'README.md');
  const isListed = (path) => links.some(({ from, to }) => from === indexOf(path) && to === path);
  expect(PAGES.map(({ path }) => path).filter((path) => path !== 'README.md' && !isListed(path))).toEqual([]);
});

test("every path of the source that a contributor's page names is there", () => {
  const pages = PAGES.filter(({ path }) => /contributing/i.test(path));
  const paths = pages.flatMap(
    ({ prose }) => prose.match(/(?<=`)(src|schema|plugin|cli|web|test|demo)\/[\w./-]*(?=`)/g) ?? [],
  );
  expect(paths.length).toBeGreaterThan(30);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
