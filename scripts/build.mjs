// Builds dist/. A part whose inputs have not changed is skipped.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { bundle } from './bundle.mjs';
import { exclusively, fail, readJson, root, step } from './support.mjs';

const STAGE = '.node/stage';
const COMMON_INPUTS = ['package-lock.json', 'tsconfig*.json', 'scripts/{build,bundle}.mjs'];

const PARTS = [
  {
    name: 'code',
    inputs: ['{src,schema,plugin,cli}/**'],
    build: () => bundle(STAGE),
  },
  {
    name: 'web',
    inputs: ['web/**', 'src/client/**'],
    needs: 'web/vite.config.ts',
    build: () =>
      step('vite', [
        'build',
        '--config',
        'web/vite.config.ts',
        '--outDir',
        join(root, STAGE, 'web'),
        '--emptyOutDir',
        '--logLevel',
        'warn',
      ]),
  },
];

const filesOf = (patterns, cwd = '.') =>
  globSync(patterns, { cwd })
    .filter((path) => statSync(join(cwd, path)).isFile())
    .sort();

function fingerprint(patterns) {
  const hash = createHash('sha256');
  for (const path of filesOf([...patterns, ...COMMON_INPUTS])) hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest('hex');
}

/** Files are moved in one by one, so a program that is running from dist/ never finds one missing or half written. */
async function buildPart({ name, inputs, build }) {
  const stamp = `.node/${name}-build.json`;
  const last = readJson(stamp);
  const current = fingerprint(inputs);
  if (last?.inputs === current && last.outputs.every((path) => existsSync(join('dist', path)))) return;
  console.error(`Building the ${name} ...`);
  rmSync(STAGE, { recursive: true, force: true });
  await build();
  const outputs = filesOf(['**'], STAGE);
  for (const path of outputs) {
    mkdirSync(dirname(join('dist', path)), { recursive: true });
    renameSync(join(STAGE, path), join('dist', path));
  }
  for (const path of filesOf(['**'], 'dist')) {
    const isOfThisPart = path.startsWith('web/') === (name === 'web');
    if (isOfThisPart && !outputs.includes(path)) rmSync(join('dist', path));
  }
  writeFileSync(stamp, JSON.stringify({ inputs: current, outputs }));
}

process.chdir(root);
await exclusively('build', async () => {
  for (const part of PARTS) if (!part.needs || existsSync(part.needs)) await buildPart(part);
  for (const path of Object.values(readJson('package.json').bin)) if (existsSync(path)) chmodSync(path, 0o755);
}).catch(fail);
