// A program written against a release keeps working. The fixtures were written by the release: never write them again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, findBreakingChanges, Kind, parse, print, validate } from 'graphql';
import { describe, expect, it } from 'vitest';
import { schema } from '../../schema/index.ts';
import { scratchDir } from '../support/scratch.ts';
import { FIXTURES } from './answers.ts';
import { observeClientOperations, observeTypeNames } from './declared.ts';
import { OBSERVERS } from './observe.ts';

const ROOT = join(import.meta.dirname, '../..');
const released = (name: string) => readFileSync(join(FIXTURES, 'release-0.1.0', name), 'utf8');

/** The released lines that are gone, each with its subject. Where the release gave null, any value will do. */
function lost(before: Record<string, string[]>, now: Record<string, string[]>) {
  const isKept = (line: string, lines: string[] = []) =>
    lines.includes(line) || (line.endsWith(': null') && lines.some((other) => other.startsWith(line.slice(0, -4))));
  expect(Object.values(before).flat().length).toBeGreaterThan(20);
  return Object.entries(before).flatMap(([subject, lines]) =>
    lines.filter((line) => !isKept(line, now[subject])).map((line) => `${subject} > ${line}`),
  );
}

/** The paths of the fields that an operation selects, and its variables. */
function selectionsOf(operation: string): string[] {
  const { definitions } = parse(operation);
  const fragment = (name) =>
    definitions.find((node) => node.kind === Kind.FRAGMENT_DEFINITION && node.name.value === name);
  const walk = (node, path: string) =>
    (node.selectionSet?.selections ?? []).flatMap((selection) => {
      if (selection.kind !== Kind.FIELD) return walk(selection.name ? fragment(selection.name.value) : selection, path);
      const field = `${path}.${(selection.alias ?? selection.name).value}`;
      return [field, ...walk(selection, field)];
    });
  const root = definitions.find((node) => node.kind === Kind.OPERATION_DEFINITION);
  return [...(root.variableDefinitions ?? []).map(({ variable }) => `$${variable.name.value}`), ...walk(root, '')];
}

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

describe('a program written against 0.1.0', () => {
  it.each(Object.keys(OBSERVERS))('finds all that it knew of the %s', { timeout: 120_000 }, async (name) => {
    expect(lost(JSON.parse(released(`${name}.json`)), await OBSERVERS[name](ROOT, scratchDir()))).toEqual([]);
  });

  it('finds every type that it imports', () => {
    const before = JSON.parse(released('types.json'));
    expect(
      lost(
        before,
        mapValues(before, (_, path) => observeTypeNames(ROOT, path)),
      ),
    ).toEqual([]);
  });

  it('finds a GraphQL schema that was only added to, with the same defaults', () => {
    const before = buildSchema(released('schema.graphql'));
    const now = buildSchema(readFileSync(join(ROOT, 'schema/schema.graphql'), 'utf8'));
    const defaultsOf = (built) =>
      Object.values(built.getTypeMap())
        .flatMap((type) => Object.values(type.getFields?.() ?? {}))
        .flatMap((field) => [field, ...(field.args ?? [])])
        .filter((input) => input.astNode?.defaultValue)
        .map((input) => `${input} = ${print(input.astNode.defaultValue)}`);

    expect(findBreakingChanges(before, now)).toEqual([]);
    expect(findBreakingChanges(before, schema)).toEqual([]);
    expect(defaultsOf(before)).toContain('PinRunInput.pinned = true');
    expect(defaultsOf(now)).toEqual(expect.arrayContaining(defaultsOf(before)));
  });

  it("can send the released client's operations, and today's select all that those did", async () => {
    const before = JSON.parse(released('client-operations.json'));
    expect(Object.values(before).flatMap((operation) => validate(schema, parse(operation)))).toEqual([]);
    const now = await observeClientOperations(ROOT);
    expect(lost(mapValues(before, selectionsOf), mapValues(now, selectionsOf))).toEqual([]);
  });
});
