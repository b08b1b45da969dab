import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';

const root = join(import.meta.dirname, '..');
const MAY_IMPORT = {
  src: ['src/'],
  schema: ['schema/', 'src/'],
  plugin: ['plugin/', 'schema/', 'src/'],
  cli: ['cli/', 'plugin/', 'schema/', 'src/'],
  web: ['web/', 'src/client/'],
};
const IMPORT = /(?:^(?:import|export)\b[^;'"`=]*?\bfrom |^import |\b(import\())\s*['"`]([^'"`]+)['"`]/gm;

const imports = globSync('{src,schema,plugin,cli,web}/**/*.{ts,tsx,js}', { cwd: root }).flatMap((file) =>
  [...readFileSync(join(root, file), 'utf8').matchAll(IMPORT)].map(([text, lazy, name]) => {
    const local = name.startsWith('.');
    const typeOnly = /^\w+ type /.test(text);
    return { file, lazy: Boolean(lazy), typeOnly, local, target: local ? posix.join(posix.dirname(file), name) : name };
  }),
);
const inAdapter = (path) => path.startsWith('plugin/openclaw/');

test('the scan finds the imports of the source', () => {
  expect(imports).toContainEqual({
    file: 'src/diff/work.ts',
    lazy: false,
    typeOnly: false,
    local: true,
    target: 'src/util/pacer.ts',
  });
});

test('each folder imports only from itself and the layers below it', () => {
  const isAllowed = ({ file, target, lazy }) =>
    target === 'package.json' ||
    (lazy && inAdapter(file) && target === 'cli/program.ts') ||
    MAY_IMPORT[file.split('/')[0]].some((folder) => target.startsWith(folder));
  expect(imports.filter((found) => found.local && !isAllowed(found))).toEqual([]);
});

test('only the adapter imports openclaw, and only its plugin SDK', () => {
  const ofHost = imports.filter(({ target }) => /^openclaw(\/|$)/.test(target));
  expect(ofHost.filter(({ file, target }) => !inAdapter(file) || !target.startsWith('openclaw/plugin-sdk/'))).toEqual(
    [],
  );
});

test('nothing outside the adapter imports the adapter', () => {
  expect(imports.filter(({ file, target }) => inAdapter(target) && !inAdapter(file))).toEqual([]);
});

test('src imports no Pothos', () => {
  expect(imports.filter(({ file, target }) => file.startsWith('src/') && target.startsWith('@pothos/'))).toEqual([]);
});
