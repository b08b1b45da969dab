// Runs a command with a Node that fits `engines`, and with the dependencies installed. This file must run on Node 20.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { firstStalePackage, satisfies, thisMachine } from './requirements.mjs';
import { exclusively, fail, installFromConda, OWN_PROGRAMS, readJson, root, run, step } from './support.mjs';

const CONDA_PACKAGE = 'nodejs>=24.16,<25';
const range = readJson('package.json').engines.node;
const ownNode = join(root, '.node', 'env');

const versionOf = (command) => spawnSync(command, ['--version'], { encoding: 'utf8' }).stdout?.trim();

function fits(node) {
  const version = versionOf(node);
  return Boolean(version) && satisfies(version, range);
}

function putOnPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

async function ensureNode() {
  if (fits('node')) return;
  await exclusively('node', async () => {
    if (fits(join(ownNode, 'bin', 'node'))) return;
    if (!versionOf('micromamba')) {
      throw new Error(
        `This project needs Node ${range}, and this is ${process.version}.\n` +
          'Install Node 24 (https://nodejs.org), or install micromamba and this command will fetch a Node of its own.',
      );
    }
    console.error(`Node ${process.version} does not fit ${range}. Installing Node 24 in .node/ ...`);
    rmSync(ownNode, { recursive: true, force: true });
    await installFromConda(CONDA_PACKAGE, ownNode);
  });
  putOnPath(join(ownNode, 'bin'));
}

function stalePackage() {
  const installed = readJson('node_modules/.package-lock.json')?.packages ?? {};
  return firstStalePackage(readJson('package-lock.json')?.packages ?? {}, installed, thisMachine());
}

async function ensureDependencies() {
  if (!stalePackage()) return;
  await exclusively('install', async () => {
    const stale = stalePackage();
    if (!stale) return;
    console.error(`Installing dependencies, since "${stale}" is missing or out of date ...`);
    // An outer npm hands its own flags down through the environment.
    const flags = [
      '--include=dev',
      '--include=optional',
      '--global=false',
      '--dry-run=false',
      '--no-audit',
      '--no-fund',
    ];
    await step('npm', ['install', '--no-save', '--prefix', root, ...flags]);
  });
}

try {
  const [command, ...args] = process.argv.slice(2);
  if (!command) throw new Error('Usage: node scripts/with-node.mjs <command> [arguments]');
  await ensureNode();
  await ensureDependencies();
  putOnPath(join(root, 'node_modules', '.bin'));
  process.env.PATH += delimiter + OWN_PROGRAMS;
  process.exitCode = await run(command, args);
} catch (error) {
  fail(error);
}
