import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';

const root = join(import.meta.dirname, '..');
const MAY_IMPORT = {
  src: ['src/'],
  schema: ['schema/', 'src/'],
  plugin: ['plugin/', 'schema/', 'src/'],
  cli: ['cli/', 'src/client/'],
  web: ['web/', 'src/client/'],
};
/** A folder of src/ imports only from itself and from those before it here. */
const SRC_LAYERS = [
  'util',
  'model',
  'host',
  'runtimes',
  'client',
  'limits.ts',
  'settings.ts',
  'gateways',
  'recording',
  'store',
  'workspace',
  'diff',
  'sessions',
  'findings',
  'problems',
  'export',
  'import',
  'followers',
  'breakpoints',
  'fork',
  'experiments',
  'review',
  'suites',
  'app',
  'http',
];
const SERVICE_SEAM = 'cli/service/start-service.ts';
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
  const isAllowed = ({ file, target, lazy, typeOnly }) =>
    target === 'package.json' ||
    (lazy && inAdapter(file) && target === 'cli/program.ts') ||
    ((lazy || typeOnly) && file === SERVICE_SEAM && target.startsWith('plugin/')) ||
    MAY_IMPORT[file.split('/')[0]].some((folder) => target.startsWith(folder));
  expect(imports.filter((found) => found.local && !isAllowed(found))).toEqual([]);
});

test('no page loads zod, whose probe for `new Function` breaks the content security policy', () => {
  const loaded = new Set(imports.filter(({ file }) => file.startsWith('web/')).map(({ file }) => file));
  for (const path of loaded) {
    for (const { file, target, typeOnly } of imports) if (file === path && !typeOnly) loaded.add(target);
  }
  expect([...loaded]).toContain('src/model/basis.ts');
  expect([...loaded]).not.toContain('zod');
});

test('the client passes on nothing of the service, and a page takes nothing from it that needs Node', () => {
  const passesOn = (file) =>
    /^export (?!type )[^;=]*from '(\.\.\/)+(model|util|host)\//m.test(readFileSync(join(root, file), 'utf8'));
  expect(globSync('src/client/**/*.ts', { cwd: root }).filter(passesOn)).toEqual([]);
  expect(
    imports.filter(({ file, target }) => file.startsWith('web/') && /client\/(local|otlp)\//.test(target)),
  ).toEqual([]);
});

test('the folders of src/ depend on each other in one direction', () => {
  const layerOf = (path) => SRC_LAYERS.indexOf(path.split('/')[1]);
  const within = imports.filter(({ file, target }) => file.startsWith('src/') && target.startsWith('src/'));
  const upward = within.filter(({ file, target }) => layerOf(target) < 0 || layerOf(target) > layerOf(file));
  expect(upward.map(({ file, target }) => `${file} -> ${target}`)).toEqual([]);
});

test('no files import each other in a circle, not even for types', () => {
  const importsOf = Map.groupBy(
    imports.filter(({ local, lazy }) => local && !lazy),
    ({ file }) => file,
  );
  const finished = new Set();
  const circles = [];
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
    if (path.includes(file) || finished.has(file)) return;
    for (const { target } of importsOf.get(file) ?? []) visit(target, [...path, file]);
    finished.add(file);
  };
  for (const file of importsOf.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test('only the store knows that it is on a disk', () => {
  const reachesDisk = ({ file, target }) => target.startsWith('src/store/disk/') && !file.startsWith('src/store/');
  expect(imports.filter(reachesDisk).map(({ file, target }) => `${file} -> ${target}`)).toEqual([]);
});

test("the service knows the store by its contracts, but for the library's ForkEngine, which takes the class", () => {
  const ofClass = imports.filter(
    ({ file, target }) => target === 'src/store/checkpoint-store.ts' && !file.startsWith('plugin/'),
  );
  expect(ofClass.map(({ file }) => file)).toEqual(['src/fork/fork-engine.ts']);
});

test('the front ends leave authorisation to src/app', () => {
  const frontEnds = globSync('{schema,src/http}/**/*.ts', { cwd: root });
  const authorising = frontEnds.filter((file) => /\brequireToken\(/.test(readFileSync(join(root, file), 'utf8')));
  expect(authorising).toEqual([]);
});

test('GraphQL only translates: a resolver reaches the services through src/app alone', () => {
  const resolvers = globSync('schema/**/*.ts', { cwd: root, exclude: ['schema/transport/**'] });
  const reaching = resolvers.filter((file) => /(?<!\/)\bservices\b/.test(readFileSync(join(root, file), 'utf8')));
  expect(reaching).toEqual([]);
});

test("the gateway's own process loads neither the store nor GraphQL", () => {
  const loaded = new Set(['plugin/openclaw/index.ts']);
  for (const path of loaded) {
    for (const { file, target, lazy, typeOnly } of imports) if (file === path && !lazy && !typeOnly) loaded.add(target);
  }
  expect(loaded).toContain('plugin/openclaw/hooks.ts');
  expect([...loaded].filter((name) => /^schema\/|^src\/store\/|graphql|^ws$|^zod$|secretlint/.test(name))).toEqual([]);
});

test('only the adapter imports openclaw, and only its plugin SDK', () => {
  const ofHost = imports.filter(({ target }) => /^openclaw(\/|$)/.test(target));
  expect(ofHost.filter(({ file, target }) => !inAdapter(file) || !target.startsWith('openclaw/plugin-sdk/'))).toEqual(
    [],
  );
});

test("the core keeps OpenClaw's tools, files and variables in the files that are named for it", () => {
  const ofOpenClaw = /'(exec|apply_patch)'|\b(memory|sessions)_[a-z]+\b|[A-Z]{4,}\.md|OPENCLAW_|\.openclaw\b/;
  const isCode = (line) => !/^\s*(\/\*\*|\*|\/\/)/.test(line);
  const knowing = globSync('src/**/*.ts', { cwd: root })
    .filter((file) => !/\/openclaw-|^src\/import\/|\/generated\//.test(file))
    .flatMap((file) =>
      readFileSync(join(root, file), 'utf8')
        .split('\n')
        .filter((line) => isCode(line) && ofOpenClaw.test(line))
        .map((line) => `${file}: ${line.trim()}`),
    );
  expect(knowing).toEqual([]);
});

test('nothing outside the adapter imports the adapter', () => {
  expect(imports.filter(({ file, target }) => inAdapter(target) && !inAdapter(file))).toEqual([]);
});

test('src imports no Pothos', () => {
  expect(imports.filter(({ file, target }) => file.startsWith('src/') && target.startsWith('@pothos/'))).toEqual([]);
});
