// Writes the fixtures of a release, once: node test/promises/record-release.ts <the release's checkout>
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FIXTURES, observeExportFile } from './answers.ts';
import { observeClientOperations, observeTypeNames } from './declared.ts';
import { OBSERVERS } from './observe.ts';

const root = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const target = join(FIXTURES, `release-${version}`);
// This fails where the folder exists: a release's fixtures are never written again.
mkdirSync(target);

const scratch = mkdtempSync(join(tmpdir(), 'ocdt-release-'));
const save = (name: string, value: unknown) => writeFileSync(join(target, name), `${JSON.stringify(value, null, 2)}\n`);
try {
  for (const [name, observe] of Object.entries(OBSERVERS))
    save(`${name}.json`, await observe(root, join(scratch, name)));
  save('client-operations.json', await observeClientOperations(root));
  save(
    'types.json',
    Object.fromEntries(['plugin/index.ts', 'src/client/index.ts'].map((path) => [path, observeTypeNames(root, path)])),
  );
  writeFileSync(join(target, 'tree.ocdt.jsonl'), await observeExportFile(root, join(scratch, 'export')));
  copyFileSync(join(root, 'schema/schema.graphql'), join(target, 'schema.graphql'));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
