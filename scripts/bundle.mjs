// Builds the code into a few files that need no installed package. OpenClaw copies a plugin and all of its dependencies
// each time it loads it, and fails a reload when deleting such a copy takes over 5 seconds.
import { execFileSync } from 'node:child_process';
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { build } from 'rolldown';
import { step } from './support.mjs';

const EXPORTED = ['plugin/index', 'plugin/openclaw/index', 'src/client/index'];
const PROGRAMS = ['cli/main', 'plugin/openclaw/debugger-main'];
/** Native helpers that `ws` and `pg` use if they are there, and do without otherwise. */
const OPTIONAL = ['bufferutil', 'utf-8-validate', 'pg-native'];
/** Packages whose types the user has anyway. */
const AMBIENT = /^(typescript|@typescript\/.*|@types\/node|undici-types)$/;

/** The folder and the name of the installed package that a file belongs to. */
function packageOf(file) {
  const [, folder, name] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(file.replaceAll('\\', '/')) ?? [];
  return folder && { folder, name };
}

async function bundleCode(outDir) {
  const { output } = await build({
    input: Object.fromEntries([...EXPORTED, ...PROGRAMS].map((entry) => [entry, `${entry}.ts`])),
    platform: 'node',
    external: [/^openclaw\//, ...OPTIONAL],
    output: { dir: outDir, format: 'esm', chunkFileNames: 'chunks/[name]-[hash].js' },
  });
  return output.flatMap((chunk) => chunk.moduleIds ?? []);
}

function writeLicenses(modules, outDir) {
  const folders = new Set(modules.flatMap((file) => packageOf(file)?.folder ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = globSync('{LICEN[CS]E,licen[cs]e,NOTICE}*', { cwd: folder }).map((file) => join(folder, file));
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(file, 'utf8').trim())].join('\n\n');
  });
  writeFileSync(join(outDir, 'THIRD-PARTY-LICENSES.txt'), `${notices.join('\n\n---\n\n')}\n`);
}

/**
 * Keeps the declarations that the exports lead to. Those of libraries go in a `node_modules` folder, where TypeScript
 * looks for them and OpenClaw does not copy them.
 */
async function writeTypes(outDir) {
  await step('tsc', ['-p', 'tsconfig.build.json', '--emitDeclarationOnly', '--outDir', outDir]);
  const [library, adapter, client] = EXPORTED.map((entry) => resolve(outDir, `${entry}.d.ts`));
  const flags = ['--ignoreConfig', '--listFilesOnly', '--module', 'nodenext'];
  // The adapter's declaration names only OpenClaw's own types.
  const listed = execFileSync('tsc', [...flags, library, client], { encoding: 'utf8' });
  const needed = new Set([adapter, ...listed.trim().split(/\r?\n/)].map((file) => resolve(file)));
  for (const file of globSync('**/*.d.ts', { cwd: outDir })) {
    if (!needed.has(resolve(outDir, file))) rmSync(join(outDir, file));
  }
  for (const file of needed) {
    const owner = packageOf(file);
    if (!owner || AMBIENT.test(owner.name) || !relative(outDir, file).startsWith('..')) continue;
    for (const path of ['package.json', relative(owner.folder, file)]) {
      cpSync(join(owner.folder, path), join(outDir, 'node_modules', owner.name, path));
    }
  }
}

export async function bundle(outDir) {
  await writeTypes(outDir);
  writeLicenses(await bundleCode(outDir), outDir);
}
