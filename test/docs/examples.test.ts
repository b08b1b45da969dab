// The manual's programs, queries and config are taken from its pages and run, so that a page cannot drift.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Kind, parse, validate } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { schema } from '../../schema/index.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { optionsSchema, resolveSettings } from '../../src/settings.ts';
import { scratchDir } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { blocksOf, PAGES, ROOT } from './pages.ts';
import { DEFAULT_URL, stage } from './stage.ts';

const proseOf = (path: string) => PAGES.find((page) => page.path === path).prose;

test('every example is of a kind that a test runs, or that is only to be read', () => {
  const here = ['graphql', 'json config', 'json openclaw', 'json fork', 'ts'];
  const elsewhere = ['sh', 'console', 'yaml suite', 'yaml ci', 'ts codegen'];
  const toRead = ['text', 'sql', 'ts excerpt'];
  const blocks = PAGES.flatMap((page) => page.blocks);
  const unknown = blocks.filter(({ kind }) => ![...here, ...elsewhere, ...toRead].includes(kind));
  expect(unknown.map(({ place, kind }) => `${place}: ${kind}`)).toEqual([]);
  expect([...here, ...elsewhere].filter((kind) => blocksOf(kind).length === 0)).toEqual([]);
});

test.for(blocksOf('graphql'))('the operations at $place work', async ({ code }) => {
  const document = parse(code);
  expect(validate(schema, document)).toEqual([]);
  const { post, signed, runId, checkpointId } = await stage();
  for (const { kind, operation, name } of document.definitions) {
    if (kind !== Kind.OPERATION_DEFINITION || operation === 'subscription') continue;
    const request = { query: code, operationName: name?.value, variables: { id: runId, runId, checkpointId } };
    const { body } = await post('/graphql', request, signed);
    expect(body.errors).toBeUndefined();
    for (const answer of Object.values(body.data)) expect(answer.userErrors ?? []).toEqual([]);
  }
});

test.for(blocksOf('json fork'))('the fork at $place completes', async ({ code }) => {
  const { post, signed, ended, runId, checkpointId } = await stage();
  const config = { ...JSON.parse(code), sourceRunId: runId, sourceCheckpointId: checkpointId };
  const { status, body } = await post('/fork', config, signed);
  expect(status, JSON.stringify(body)).toBe(201);
  expect(await ended(body.runId)).toMatchObject({ status: 'completed' });
});

test.for([...blocksOf('json config'), ...blocksOf('json openclaw')])('the options at $place are taken', (block) => {
  const parsed = JSON.parse(block.code);
  const options = block.kind === 'json config' ? parsed : parsed.plugins.entries[PLUGIN_ID].config;
  expect(resolveSettings(options)).toMatchObject(options);
});

test('the table of options has each option, and no other', () => {
  const pathsIn = ({ properties }, prefix = '') =>
    Object.entries(properties).flatMap(([name, field]) =>
      field.properties ? pathsIn(field, `${prefix}${name}.`) : prefix + name,
    );
  const firstCells = proseOf('docs/configuration.md').match(/^\| `[^|]*/gm);
  const listed = firstCells.join('').match(/(?<=`)[\w.]+(?=`)/g);
  expect(listed.sort()).toEqual(pathsIn(z.toJSONSchema(optionsSchema, { io: 'input' })).sort());
});

test.for(blocksOf('ts'))('the program at $place prints a run and ends', { timeout: 120_000 }, async ({ code }) => {
  const { url, hooks } = await stage();
  const cwd = scratchDir();
  const program = code
    .replaceAll(DEFAULT_URL, url)
    .replace("'@ocdb/plugin'", JSON.stringify(join(ROOT, 'plugin/index.ts')))
    .replace("'@ocdb/plugin/client'", JSON.stringify(join(ROOT, 'src/client/index.ts')));
  writeFileSync(join(cwd, 'example.mts'), program);
  // An example that subscribes waits for a run to fail.
  const failing = setInterval(() => recordTurn(hooks, { runId: `r${Date.now()}`, steps: [{ error: 'boom' }] }), 200);
  onTestFinished(() => clearInterval(failing));

  const { stdout } = await promisify(execFile)(process.execPath, ['example.mts'], { cwd, env: {}, timeout: 100_000 });
  expect(stdout).toMatch(/status: 'completed'|r\d+ boom/);
});

test('the library exports only what its page shows', () => {
  const lists = readFileSync(join(ROOT, 'plugin/index.ts'), 'utf8').match(/(?<=^export (type )?{)[^}]*/gm);
  const names = lists.join().match(/\w+(?=\s*(,|$))/g);
  expect(names).toContain('createPlugin');
  expect(names.filter((name) => !new RegExp(`\`(new )?${name}\\b`).test(proseOf('docs/library.md')))).toEqual([]);
});
